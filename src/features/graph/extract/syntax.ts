// Small questions about syntax trees. Only the parser is used: the type checker needs a project's
// dependencies installed, and cannot redo one file alone.
import { ts } from "ts-morph";
import type { SourceLocation } from "../../../../projections/graph/model.js";

export { ts };

export type Invocation = ts.CallExpression | ts.NewExpression;
export type Callable = ts.FunctionLikeDeclaration;

/** Each look into `ts` goes through a getter, so code that runs for every node compares kinds. */
export const { SyntaxKind: Kind } = ts;

const WRAPPERS = new Set([
  Kind.ParenthesizedExpression,
  Kind.AsExpression,
  Kind.SatisfiesExpression,
  Kind.NonNullExpression,
  Kind.AwaitExpression,
  Kind.TypeAssertionExpression,
  Kind.ExpressionWithTypeArguments,
]);

export function parse(path: string, text: string): ts.SourceFile {
  const options = {
    languageVersion: ts.ScriptTarget.Latest,
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
  };
  return ts.createSourceFile(path, text, options, true);
}

/** The first syntax error, with its line. */
export function syntaxProblem(file: ts.SourceFile): string | null {
  const [first] = (file as unknown as { parseDiagnostics: ts.DiagnosticWithLocation[] }).parseDiagnostics;
  if (first === undefined) return null;
  const { line } = file.getLineAndCharacterOfPosition(first.start);
  return `line ${line + 1}: ${ts.flattenDiagnosticMessageText(first.messageText, " ")}`;
}

/** Visits `root` and its descendants in order. Skips a node's children if `visit` returns false. */
export function walk(root: ts.Node, visit: (node: ts.Node) => unknown): void {
  const { forEachChild } = ts;
  const step = (node: ts.Node): void => {
    if (visit(node) !== false) forEachChild(node, step);
  };
  step(root);
}

export function findAll<Found extends ts.Node>(
  root: ts.Node,
  matches: (node: ts.Node) => node is Found,
): Found[] {
  const found: Found[] = [];
  walk(root, (node) => {
    if (matches(node)) found.push(node);
  });
  return found;
}

export function placeOf(node: ts.Node): SourceLocation {
  const file = node.getSourceFile();
  // A chained call is on the line of its method, not where the chain begins.
  const isLink = ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression);
  const start = (isLink ? node.expression.name : node).getStart(file);
  return { file: file.fileName, line: file.getLineAndCharacterOfPosition(start).line + 1 };
}

export function isTopLevel(node: ts.Node): boolean {
  return ts.findAncestor(node.parent, (outer) => ts.isFunctionLike(outer) || ts.isBlock(outer)) === undefined;
}

export function isInvocation(node: ts.Node): node is Invocation {
  return node.kind === Kind.CallExpression || node.kind === Kind.NewExpression;
}

export function isCallable(node: ts.Node): node is Callable {
  return ts.isFunctionLike(node) && (node as Callable).body !== undefined;
}

/** An expression without the brackets, casts and awaits around it. */
export function bare(node: ts.Node): ts.Node {
  return WRAPPERS.has(node.kind) ? bare((node as ts.AsExpression).expression) : node;
}

/** The `c` of `a.b.c`, or the text of a name. Empty for anything else. */
export function lastName(node: ts.Node | undefined): string {
  const inner = node && bare(node);
  if (inner === undefined) return "";
  if (inner.kind === Kind.Identifier) return (inner as ts.Identifier).text;
  if (ts.isPropertyAccessExpression(inner)) return inner.name.text;
  return ts.isMemberName(inner) || ts.isStringLiteralLike(inner) ? inner.text : "";
}

export function calleeName({ expression }: Invocation): string {
  return lastName(expression);
}

export function isCallTo(node: ts.Node, name: RegExp): node is ts.CallExpression {
  return ts.isCallExpression(node) && name.test(calleeName(node));
}

/** The `a.b` of `a.b.c`. */
export function receiverOf(node: ts.Node | undefined): ts.Expression | undefined {
  const inner = node && bare(node);
  const isAccess =
    inner?.kind === Kind.PropertyAccessExpression || inner?.kind === Kind.ElementAccessExpression;
  return isAccess ? (inner as ts.AccessExpression).expression : undefined;
}

/** The names along a chain, as in `db.from.select` for `db.from("t").select()`. */
export function dottedName(node: ts.Node): string {
  const inner = bare(node);
  if (isInvocation(inner)) return dottedName(inner.expression);
  const owner = receiverOf(inner);
  return owner === undefined ? lastName(inner) : `${dottedName(owner)}.${lastName(inner)}`;
}

/** The calls that are chained onto this one, in order. */
export function laterCalls(call: ts.Node): ts.CallExpression[] {
  const { parent } = call;
  const next = ts.isPropertyAccessExpression(parent) ? parent.parent : undefined;
  return next && ts.isCallExpression(next) && next.expression === parent ? [next, ...laterCalls(next)] : [];
}

export function isAssignment(node: ts.Node): node is ts.BinaryExpression {
  if (!ts.isBinaryExpression(node)) return false;
  const { kind } = node.operatorToken;
  return (
    kind === Kind.EqualsToken || kind === Kind.QuestionQuestionEqualsToken || kind === Kind.BarBarEqualsToken
  );
}

export function isEquality(node: ts.Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && /^===?$/.test(ts.tokenToString(node.operatorToken.kind) ?? "");
}

export function decoratorsOf(node: ts.Node): ts.CallExpression[] {
  const decorators = ts.canHaveDecorators(node) ? (ts.getDecorators(node) ?? []) : [];
  return decorators.map(({ expression }) => expression).filter(ts.isCallExpression);
}

export function contains(outer: ts.Node, inner: ts.Node): boolean {
  return ts.findAncestor(inner, (node) => node === outer) !== undefined;
}

/** Caches a result for as long as its node lives, which is until the file changes. */
export function perNode<Of extends ts.Node, Answer>(compute: (node: Of) => Answer): (node: Of) => Answer {
  const answers = new WeakMap<Of, Answer>();
  return (node) => {
    const known = answers.get(node);
    if (known !== undefined) return known;
    const answer = compute(node);
    answers.set(node, answer);
    return answer;
  };
}
