// Which variables of a handler and its helpers hold input.
import { declarationOf } from "../symbols/scopes.js";
import { bare, lastName, receiverOf, ts } from "../syntax.js";
import { inputAt, memberTaint, type Taint, wholeRequest, withStep, worstOf } from "./taint.js";

export class Variables {
  readonly #taints = new Map<ts.Node, Taint | null>();
  readonly #limited = new Set<string>();

  /** Notes the keys of the input in which a schema allows no free text. */
  limit(keys: readonly string[]): void {
    for (const key of keys) this.#limited.add(key);
  }

  member(owner: Taint | null, key: string, node: ts.Node): Taint | null {
    return owner?.shape === "value" && this.#limited.has(key) ? null : memberTaint(owner, key, node);
  }

  bind(
    declaration: ts.VariableDeclaration | ts.ParameterDeclaration | ts.BindingElement,
    taint: Taint | null,
  ): void {
    const { name } = declaration;
    if (ts.isIdentifier(name)) {
      const isVariable = ts.isVariableDeclaration(declaration);
      this.#taints.set(declaration, isVariable ? withStep(taint, name, `it is kept in ${name.text}`) : taint);
      return;
    }
    for (const element of [...name.elements].filter(ts.isBindingElement)) {
      const isWhole = element.dotDotDotToken !== undefined || ts.isArrayBindingPattern(name);
      const key = lastName(element.propertyName ?? element.name);
      this.bind(element, isWhole ? taint && { ...taint } : this.member(taint, key, element));
    }
  }

  read(name: ts.Identifier): Taint | null {
    const declaration = declarationOf(name);
    if (declaration === undefined) return null;
    // A handler that is one branch of a dispatcher uses the dispatcher's parameters, which only their names identify.
    if (!this.#taints.has(declaration) && ts.isParameter(declaration)) {
      if (/^(?:req|request)$/.test(name.text)) this.#taints.set(declaration, wholeRequest());
      if (/^(?:args|input)$/.test(name.text)) this.#taints.set(declaration, inputAt(declaration, name.text));
    }
    return this.#taints.get(declaration) ?? null;
  }

  assign(target: ts.Node, taint: Taint | null): void {
    const name = bare(receiverOf(target) ?? target);
    const declaration = ts.isIdentifier(name) ? declarationOf(name) : undefined;
    if (declaration === undefined) return;
    const before = this.#taints.get(declaration) ?? null;
    if (name !== bare(target)) {
      const owner = before ?? (taint && { ...taint, shape: "record" as const, members: new Map() });
      owner?.members.set(lastName(target), taint);
      this.#taints.set(declaration, owner);
      return;
    }
    // An assignment that may not run leaves the earlier value possible.
    const isCertain = blockOf(target) === blockOf(declaration);
    const after = taint === before ? taint : withStep(taint, target, `it is kept in ${lastName(name)}`);
    this.#taints.set(declaration, isCertain ? after : worstOf([before, after]));
  }
}

function blockOf(node: ts.Node): ts.Node | undefined {
  if (ts.isParameter(node)) return (node.parent as ts.FunctionLikeDeclaration).body;
  return ts.findAncestor(
    node,
    (outer) => ts.isBlock(outer) || ts.isIfStatement(outer) || ts.isCaseClause(outer),
  );
}
