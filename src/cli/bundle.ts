// Compiling takes a third of a short command's time. So the build keeps the code that V8 made of the bundle's
// files, and they are loaded with it. The code is in one file, since a command loads dozens of them.
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { Script } from "node:vm";

export interface BundleEntries {
  readonly "hook.cjs": typeof import("./hook.js");
  readonly "main.cjs": typeof import("./main.js");
}

type Places = Record<string, readonly [offset: number, length: number]>;

export class Bundle {
  readonly isCompiled: boolean;
  readonly #folder: string;
  /** Compiled code fits only the V8 that made it. */
  readonly #compiled: string;
  readonly #require: NodeJS.Require;
  readonly #scripts = new Map<string, Script>();
  readonly #modules = new Map<string, { exports: unknown }>();
  readonly #places: Places;
  #scratch = Buffer.alloc(0);

  constructor(folder: string, outerRequire: NodeJS.Require) {
    this.#folder = folder;
    this.#compiled = join(folder, `v8-${process.versions.v8}`);
    this.#require = outerRequire;
    const places = join(this.#compiled, "places.json");
    this.isCompiled = existsSync(places);
    this.#places = this.isCompiled ? JSON.parse(readFileSync(places, "utf8")) : {};
  }

  load<Name extends keyof BundleEntries>(name: Name): BundleEntries[Name] {
    return (this.#modules.get(name) ?? this.#run(name)).exports as BundleEntries[Name];
  }

  /** Keeps what V8 has compiled so far. */
  save(): void {
    const places: Places = {};
    let end = 0;
    const codes = Array.from(this.#scripts, ([name, script]) => {
      const code = script.createCachedData();
      places[name] = [end, code.length];
      end += code.length;
      return code;
    });
    mkdirSync(this.#compiled);
    writeFileSync(join(this.#compiled, "code"), Buffer.concat(codes));
    writeFileSync(join(this.#compiled, "places.json"), JSON.stringify(places));
  }

  #run(name: string): { exports: unknown } {
    // `join` is slow until V8 has optimised it.
    const filename = this.#folder + sep + name;
    const source = `(function (exports, require, module, __filename) {${readFileSync(filename, "utf8")}\n})`;
    const script = new Script(source, { filename, cachedData: this.#codeOf(name) });
    const module = { exports: {} };
    this.#scripts.set(name, script);
    this.#modules.set(name, module);
    const load = (id: string): unknown =>
      id.startsWith("./") ? this.load(id.slice(2) as keyof BundleEntries) : this.#require(id);
    script.runInThisContext()(module.exports, load, module, filename);
    return module;
  }

  #codeOf(name: string): Buffer | undefined {
    const [offset, length] = this.#places[name] ?? [];
    if (offset === undefined || length === undefined) return undefined;
    if (this.#scratch.length < length) this.#scratch = Buffer.allocUnsafeSlow(length);
    // On Windows, a server that kept the file open would stop npm from upgrading the package.
    const file = openSync(`${this.#compiled}${sep}code`, "r");
    const read = readSync(file, this.#scratch, 0, length, offset);
    closeSync(file);
    return this.#scratch.subarray(0, read);
  }
}
