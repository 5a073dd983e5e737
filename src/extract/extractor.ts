// Keeps what was learnt from each file, and after an edit reads again only the files that consulted it.

import { type FileGraph, fileId } from "../../projections/graph/model.js";
import { isTestCode, SCRIPT } from "../../projections/graph/paths.js";
import { append } from "../../projections/kernel/lists.js";
import { Facts, plain } from "./facts.js";
import { readSample } from "./languages/dotenv.js";
import { Linker } from "./link.js";
import { Modules } from "./modules.js";
import { FOR_PROGRAMS, FOR_TESTS, OTHER_LANGUAGES } from "./readers.js";
import { MANIFEST, SAMPLE, type Source } from "./sources.js";
import { Evaluator } from "./symbols/evaluator.js";
import { memberNamed } from "./symbols/objects.js";
import { findAll, type Invocation, isInvocation, parse, syntaxProblem, ts, walk } from "./syntax.js";

/** What the reading of a script rests on. */
interface Grounds {
  /** The files that it looked into. */
  readonly consulted: Set<string>;
  /** The files whose functions' callers it asked for. */
  readonly askedAbout: Set<string>;
  /** What each import meant, by importer and specifier. */
  readonly resolved: Map<string, string | undefined>;
  /** The project's functions that it calls. */
  readonly calls: Map<ts.Node, Invocation[]>;
}

export class Extractor {
  #sources: ReadonlyMap<string, Source> = new Map();
  #modules = new Modules(this.#sources);
  readonly #linker = new Linker();
  readonly #trees = new Map<string, ts.SourceFile>();
  readonly #grounds = new Map<string, Grounds>();
  readonly #facts = new Map<string, Facts>();
  /** For each function, the files that call it. */
  readonly #callers = new WeakMap<ts.Node, Set<string>>();

  /** The graph of these sources. `onFile` is told how many files have been read, of how many. */
  extract(
    sources: ReadonlyMap<string, Source>,
    onFile?: (done: number, total: number) => void,
  ): Map<string, FileGraph> {
    const stale = this.#adopt(sources);
    // Every caller must be known before any function is explored, and new calls make their targets stale too.
    const evaluators = new Map<string, Evaluator>();
    const calledInto = new Set<string>();
    const survey = (path: string): void => {
      for (const target of this.#forget(path)) calledInto.add(target);
      const evaluator = this.#guarded(path, () => this.#survey(path));
      if (evaluator) evaluators.set(path, evaluator);
      for (const callable of this.#grounds.get(path)?.calls.keys() ?? [])
        calledInto.add(callable.getSourceFile().fileName);
    };
    for (const path of stale) survey(path);
    for (const [path] of [...this.#grounds].filter(
      ([other, { askedAbout }]) => !stale.has(other) && overlap(askedAbout, calledInto),
    ))
      survey(path);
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
  #adopt(sources: ReadonlyMap<string, Source>): Set<string> {
    const before = this.#sources;
    const paths = new Set([...before.keys(), ...sources.keys()]);
    const changed = new Set(
      [...paths].filter((path) => before.get(path)?.digest !== sources.get(path)?.digest),
    );
    const isReconfigured = [...changed].some((path) => MANIFEST.test(path));
    const isRelisted = paths.size !== before.size || paths.size !== sources.size;
    this.#sources = new Map(sources);
    if (isReconfigured || isRelisted) this.#modules = new Modules(this.#sources);
    for (const path of changed) this.#trees.delete(path);
    const isStale = (path: string): boolean => {
      const grounds = this.#grounds.get(path);
      if (isReconfigured || changed.has(path)) return true;
      if (grounds === undefined) return isRelisted;
      return (
        overlap(grounds.consulted, changed) ||
        (isRelisted &&
          [...grounds.resolved].some(
            ([key, target]) => this.#modules.resolve(...(key.split("\0") as [string, string])) !== target,
          ))
      );
    };
    return new Set([...paths].filter((path) => !MANIFEST.test(path) && isStale(path)));
  }

  /** Drops what a file yielded, and answers with the files that it called into. */
  #forget(path: string): string[] {
    const called = [...(this.#grounds.get(path)?.calls.keys() ?? [])];
    for (const callable of called) this.#callers.get(callable)?.delete(path);
    this.#grounds.delete(path);
    this.#facts.delete(path);
    return called.map((callable) => callable.getSourceFile().fileName);
  }

  /** Code that is nested deeply enough overflows the stack, and must not cost the other files their reading. */
  #guarded<Result>(path: string, read: () => Result): Result | null {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#facts.set(path, unreadable("it is nested too deeply"));
      return null;
    }
  }

  #tree(path: string): ts.SourceFile {
    const tree = this.#trees.get(path) ?? parse(path, this.#sources.get(path)?.text ?? "");
    this.#trees.set(path, tree);
    return tree;
  }

