// The SDK is compiled file by file and shares its dependencies with its host. The CLI is bundled, to start fast.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

const require = createRequire(import.meta.url);
const { version } = require("../package.json");

fs.rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, [require.resolve("typescript/bin/tsc"), "-p", "tsconfig.build.json"], {
  stdio: "inherit",
});

await build({
  entryPoints: { cairn: "src/cli/main.ts" },
  outdir: "dist/bin",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  minify: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  banner: { js: "#!/usr/bin/env node" },
  define: { CAIRN_VERSION: JSON.stringify(version) },
});
fs.chmodSync("dist/bin/cairn.cjs", 0o755);
