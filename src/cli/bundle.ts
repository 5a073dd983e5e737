// Compiling takes a third of a hook's time. So the hook is one file, and the build keeps the code that V8 made of it.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";

type HookModule = typeof import("./hook.js");

export const HOOK_BUNDLE = "hook.cjs";

/** Compiled code fits only the V8 that made it. */
export function compiledPath(folder: string): string {
  return join(folder, `hook-${process.versions.v8}.bin`);
}

export function compileHook(folder: string, cachedData?: Buffer): { script: Script; exports: HookModule } {
  const filename = join(folder, HOOK_BUNDLE);
  const source = `(function (exports, require, __filename, __dirname) {${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, ...(cachedData && { cachedData }) });
  const exports = {} as HookModule;
  script.runInThisContext()(exports, createRequire(filename), filename, folder);
  return { script, exports };
}

/** Another Node loads it in the usual way, which from Node 22 on keeps compiled code by itself. */
export function loadHook(folder: string): HookModule {
  const compiled = compiledPath(folder);
  if (existsSync(compiled)) return compileHook(folder, readFileSync(compiled)).exports;
  return createRequire(join(folder, HOOK_BUNDLE))(`./${HOOK_BUNDLE}`);
}
