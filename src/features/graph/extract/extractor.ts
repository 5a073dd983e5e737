// Caches the facts of each file. After an edit, it reads again only the files that depend on the change.
import type { FileGraph } from "../../../../projections/graph/model.js";
import { isTestCode, SCRIPT } from "../../../../projections/graph/paths.js";
import { append, cached } from "../../../../projections/kernel/lists.js";
import { Dependencies, editBetween, REWRITTEN, type SourceEdit } from "./dependencies.js";
import { Facts } from "./facts.js";
import { Linker } from "./link.js";
import { Modules } from "./modules.js";
import { Providers } from "./providers.js";
import { readOther, readScript } from "./readers.js";
import { MANIFEST, type SourceFile, stampOf } from "./sources.js";
import { Evaluator } from "./symbols/evaluator.js";
import { codeOf } from "./symbols/objects.js";
import { siteId } from "./symbols/sites.js";
import { findAll, isInvocation, parse, ts } from "./syntax.js";

export class Extractor {
  #sources: ReadonlyMap<string, SourceFile> = new Map();
  #modules = new Modules(this.#sources);
  readonly #linker = new Linker();
  readonly #providers = new Providers();
  readonly #trees = new Map<string, ts.SourceFile>();
  readonly #dependencies = new Map<string, Dependencies>();
  readonly #facts = new Map<string, Facts>();
  /** For the site of each function, the files that call it. */
  readonly #callers = new Map<string, Set<string>>();

