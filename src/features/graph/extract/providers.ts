// Code that a framework hands out by name, so that no import leads to it: Fastify's decorators and NestJS's providers.
import { isTestCode, SCRIPT } from "../../../../projections/graph/paths.js";
import { append, cached } from "../../../../projections/kernel/lists.js";
import { memberNamed } from "./symbols/objects.js";
import { isCallTo, lastName, ts, walk } from "./syntax.js";

const MAY_PROVIDE = /\b(?:decorate|useClass)\b/;

export class Providers {
  /** For each name, the expressions that provide it, by file. */
  readonly #byName = new Map<string, Map<string, ts.Node[]>>();
  readonly #namesIn = new Map<string, string[]>();

  of(name: string): ts.Node[] {
    const byFile = this.#byName.get(name);
    return [...(byFile?.keys() ?? [])].sort().flatMap((path) => byFile?.get(path) ?? []);
  }

  /** Takes a file's new text, and returns the names that it provided before or provides now. */
  update(path: string, text: string, treeOf: () => ts.SourceFile): string[] {
    const before = this.#namesIn.get(path) ?? [];
    for (const name of before) this.#byName.get(name)?.delete(path);
    this.#namesIn.delete(path);
    if (!SCRIPT.test(path) || isTestCode(path) || !MAY_PROVIDE.test(text)) return before;
    walk(treeOf(), (node) => {
      const [key, value] = providedBy(node);
      const name = lastName(key);
      if (name === "" || value === undefined) return;
      append(
        cached(this.#byName, name, () => new Map<string, ts.Node[]>()),
        path,
        value,
      );
      append(this.#namesIn, path, name);
    });
    return [...before, ...(this.#namesIn.get(path) ?? [])];
  }
}

/** The name and the value in `decorate(name, value)` or `{ provide: name, useClass: value }`. */
function providedBy(node: ts.Node): readonly (ts.Node | undefined)[] {
  if (ts.isObjectLiteralExpression(node))
    return ["provide", "useClass"].map(
      (key) => (memberNamed(node, key) as ts.PropertyAssignment | undefined)?.initializer,
    );
  return isCallTo(node, /^decorate$/) ? node.arguments : [];
}
