// Compiling takes a third of a hook's time. So the hook is one file, and the build keeps the code that V8 made of it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

export type HookModule = typeof import("./hook.js");

export const HOOK_BUNDLE = "hook.cjs";

/** Compiled code fits only the V8 that made it. */
export function compiledPath(folder: string): string {
  return join(folder, `hook-${process.versions.v8}.bin`);
}

export function compileHook(
  folder: string,
  load: NodeJS.Require,
  cachedData?: Buffer,
): { script: Script; exports: HookModule } {
  const filename = join(folder, HOOK_BUNDLE);
  const source = `(function (exports, require) {${readFileSync(filename, "latin1")}\n})`;
  const script = new Script(source, { filename, ...(cachedData && { cachedData }) });
  const exports = {} as HookModule;
  script.runInThisContext()(exports, load);
  return { script, exports };
}
