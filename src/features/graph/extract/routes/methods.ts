// How a handler that is given every method tells them apart.
import { distinct } from "../../../../../projections/kernel/lists.js";
import { calleeName, dottedName, findAll, isEquality, lastName, ts, walk } from "../syntax.js";

export const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;

function isMethod(node: ts.Node): boolean {
  return /(?:^|\.)(?:method|\w+Method)(?:\.toUpperCase)?$/.test(dottedName(node));
}

/** The methods that code compares a request's with. */
export function methodsTestedIn(root: ts.Node): string[] {
  const methods: string[] = [];
  walk(root, (node) => {
    if (ts.isBinaryExpression(node) && isMethod(node.left)) methods.push(lastName(node.right));
    if (ts.isCaseClause(node) && isMethod(node.parent.parent.expression))
      methods.push(lastName(node.expression));
    if (ts.isCallExpression(node) && calleeName(node) === "includes" && node.arguments.some(isMethod))
      methods.push(...findAll(node.expression, ts.isStringLiteralLike).map(lastName));
    // A table of handlers.
    if (ts.isObjectLiteralExpression(node))
      methods.push(...node.properties.map(({ name }) => lastName(name)));
  });
  return distinct(methods.filter((method) => HTTP_METHOD.test(method)));
}

/** The branches that only requests of other methods take. */
export function branchesNotFor(method: string, root: ts.Node): ts.Node[] {
  const branches: ts.Node[] = [];
  const isOther = (methods: readonly string[]): boolean => methods.length > 0 && !methods.includes(method);
  walk(root, (node) => {
    if (ts.isIfStatement(node) && isEquality(node.expression) && isOther(methodsTestedIn(node.expression)))
      branches.push(node.thenStatement);
    if (ts.isCaseClause(node) && isOther(methodsTestedIn(node))) branches.push(node);
  });
  return branches;
}
