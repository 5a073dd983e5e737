// Middleware is often made by a library or hung on the server, so only its name says what it does.
import type { Trait } from "../../../../../projections/graph/model.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { ofKind, withItems } from "../symbols/values.js";
import { bare, dottedName, lastName, ts } from "../syntax.js";
import { letsAnyoneIn, traitsOfName } from "./traits.js";

const HOOK = /^(?:onRequest|preValidation|preHandler|beforeHandle|middlewares?)$/;

/** A handler, or the middleware in a list or in a route's options. */
function partsOf(given: ts.Node): ts.Node[] {
  const node = bare(given);
  // A path or a description does nothing, whatever it says.
  if (ts.isStringLiteralLike(node)) return [];
  if (ts.isArrayLiteralExpression(node)) return node.elements.flatMap(partsOf);
  if (!ts.isObjectLiteralExpression(node)) return [node];
  return node.properties
    .filter(({ name }) => HOOK.test(lastName(name)))
    .flatMap((hook) => partsOf(ts.isPropertyAssignment(hook) ? hook.initializer : (hook.name as ts.Node)));
}

export function traitsOfMiddleware(evaluator: Evaluator, handlers: readonly ts.Node[]): Trait[] {
  return handlers.flatMap(partsOf).flatMap((part) => {
    const name = lastName(part) === "required" ? dottedName(part) : lastName(part);
    const made = name === "" ? [] : ofKind(withItems(evaluator.of(part)), "foreign");
    if (made.some(({ call }) => call !== null && letsAnyoneIn(call))) return [];
    return [name, ...made.map((one) => one.name)].flatMap(traitsOfName);
  });
}
