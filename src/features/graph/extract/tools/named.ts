// Tools with an explicit name: in a registration, a descriptor, a class or a dispatch on the name.

import type { Analysis, Detector } from "../facts.js";
import { HANDLER_KEYS } from "../flows/handlers.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { baseOf, hasKey, memberNamed } from "../symbols/objects.js";
import { hasModifier } from "../symbols/scopes.js";
import { textsOf } from "../symbols/texts.js";
import { ofKind, valuesAt } from "../symbols/values.js";
import { bare, calleeName, findAll, isInvocation, Kind, lastName, receiverOf, ts } from "../syntax.js";
import { addTools, SCHEMA_KEYS } from "./definition.js";
import { detectDispatch } from "./dispatch.js";

const REGISTERS = /^(?:tool|(?:register|add|define|create)\w*Tool(?:Task)?)$/;
const MAKES_TOOL = /^(?:tool|\w*Tool)$/;
const USES_TOOL = /^(?:call|execute|run|invoke|use|on|handle|render|log|track|wrap|trace)/;

export const detectNamedTools: Detector = (analysis, node) => {
  if (ts.isCallExpression(node) && calleeName(node) === "asTool") agent(analysis, node);
  else if (ts.isCallExpression(node)) registration(analysis, node);
  else if (ts.isObjectLiteralExpression(node)) descriptor(analysis, node);
  else if (ts.isClassLike(node)) subclass(analysis, node);
  else detectDispatch(analysis, node);
};

/** `server.registerTool("name", …)`, where the name may come from a caller. */
function registration(analysis: Analysis, call: ts.CallExpression): void {
  const { evaluator } = analysis;
  if (!isRegistration(evaluator, call)) return;
  // Skip the project's own wrapper: the registration inside it is detected, with the final name.
  const helpers = evaluator.closures(call.expression);
  if (
    helpers.some(({ node }) =>
      findAll(node, ts.isCallExpression).some((inner) => isRegistration(evaluator, inner)),
    )
  )
    return;
  const index =
    receiverOf(call.expression) === undefined && /server/i.test(lastName(call.arguments[0])) ? 1 : 0;
  const handlers = call.arguments.slice(index + 1);
  evaluator.explore(
    () => evaluator.texts(call.arguments[index]),
    (names, caller) =>
      addTools(analysis, names, { node: caller ?? call, handlers, values: evaluator.ofAll(handlers) }),
  );
}

/** One agent that is offered to another. */
function agent(analysis: Analysis, call: ts.CallExpression): void {
  const values = analysis.evaluator.of(call.arguments[0]);
  const names = textsOf(valuesAt(values, "toolName", "name"));
  addTools(analysis, names, { node: call, handlers: call.arguments, values });
}

/** A method of any other name must be given a handler too, which `callTool` and its like are not. */
function isRegistration(evaluator: Evaluator, call: ts.CallExpression): boolean {
  const name = calleeName(call);
  if (call.arguments.length < 2 || !MAKES_TOOL.test(name.replace(/Task$/, ""))) return false;
  return (
    REGISTERS.test(name) ||
    (!USES_TOOL.test(name) &&
      call.arguments.length > 2 &&
      evaluator.closures(call.arguments.at(-1)).length > 0)
  );
}

/** An object with a name and a schema. Prompts, resources and response formats look much the same. */
function descriptor(analysis: Analysis, object: ts.ObjectLiteralExpression): void {
  const { evaluator } = analysis;
  if (!hasKey(object, "name") || hasKey(object, "uri", "uriTemplate", "arguments", "in")) return;
  const holder = ts.findAncestor(
    object.parent,
    (outer) => bare(outer) !== object && !ts.isArrayLiteralExpression(outer),
  ) as ts.Node;
  const holderName = isInvocation(holder)
    ? calleeName(holder)
    : lastName((holder as ts.NamedDeclaration).name);
  const isMade = isInvocation(holder) && MAKES_TOOL.test(holderName) && !USES_TOOL.test(holderName);
  const isDescribed = hasKey(object, "description");
  const isTool =
    hasKey(object, "inputSchema", "input_schema") ||
    (isMade && (isDescribed || hasKey(object, ...SCHEMA_KEYS))) ||
    (isDescribed &&
      hasKey(object, ...SCHEMA_KEYS) &&
      (hasKey(object, "execute", "handler", "func") ||
        /tool|^function(?:s|Declarations)?$/i.test(holderName) ||
        /tool/i.test((holder as ts.VariableDeclaration).type?.getText() ?? "")));
  if (!isTool || /prompt|flow|agent$/i.test(isInvocation(holder) ? holderName : "")) return;
  // A wrapper may keep the handler beside the descriptor.
  const outer =
    ts.isPropertyAssignment(holder) && hasKey(holder.parent, ...HANDLER_KEYS) ? holder.parent : object;
  const handlers = isMade ? [...(holder.arguments ?? [])] : [outer];
  evaluator.explore(
    () => textsOf(valuesAt(evaluator.of(object), "name")),
    (names, caller) =>
      addTools(analysis, names, {
        node: caller ?? object,
        handlers,
        values: evaluator.ofAll([object, ...handlers]),
      }),
  );
}

function subclass(analysis: Analysis, node: ts.ClassLikeDeclaration): void {
  const isAboutTools = [baseOf(node), node.name].some((name) => /Tool(?!kit|tip|bar)/.test(lastName(name)));
  if (!isAboutTools || hasModifier(node, Kind.AbstractKeyword)) return;
  const values = analysis.evaluator.of(node);
  if (valuesAt(values, "description").length === 0) return;
  const handlers = ofKind(valuesAt(values, ...HANDLER_KEYS), "closure").map((handler) => handler.node);
  const key = memberNamed(node, "toolName") ? "toolName" : "name";
  addTools(analysis, textsOf(valuesAt(values, key)), { node, handlers, values });
}
