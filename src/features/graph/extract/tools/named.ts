// Tools with an explicit name: in a registration, a descriptor, a class or a dispatch on the name.

import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Analysis, Detector } from "../facts.js";
import { HANDLER_KEYS } from "../flows/handlers.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { baseOf, hasKey, memberNamed } from "../symbols/objects.js";
import { hasModifier } from "../symbols/scopes.js";
import { textsOf } from "../symbols/texts.js";
import { ofKind, valuesAt } from "../symbols/values.js";
import {
  bare,
  calleeName,
  findAll,
  isCallable,
  isEquality,
  isInvocation,
  Kind,
  lastName,
  placeOf,
  receiverOf,
  ts,
} from "../syntax.js";
import { addTools, SCHEMA_KEYS } from "./definition.js";

const REGISTERS = /^(?:tool|(?:register|add|define|create)\w*Tool(?:Task)?)$/;
const MAKES_TOOL = /^(?:tool|\w*Tool)$/;
const DISPATCHES_ON = /^(?:name|tool(?:Name)?)$/i;
const USES_TOOL = /^(?:call|execute|run|invoke|use|on|handle|render|log|track|wrap|trace)/;

export const detectNamedTools: Detector = (analysis, node) => {
  if (ts.isCallExpression(node) && calleeName(node) === "asTool") agent(analysis, node);
  else if (ts.isCallExpression(node)) registration(analysis, node);
  else if (ts.isObjectLiteralExpression(node)) descriptor(analysis, node);
  else if (ts.isClassLike(node)) subclass(analysis, node);
  else if (ts.isCaseClause(node))
    branch(analysis, node.parent.parent.expression, node.expression, casesFrom(node));
  else if (ts.isIfStatement(node) && isEquality(node.expression))
    branch(analysis, node.expression.left, node.expression.right, [node.thenStatement]);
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

function casesFrom(clause: ts.CaseClause): ts.Node[] {
  const { clauses } = clause.parent;
  return clauses
    .slice(clauses.indexOf(clause))
    .filter(({ statements }) => statements.length > 0)
    .slice(0, 1);
}

/** A low-level server lists its tools in one place, and picks the code for each by name in another. */
function branch(
  { evaluator, facts }: Analysis,
  subject: ts.Node,
  label: ts.Node,
  handlers: readonly ts.Node[],
): void {
  if (!DISPATCHES_ON.test(lastName(subject))) return;
  for (const name of evaluator.texts(label))
    facts.found.push({
      id: `tool:${name}`,
      ...behaviourOfHandlers(evaluator, placeOf(label), [...sharedBefore(label), ...handlers]),
      role: "branch",
    });
}

/** A local function runs only in the branches that call it. */
function isHelper(statement: ts.Node): boolean {
  const values = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations.map(({ initializer }) => initializer)
    : [statement];
  return values.every((value) => value !== undefined && isCallable(bare(value)));
}

/** The statements that run before the dispatch, such as one permission check for all tools. */
function sharedBefore(node: ts.Node): ts.Node[] {
  const { parent } = node;
  if (ts.isFunctionLike(parent) || ts.isSourceFile(parent)) return [];
  const isBranch = (statement: ts.Node): boolean =>
    ts.isSwitchStatement(statement) ||
    (ts.isIfStatement(statement) &&
      findAll(statement.expression, isEquality).some(({ left }) => DISPATCHES_ON.test(lastName(left))));
  const earlier = ts.isBlock(parent)
    ? parent.statements.filter(
        (statement) => statement.end <= node.pos && !isBranch(statement) && !isHelper(statement),
      )
    : [];
  return [...sharedBefore(parent), ...earlier];
}
