// Builds `dist/`: the declarations, the SDK and the CLI. Both are bundled, to start fast.

import { execFile, execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { type BuildOptions, build, type Plugin } from "rolldown";
import { asciiOnly } from "./ascii-only.js";
import { buildPages } from "./build-pages.js";
import { buildSdk } from "./build-sdk.js";
import { generateCatalog } from "./generate.js";
import { licencesOf } from "./licences.js";
import { NO_SIGNALS, PLAIN_FS, standIns } from "./stand-ins.js";

const require = createRequire(import.meta.url);
const { version } = require("../package.json");

fs.rmSync("dist", { recursive: true, force: true });
await generateCatalog();
await buildPages();
const declaring = promisify(execFile)(process.execPath, [
  require.resolve("typescript/bin/tsc"),
  "-p",
  "tsconfig.build.json",
]);
const sdkModules = await buildSdk();

const FOR_THE_HOOK = {
  ...NO_SIGNALS,
  // One file would otherwise load these at its top, though few hooks need them.
  "node:child_process": 'module.exports = require("node:child_process");',
  "node:worker_threads": 'module.exports = require("node:worker_threads");',
  "node:querystring": 'module.exports = require("node:querystring");',
};

/** A hook runs no feature's commands, so of what a `feature.ts` names, only its part of the brief is bundled. */
const onlyStatus: Plugin = {
  name: "only-status",
  resolveId: (id, importer = "", { kind }) =>
    kind === "dynamic-import" && importer.endsWith("feature.ts") && id !== "./status.js"
      ? { id, external: true }
      : null,
};

/** These are large. A hook needs the plan readers only after a plan's file was edited, and the rest around a check. */
const keptApart: Plugin = {
  name: "kept-apart",
  resolveId: (id, importer = "") => {
    if (id.endsWith("/plan/read.js")) return { id: "./plan-reader.cjs", external: true };
    return id === "./observe.js" && importer.endsWith("hook.ts")
      ? { id: "./observe.cjs", external: true }
      : null;
  },
};

// CommonJS, because starting Node's module loader would add a tenth to every command.
const options = {
  platform: "node",
  // Too large to gain from a bundle.
  external: ["ts-morph"],
  plugins: [standIns(PLAIN_FS), asciiOnly],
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
} satisfies BuildOptions;
const { output } = await build({
  ...options,
  input: { main: "src/cli/main.ts", observe: "src/cli/observe.ts" },
});
await build({ ...options, input: { cairn: "src/cli/cairn.ts" } });
await build({ ...options, input: { "plan-reader": "projections/workflow/plan/read.ts" } });
fs.chmodSync("dist/bin/cairn.cjs", 0o755);

await build({
  ...options,
  input: { hook: "src/cli/hook.ts" },
  plugins: [standIns({ ...PLAIN_FS, ...FOR_THE_HOOK }), onlyStatus, keptApart, asciiOnly],
  // The first use of `performance` loads a dozen modules.
  transform: {
    define: { ...options.transform.define, "performance.now": "(() => process.uptime() * 1000)" },
  },
  output: { ...options.output, codeSplitting: false },
});

const scratch = fs.mkdtempSync(join(tmpdir(), "cairn-build-"));
execFileSync(
  process.execPath,
  [...process.execArgv, resolve("scripts/compile-cli.ts"), resolve("dist/bin")],
  {
    cwd: scratch,
    env: { HOME: scratch, USERPROFILE: scratch, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
    stdio: "pipe",
  },
);
fs.rmSync(scratch, { recursive: true });

const modules = output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
fs.writeFileSync("dist/LICENSES.txt", licencesOf([...modules, ...sdkModules]));
await declaring.catch(({ stdout }) => Promise.reject(new Error(stdout)));
