// What the analysis of one script depends on, to tell whether an edit elsewhere affects it.
import { cached } from "../../../../projections/kernel/lists.js";
import type { Facts } from "./facts.js";
import type { Modules } from "./modules.js";
import { versionOfExport } from "./symbols/sites.js";
import { type Invocation, syntaxProblem, type ts } from "./syntax.js";

/** Whether an edit may have changed one export of a file, or with null, anything in it. */
export type SourceEdit = (key: string | null) => boolean;

export const REWRITTEN: SourceEdit = () => true;

export function editBetween(before: ts.SourceFile, after: ts.SourceFile): SourceEdit {
  // Around an error, the same text may be parsed in two ways.
  if (syntaxProblem(before) !== null || syntaxProblem(after) !== null) return REWRITTEN;
  const answers = new Map<string, boolean>();
  const isChanged = (key: string): boolean => versionOfExport(before, key) !== versionOfExport(after, key);
  return (key) => key === null || cached(answers, key, isChanged);
}

export class Dependencies {
  /** The sites of the functions whose callers the analysis needed. */
  readonly askedAbout = new Set<string>();
  /** The names whose providers the analysis needed. */
  readonly injected = new Set<string>();
  /** The script's calls of the project's functions, by the callee's site. */
  readonly calls = new Map<string, Invocation[]>();
  /** The exports that the analysis read, by file. */
  readonly #consulted = new Map<string, Set<string | null>>();
  /** What each import meant, by specifier and importer. */
  readonly #resolved = new Map<string, string | undefined>();

  consult(path: string, key: string | null): void {
    cached(this.#consulted, path, () => new Set()).add(key);
  }

  /** A line in another file moves with any edit above it. */
  consultPlacesOf({ found, routes, guards, models }: Facts): void {
    const steps = [...found, ...routes].flatMap(({ flows = [] }) => flows).flatMap((flow) => flow.steps);
    for (const { file } of [...found, ...routes, ...guards, ...models, ...steps]) this.consult(file, null);
  }

  resolve(modules: Modules, specifier: string, importer: string): string | undefined {
    const target = modules.resolve(specifier, importer);
    this.#resolved.set(`${specifier}\0${importer}`, target);
    return target;
  }

  isAffectedBy(edits: ReadonlyMap<string, SourceEdit>): boolean {
    const paths = edits.size < this.#consulted.size ? edits.keys() : this.#consulted.keys();
    return [...paths].some((path) => {
      const edit = edits.get(path);
      return edit !== undefined && [...(this.#consulted.get(path) ?? [])].some(edit);
    });
  }

  resolvesOtherwiseIn(modules: Modules): boolean {
    return [...this.#resolved].some(
      ([key, target]) => modules.resolve(...(key.split("\0") as [string, string])) !== target,
    );
  }
}
