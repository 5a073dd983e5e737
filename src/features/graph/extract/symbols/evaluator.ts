// Follows an expression to what it may be: across files, through calls, and from a parameter out to its callers.
import { bare, type Invocation, isCallTo, receiverOf, ts } from "../syntax.js";
import { argumentsOf } from "./calls.js";
import { expressionValue } from "./expressions.js";
import { textsOf } from "./texts.js";
import {
  bounded,
  type Closure,
  type Deferred,
  type Foreign,
  type Frame,
  fromPackage,
  itemsOf,
  keysOf,
  ofKind,
  text,
  UNKNOWN,
  type Values,
} from "./values.js";

/** The rest of the project. Each call records a dependency of the analysis. */
export interface Project {
  /** The path that an import means. */
  locate(specifier: string, importer: string): string | undefined;
  tree(path: string): ts.SourceFile;
  /** Records a read of one export of a file, or with null, of the whole file. */
  consult(file: ts.SourceFile, key: string | null): void;
  callersOf(callable: ts.Node): readonly Invocation[];
  /** The expressions that a framework hands out under a name. */
  providersOf(name: string): readonly ts.Node[];
}

/** One way in which a function is called, or one turn of a loop. */
interface Binding {
  readonly args: readonly Deferred[];
  readonly site?: ts.Node;
}

// Past these limits a value is unknown, which keeps a file's cost proportional to its size.
const MAX_STEPS = 4000;
const MAX_DEPTH = 120;
const MAX_CONTEXTS = 1000;
const MAX_ASSUMPTIONS = 5;

export class Evaluator {
  readonly project: Project;
  readonly #known = new Map<ts.Node, Values>();
  readonly #active = new Set<ts.Node>();
  readonly #assumed = new Map<ts.Node, Binding>();
  /** While exploring, the functions and loops whose variables were needed. */
  #missed: Set<ts.Node> | null = null;
  #steps = 0;
  #depth = 0;

  constructor(project: Project) {
    this.project = project;
  }

  /** The values of an expression or a declaration. */
  of(node: ts.Node | undefined, frame: Frame | null = null): Values {
    if (node === undefined) return [];
    const isPlain = frame === null && this.#missed === null && this.#assumed.size === 0;
    const known = isPlain ? this.#known.get(node) : undefined;
    if (known !== undefined) return known;
    const values = bounded(this.nested(() => expressionValue(this, bare(node), frame), UNKNOWN));
    if (isPlain && (this.#steps < MAX_STEPS || this.#depth === 0)) this.#known.set(node, values);
    return values;
  }

  ofAll(nodes: readonly ts.Node[] = [], frame: Frame | null = null): Values {
    return nodes.flatMap((node) => this.of(node, frame));
  }

  /** The first argument of the call that made a value. */
  firstArgument({ call, frame }: Foreign): Values {
    return this.of(call?.arguments?.[0], frame);
  }

  /** Whether an expression may come from one of these packages. */
  isFrom(node: ts.Node | undefined, module: RegExp): boolean {
    return fromPackage(this.of(node), module).length > 0;
  }

  /** The project's functions that an expression may be. */
  closures(node: ts.Node | undefined): Closure[] {
    return ofKind(this.of(node), "closure");
  }

  /** The texts that an expression may be, if they are known in full. */
  texts(node: ts.Node | undefined, frame: Frame | null = null): string[] {
    return textsOf(this.of(node, frame));
  }

  /**
   * Runs `ask` once for each caller or loop item that its answer depends on. `use` runs under the same assumptions,
   * and is given the outermost call that was assumed.
   */
  explore<Answer>(ask: () => Answer, use: (answer: Answer, caller: ts.Node | undefined) => void): void {
    let contexts = 0;
    const attempt = (caller: ts.Node | undefined): void => {
      const missed = new Set<ts.Node>();
      this.#missed = missed;
      const answer = ask();
      const mayAssume = this.#assumed.size < MAX_ASSUMPTIONS;
      // Listing a loop's items may add to `missed`, and this loop then visits the additions.
      for (const binder of mayAssume ? missed : []) {
        const bindings = this.#bindingsOf(binder);
        if (bindings.length === 0) continue;
        for (const binding of bindings) {
          this.#assumed.set(binder, binding);
          if (++contexts < MAX_CONTEXTS) attempt(binding.site ?? caller);
        }
        this.#assumed.delete(binder);
        this.#missed = null;
        return;
      }
      this.#missed = null;
      use(answer, caller);
    };
    attempt(undefined);
  }

  /** What a function was called with, or a loop's item. Undefined if that is not known. */
  argumentsAt(binder: ts.Node, frame: Frame | null): readonly Deferred[] | undefined {
    for (let outer = frame; outer !== null; outer = outer.outer)
      if (outer.callable === binder) return outer.args;
    const assumed = this.#assumed.get(binder);
    if (assumed === undefined) this.#missed?.add(binder);
    return assumed?.args;
  }

  /** As `values ?? fallback`. */
  orElse(values: Values, fallback: ts.Node | undefined, frame: Frame | null): Values {
    const isSettled =
      values.length > 0 && values.every((value) => value.kind === "text" && value.text !== "");
    return isSettled || fallback === undefined ? values : [...values, ...this.of(fallback, frame)];
  }

  /** Runs a recursive step within the limits. */
  nested<Result>(step: () => Result, otherwise: Result): Result {
    if (this.#depth === 0) this.#steps = 0;
    if (++this.#steps > MAX_STEPS || this.#depth > MAX_DEPTH) return otherwise;
    this.#depth++;
    const result = step();
    this.#depth--;
    return result;
  }

  /** Runs a step, unless that would be a cycle. */
  once(node: ts.Node, step: () => Values): Values {
    if (this.#active.has(node)) return [];
    this.#active.add(node);
    const values = step();
    this.#active.delete(node);
    return values;
  }

  #bindingsOf(binder: ts.Node): Binding[] {
    const turns = (items: Values[]): Binding[] => items.map((item) => ({ args: [() => item] }));
    if (ts.isForOfStatement(binder)) return turns(itemsOf(this.of(binder.expression)));
    if (ts.isForInStatement(binder)) return turns(keysOf(this.of(binder.expression)).map(text));
    const { parent } = binder;
    if (isCallTo(parent, /^(?:forEach|map|flatMap)$/))
      return turns(itemsOf(this.of(receiverOf(parent.expression))));
    return this.project.callersOf(binder).map((site) => ({ args: argumentsOf(this, site, null), site }));
  }
}