  /** The graph of these sources. `onFile` is told how many files have been read, of how many. */
  extract(
    sources: ReadonlyMap<string, SourceFile>,
    onFile?: (done: number, total: number) => void,
  ): Map<string, FileGraph> {
    const stale = this.#adopt(sources);
    // Every caller must be known before any function is explored, and new calls make their targets stale too.
    const evaluators = new Map<string, Evaluator>();
    const called = new Set<string>();
    const collectCalls = (path: string): void => {
      const before = this.#forget(path);
      const evaluator = this.#guarded(path, () => this.#collectCalls(path));
      if (evaluator) evaluators.set(path, evaluator);
      for (const site of [...before, ...(this.#dependencies.get(path)?.calls.keys() ?? [])]) called.add(site);
    };
    for (const path of stale) collectCalls(path);
    const askers = [...this.#dependencies].filter(
      ([path, { askedAbout }]) => !stale.has(path) && [...askedAbout].some((site) => called.has(site)),
    );
    for (const [path] of askers) collectCalls(path);
    let done = 0;
    const total = evaluators.size;
    for (const [path, evaluator] of evaluators) {
      evaluators.delete(path);
      this.#guarded(path, () => this.#analyse(path, evaluator));
      onFile?.(++done, total);
    }
    return this.#linker.link(this.#facts);
  }

  /** Takes the new sources, and says which files must be read again. */
  #adopt(sources: ReadonlyMap<string, SourceFile>): Set<string> {
    const before = this.#sources;
    const paths = new Set([...before.keys(), ...sources.keys()]);
    const changed = [...paths].filter((path) => before.get(path)?.digest !== sources.get(path)?.digest);
    const isReconfigured = changed.some((path) => MANIFEST.test(path));
    const isRelisted = paths.size !== before.size || paths.size !== sources.size;
    this.#sources = new Map(sources);
    if (isReconfigured || isRelisted) this.#modules = new Modules(this.#sources);
    const edits = new Map(changed.map((path) => [path, this.#edit(path)]));
    const reprovided = new Set(changed.flatMap((path) => this.#provide(path)));
    const isStale = (path: string): boolean => {
      const dependencies = this.#dependencies.get(path);
      if (isReconfigured || edits.has(path)) return true;
      if (dependencies === undefined) return isRelisted;
      if ([...dependencies.injected].some((name) => reprovided.has(name))) return true;
      const isAffected = this.#guarded(path, () => dependencies.isAffectedBy(edits)) ?? true;
      return isAffected || (isRelisted && dependencies.resolvesOtherwiseIn(this.#modules));
    };
    return new Set([...paths].filter((path) => isStale(path) && !MANIFEST.test(path)));
  }

  /** Drops a changed file's tree, and compares it with the new one. */
  #edit(path: string): SourceEdit {
    const before = this.#trees.get(path);
    this.#trees.delete(path);
    if (before === undefined || !this.#sources.has(path)) return REWRITTEN;
    return this.#guarded(path, () => editBetween(before, this.#tree(path))) ?? REWRITTEN;
  }

  /** Returns the names whose providers may have changed with a file. */
  #provide(path: string): string[] {
    const text = this.#sources.get(path)?.text ?? "";
    return this.#guarded(path, () => this.#providers.update(path, text, () => this.#tree(path))) ?? [];
  }

  /** Drops a file's facts, and returns the sites of the functions that it called. */
  #forget(path: string): string[] {
    const called = [...(this.#dependencies.get(path)?.calls.keys() ?? [])];
    for (const site of called) {
      const callers = this.#callers.get(site);
      if (callers?.delete(path) && callers.size === 0) this.#callers.delete(site);
    }
    this.#dependencies.delete(path);
    this.#facts.delete(path);
    return called;
  }

  /** Deeply nested code overflows the stack, which must not stop the other files from being read. */
  #guarded<Result>(path: string, read: () => Result): Result | null {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#facts.set(path, Object.assign(new Facts(), { problem: "it is nested too deeply" }));
      return null;
    }
  }

  #tree(path: string): ts.SourceFile {
    return cached(this.#trees, path, () => parse(path, this.#sources.get(path)?.text ?? ""));
  }

  /** Records which functions a script calls. Any other kind of file is read in full. */
  #collectCalls(path: string): Evaluator | null {
    const source = this.#sources.get(path);
    if (source === undefined) return null;
    if (!SCRIPT.test(path) || source.problem !== null) {
      this.#facts.set(path, readOther(path, source, this.#modules));
      return null;
    }
    const dependencies = new Dependencies();
    this.#dependencies.set(path, dependencies);
    const evaluator = this.#evaluatorFor(dependencies);
    for (const call of isTestCode(path) ? [] : findAll(this.#tree(path), isInvocation)) {
      for (const site of evaluator.of(call.expression).flatMap(codeOf).map(siteId)) {
        append(dependencies.calls, site, call);
        cached(this.#callers, site, () => new Set()).add(path);
      }
    }
    return evaluator;
  }

  #evaluatorFor(dependencies: Dependencies): Evaluator {
    return new Evaluator({
      locate: (specifier, importer) => dependencies.resolve(this.#modules, specifier, importer),
      tree: (path) => this.#tree(path),
      consult: ({ fileName }, key) => dependencies.consult(fileName, key),
      providersOf: (name) => {
        dependencies.injected.add(name);
        return this.#providers.of(name);
      },
      callersOf: (callable) => {
        const site = siteId(callable);
        dependencies.askedAbout.add(site);
        return [...(this.#callers.get(site) ?? [])]
          .sort()
          .flatMap((path) => this.#dependencies.get(path)?.calls.get(site) ?? []);
      },
    });
  }

  #analyse(path: string, evaluator: Evaluator): void {
    const file = this.#tree(path);
    const facts = readScript({ file, path, evaluator, modules: this.#modules, facts: new Facts() });
    this.#dependencies.get(path)?.consultPlacesOf(facts);
    this.#facts.set(path, facts);
  }
}

/** The compiler decodes the text, since a generated file may be UTF-16. Null as for `stampOf`. */
export function readSource(file: string): SourceFile | null {
  const stamp = stampOf(file);
  return stamp && { ...stamp, text: (stamp.problem === null && ts.sys.readFile(file)) || "" };
}
