import type { Value } from "../symbols/values.js";
import { type Callable, calleeName, findAll, lastName, perNode, ts } from "../syntax.js";

/** Whether a function hands the request to the next one. Handing it an error is what any handler does. */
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

/** Express tells one by its four parameters, and runs it only after a failure. Its 401 guards nothing. */
export function isErrorHandler(value: Value): boolean {
  return value.kind === "closure" && value.node.parameters.length === 4;
}