  /** Notes whom a script calls. Any other file is read whole. */
  #survey(path: string): Evaluator | null {
    const source = this.#sources.get(path);
    if (source === undefined) return null;
    if (SAMPLE.test(path)) {
      this.#facts.set(path, readSample(path, source.text));
      return null;
    }
    if (!SCRIPT.test(path) || source.problem !== null) {
      const read = OTHER_LANGUAGES[path.slice(path.lastIndexOf(".") + 1)];
      const isSkipped = read === undefined || (isTestCode(path) && /\.(?:sql|prisma)$/.test(path));
      const facts = isSkipped ? new Facts() : read(path, source.text, this.#modules);
      facts.problem = path.endsWith(".sql") ? null : source.problem;
      facts.found.push(plain(fileId(path), { file: path, line: 1 }));
      this.#facts.set(path, facts);
      return null;
    }
    const grounds: Grounds = {
      consulted: new Set(),
      askedAbout: new Set(),
      resolved: new Map(),
      calls: new Map(),
    };
    this.#grounds.set(path, grounds);
    const evaluator = this.#evaluatorFor(grounds);
    for (const call of isTestCode(path) ? [] : findAll(this.#tree(path), isInvocation)) {
      for (const callee of evaluator.of(call.expression)) {
        const callable =
          callee.kind === "closure"
            ? callee.node
            : callee.kind === "fields" && ts.isClassLike(callee.node)
              ? memberNamed(callee.node, "constructor")
              : undefined;
        if (callable === undefined) continue;
        append(grounds.calls, callable, call);
        this.#callers.set(callable, (this.#callers.get(callable) ?? new Set()).add(path));
      }
    }
    return evaluator;
  }

  #evaluatorFor({ consulted, askedAbout, resolved }: Grounds): Evaluator {
    const locate = (specifier: string, importer: string): string | undefined => {
      const target = this.#modules.resolve(specifier, importer);
      resolved.set(`${specifier}\0${importer}`, target);
      return target;
    };
    return new Evaluator({
      locate,
      resolve: (specifier, importer) => {
        const target = locate(specifier, importer);
        if (target !== undefined) consulted.add(target);
        return target === undefined ? undefined : this.#tree(target);
      },
      callersOf: (callable) => {
        askedAbout.add(callable.getSourceFile().fileName);
        return [...(this.#callers.get(callable) ?? [])]
          .sort()
          .flatMap((path) => this.#grounds.get(path)?.calls.get(callable) ?? []);
      },
    });
  }

  #analyse(path: string, evaluator: Evaluator): void {
    const file = this.#tree(path);
    const analysis = { file, path, evaluator, modules: this.#modules, facts: new Facts() };
    const detectors = isTestCode(path) ? FOR_TESTS : FOR_PROGRAMS;
    walk(file, (node) => {
      if (ts.isToken(node) || ts.isTypeNode(node)) return false;
      for (const detect of detectors) detect(analysis, node);
      return true;
    });
    analysis.facts.problem = syntaxProblem(file);
    this.#facts.set(path, analysis.facts);
  }
}

function unreadable(problem: string): Facts {
  return Object.assign(new Facts(), { problem });
}

function overlap(one: ReadonlySet<string>, other: ReadonlySet<string>): boolean {
  const [fewer, more] = one.size < other.size ? [one, other] : [other, one];
  return [...fewer].some((item) => more.has(item));
}
