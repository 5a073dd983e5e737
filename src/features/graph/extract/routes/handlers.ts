// Questions about a handler: which HTTP methods it serves, and whether it is middleware.

import { distinct } from "../../../../../projections/kernel/lists.js";
import type { Value } from "../symbols/values.js";
import {
  type Callable,
  calleeName,
  dottedName,
  findAll,
  isCallTo,
  isEquality,
  lastName,
  perNode,
  ts,
  walk,
} from "../syntax.js";

export const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;

function isMethod(node: ts.Node): boolean {
  return /(?:^|\.)(?:method|\w+Method)(?:\.toUpperCase)?$/.test(dottedName(node));
}

/** The HTTP methods that the code compares the request's method with. */
export function methodsTestedIn(root: ts.Node): string[] {
  const methods: string[] = [];
  walk(root, (node) => {
    if (ts.isBinaryExpression(node) && isMethod(node.left)) methods.push(lastName(node.right));
    if (ts.isCaseClause(node) && isMethod(node.parent.parent.expression))
      methods.push(lastName(node.expression));
    if (isCallTo(node, /^includes$/) && node.arguments.some(isMethod))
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

/** Whether a function calls `next()`. `next(error)` does not count, since any handler may call that. */
export const passesOn = perNode(
  (code: Callable): boolean =>
    code.parameters.some(({ name }) => lastName(name) === "next") &&
    findAll(code, ts.isCallExpression).some(
      (call) => calleeName(call) === "next" && call.arguments.length === 0,
    ),
);

export function isMiddleware(value: Value): boolean {
  if (value.kind === "closure") return passesOn(value.node);
  return (
    value.kind === "foreign" &&
    /^(?:json|static|urlencoded|raw|text|createMiddleware|\w*[vV]alidator|\w+Auth|jwt)$/.test(value.name)
  );
}

/** Express knows an error handler by its four parameters. It runs only after a failure, so its 401 guards nothing. */
export function isErrorHandler(value: Value): boolean {
  return value.kind === "closure" && value.node.parameters.length === 4;
}
