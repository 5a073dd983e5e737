// The SDK is compiled file by file and shares its dependencies with its host. The CLI is bundled, to start fast.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "rolldown";

const require = createRequire(import.meta.url);
const { version } = require("../package.json");

fs.rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, [require.resolve("typescript/bin/tsc"), "-p", "tsconfig.build.json"], {
  stdio: "inherit",
});

// CommonJS, because starting Node's module loader would add a tenth to every command.
const { output } = await build({
  input: { cairn: "src/cli/cairn.ts" },
  platform: "node",
  // Too large to gain from a bundle.
  external: ["ts-morph"],
  // The lock needs nothing that graceful-fs adds, and its patching of `fs` takes 3 ms.
  plugins: [
    {
      name: "plain-fs",
      resolveId: (id) => (id === "graceful-fs" ? { id: "node:fs", external: true } : null),
    },
  ],
  resolve: { mainFields: ["module", "main"], extensionAlias: { ".js": [".ts", ".js"] } },
  transform: { define: { CAIRN_VERSION: JSON.stringify(version) } },
  output: {
    dir: "dist/bin",
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    dynamicImportInCjs: false,
    minify: !process.env.CAIRN_READABLE_BUILD,
  },
});
fs.chmodSync("dist/bin/cairn.cjs", 0o755);

// The bundle holds other people's code, so it carries their licences.
const modules = output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
const PACKAGE = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const packages = new Set(modules.flatMap((id) => PACKAGE.exec(id)?.[0] ?? []));
const notices = [...packages].sort().map((folder) => {
  const file = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file === undefined) throw new Error(`${folder} has no licence file.`);
  return `== ${folder.replace(/^.*node_modules./, "")} ==\n\n${fs.readFileSync(join(folder, file), "utf8")}`;
});
fs.writeFileSync("dist/bin/LICENSES.txt", notices.join("\n"));
