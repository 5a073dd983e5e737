#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compiledPath, compileHook, HOOK_BUNDLE, type HookModule } from "./bundle.js";

/** From Node 22 on, this keeps compiled code between runs. It covers only what is loaded after it. */
function keepCompiledCode(): void {
  (require("node:module") as { enableCompileCache?: () => unknown }).enableCompileCache?.();
}

/** Starting V8's compilers costs a hook a tenth of its time. One that runs long, to rebuild a cache, gets them back. */
function deferOptimising(): void {
  const { setFlagsFromString } = require("node:v8") as typeof import("node:v8");
  setFlagsFromString("--no-sparkplug --no-opt");
  setTimeout(() => setFlagsFromString("--sparkplug --opt"), 200).unref();
}

function loadHook(): HookModule {
  const compiled = compiledPath(__dirname);
  if (!existsSync(compiled)) {
    keepCompiledCode();
    return require(join(__dirname, HOOK_BUNDLE));
  }
  const { exports } = compileHook(__dirname, require, readFileSync(compiled));
  // Only now, since compiled code is refused once a flag has changed.
  deferOptimising();
  return exports;
}

const args = process.argv.slice(2);

// The forms that `install` writes skip the parser. Any other form ends in the same function.
if (args[0] === "hook" && /^\w+(?: --user)?$/.test(args.slice(1).join(" "))) {
  void loadHook()
    .hook(args[1] as string, { user: args.length > 2 })
    .then(() => process.exit());
} else {
  keepCompiledCode();
  void import("./main.js").then(async ({ main }) => {
    process.exitCode = await main(args);
  });
}
