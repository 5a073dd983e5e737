// Which file an import means: relative paths, aliases of tsconfig.json, and the packages of a monorepo.

import { posix } from "node:path";
import { parse } from "jsonc-parser";
import { SCRIPT } from "../../../../projections/graph/paths.js";
import type { JsonRecord } from "../../../../projections/kernel/json.js";
import { cached } from "../../../../projections/kernel/lists.js";
import { foldersAbove } from "../../../../projections/shared/paths.js";
import type { SourceFile } from "./sources.js";

interface Aliases {
  readonly baseUrl: string | undefined;
  readonly paths: JsonRecord;
  /** The folder of the file that gave the paths. */
  readonly folder: string;
}

const { dirname, join } = posix;
const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];
const BUILT = /(?<=^|\/)(?:dist|build|lib|out)(?:\/(?:esm|cjs|src|types))?(?=\/)/;
const MAX_EXTENDED = 8;

export function fieldsIn(value: unknown): JsonRecord {
  return typeof value === "object" && value !== null ? (value as JsonRecord) : {};
}

/** Results are cached, so make a new one when a file is added or removed, or a manifest changes. */
export class Modules {
  readonly #sources: ReadonlyMap<string, SourceFile>;
  readonly #manifests = new Map<string, JsonRecord>();
  readonly #packages = new Map<unknown, string>();
  readonly #goModules = new Map<unknown, string>();
  readonly #resolved = new Map<string, string | undefined>();

  constructor(sources: ReadonlyMap<string, SourceFile>) {
    this.#sources = sources;
    for (const [path, { text }] of sources) {
      const name = posix.basename(path);
      if (name === "package.json") this.#packages.set(this.manifest(path).name, dirname(path));
      if (name === "go.mod") this.#goModules.set(/^module\s+"?([^\s"]+)/m.exec(text)?.[1], dirname(path));
    }
  }

  has(path: string): boolean {
    return this.#sources.has(path);
  }

  /** Empty if there is none. */
  manifest(path: string): JsonRecord {
    return cached(this.#manifests, path, () => fieldsIn(parse(this.#sources.get(path)?.text ?? "")));
  }

  /** The nearest folder above a file that holds one of these. */
  nearest(path: string, ...names: readonly string[]): string | undefined {
    return foldersAbove(path).find((folder) => names.some((name) => this.has(join(folder, name))));
  }

  packageOf(path: string): string {
    return this.nearest(path, "package.json") ?? ".";
  }

  /** The folder of a Go package that belongs to one of the project's modules. */
  goFolder(importPath: string): string | undefined {
    const module = foldersAbove(`${importPath}/_`).find((prefix) => this.#goModules.has(prefix));
    return module && join(this.#goModules.get(module) as string, importPath.slice(module.length));
  }

  resolve(specifier: string, importer: string): string | undefined {
    return cached(this.#resolved, `${dirname(importer)}\0${specifier}`, () => {
      const candidates = specifier.startsWith(".")
        ? [join(dirname(importer), specifier)]
        : this.#candidates(specifier, importer);
      return candidates.map((candidate) => this.#fileAt(candidate)).find(Boolean);
    });
  }

  #candidates(specifier: string, importer: string): string[] {
    const home = this.packageOf(importer);
    const configured = this.nearest(importer, "tsconfig.json", "jsconfig.json") ?? ".";
    const aliases = ["tsconfig.json", "tsconfig.app.json", "jsconfig.json"].map((name) =>
      this.#aliases(join(configured, name), 0),
    );
    const [, name, rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(specifier) ?? [];
    const sibling = this.#packages.get(name);
    const conventional = /^(?:[@~]|\$(?=lib\/))\/?(?<=\/|\$)(.*)/.exec(specifier)?.[1];
    return [
      ...aliases.flatMap(({ baseUrl, paths, folder }) => [
        ...mapped(paths, specifier).map((target) => join(baseUrl ?? folder, target)),
        ...(baseUrl === undefined ? [] : [join(baseUrl, specifier)]),
      ]),
      ...inPackage(home, mapped(fieldsIn(this.manifest(join(home, "package.json")).imports), specifier)),
      ...(sibling === undefined ? [] : inPackage(sibling, this.#entries(sibling, `.${rest}`))),
      // Bundlers define these aliases in config files that would have to be run.
      ...(conventional === undefined ? [] : [join(home, "src", conventional), join(home, conventional)]),
    ];
  }

  #entries(folder: string, subpath: string): string[] {
    const { exports, source, module, main } = this.manifest(join(folder, "package.json"));
    const whole = subpath === "." ? leaves([fieldsIn(exports)["."] ?? exports, source, module, main]) : [];
    return [...mapped(fieldsIn(exports), subpath), ...whole, subpath, join("src", subpath)];
  }

  #aliases(path: string, depth: number): Aliases {
    const { extends: parents, compilerOptions } = this.manifest(path);
    const { baseUrl, paths } = fieldsIn(compilerOptions);
    const folder = dirname(path);
    const inherited = leaves(depth < MAX_EXTENDED ? parents : []).map((parent) =>
      this.#aliases(join(folder, parent.replace(/(?:\.json)?$/, ".json")), depth + 1),
    );
    const withPaths = inherited.findLast((other) => Object.keys(other.paths).length > 0);
    return {
      ...(paths === undefined && withPaths ? withPaths : { paths: fieldsIn(paths), folder }),
      baseUrl:
        typeof baseUrl === "string"
          ? join(folder, baseUrl)
          : inherited.findLast((other) => other.baseUrl)?.baseUrl,
    };
  }

  #fileAt(path: string): string | undefined {
    if (SCRIPT.test(path) && this.has(path)) return path;
    const stems = [path.replace(/(?:\.d)?\.[cm]?[jt]sx?$|\/$/, ""), join(path, "index")];
    return stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)).find((file) => this.has(file));
  }
}

/** A package points at build output, but only its sources are scanned. */
function inPackage(folder: string, targets: readonly string[]): string[] {
  return targets
    .flatMap((target) => [target, target.replace(BUILT, "src")])
    .map((target) => join(folder, target));
}

function leaves(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(fieldsIn(value)).flatMap(leaves);
}

/** The targets of a map whose keys may hold one `*`, the longest key first. */
function mapped(patterns: JsonRecord, specifier: string): string[] {
  const keys = Object.keys(patterns).sort((one, other) => other.length - one.length);
  return keys.flatMap((key) => {
    const [start = "", end] = key.split("*");
    if (end === undefined) return key === specifier ? leaves(patterns[key]) : [];
    if (!specifier.startsWith(start) || !specifier.endsWith(end)) return [];
    const middle = specifier.slice(start.length, specifier.length - end.length);
    return leaves(patterns[key]).map((target) => target.replace("*", () => middle));
  });
}
