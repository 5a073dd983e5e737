// Compiling takes a third of a short command's time. So the build keeps the code that V8 made of the bundle's
// files, and they are loaded with it.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

export interface BundleEntries {
  readonly "hook.cjs": typeof import("./hook.js");
  readonly "main.cjs": typeof import("./main.js");
}

export class Bundle {
  /** Compiled code fits only the V8 that made it. */
  readonly compiled: string;
  readonly scripts = new Map<string, Script>();
  readonly #folder: string;
  readonly #require: NodeJS.Require;
  readonly #modules = new Map<string, { exports: unknown }>();

  constructor(folder: string, outerRequire: NodeJS.Require) {
    this.compiled = join(folder, `v8-${process.versions.v8}`);
    this.#folder = folder;
    this.#require = outerRequire;
  }

  load<Name extends keyof BundleEntries>(name: Name): BundleEntries[Name] {
    return (this.#modules.get(name) ?? this.#run(name)).exports as BundleEntries[Name];
  }

  #run(name: string): { exports: unknown } {
    const [filename, compiled] = [join(this.#folder, name), join(this.compiled, name)];
    const source = `(function (exports, require, module, __filename) {${readFileSync(filename, "utf8")}\n})`;
    const script = new Script(source, {
      filename,
      ...(existsSync(compiled) && { cachedData: readFileSync(compiled) }),
    });
    const module = { exports: {} };
    this.scripts.set(name, script);
    this.#modules.set(name, module);
    const load = (id: string): unknown =>
      id.startsWith("./") ? this.load(id.slice(2) as keyof BundleEntries) : this.#require(id);
    script.runInThisContext()(module.exports, load, module, filename);
    return module;
  }
}
