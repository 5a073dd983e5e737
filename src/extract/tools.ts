// Tools that are offered to a model: by MCP, the AI SDK, LangChain, OpenAI Agents, and wrappers of those.
import type { Trait } from "../../projections/graph/model.js";
import type { Analysis, Detector } from "./analysis.js";
import { behaviourOfHandlers } from "./effects/behaviour.js";
import type { Found } from "./facts.js";
import type { Evaluator } from "./symbols/evaluator.js";
import { baseOf, hasKey, keysOfMember, memberNamed } from "./symbols/objects.js";
import { hasModifier } from "./symbols/scopes.js";
import { type Fields, fieldOf, keysOf, ofKind, textsOf, type Value, type Values } from "./symbols/values.js";
import {
  bare,
  calleeName,
  findAll,
  isAssignment,
  isEquality,
  isInvocation,
  lastName,
  ownerOf,
  placeOf,
  ts,
} from "./syntax.js";
import { enclosingId, isSchema, isTopLevel } from "./units.js";

const REGISTERS = /^(?:tool|(?:register|add|define|create)\w*Tool(?:Task)?)$/;
const MAKES_TOOL = /^(?:tool|\w*Tool)$/;
const USES_TOOL = /^(?:call|execute|run|invoke|use|on|handle|render|log|track|wrap|trace)/;
const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters", "schema", "paramsSchema", "argsShape"];
const HANDLER_KEYS = [
  "execute",
  "handler",
  "func",
  "run",
  "call",
  "_call",
  "invoke",
  "callback",
  "cb",
  "handle",
];
const TOOL_NAME = /^[\w./:-]{1,128}$/;
/** Keys that hold a tool without naming it. */
const NOT_A_NAME = /^(?:tool|default|exports|definition|value)$/;

interface Definition {
  readonly node: ts.Node;
  /** What runs when it is called. */
  readonly handlers: readonly ts.Node[];
  readonly values: Values;
}

export const detectTools: Detector = (analysis, node) => {
  if (ts.isCallExpression(node)) registration(analysis, node);
  else if (ts.isObjectLiteralExpression(node)) descriptor(analysis, node);
  else if (ts.isClassLike(node)) subclass(analysis, node);
  else if (ts.isCaseClause(node))
    branch(analysis, node.parent.parent.expression, node.expression, casesFrom(node));
  else if (ts.isIfStatement(node) && isEquality(node.expression))
    branch(analysis, node.expression.left, node.expression.right, [node.thenStatement]);
  else keyed(analysis, node);
};

function add(
  { evaluator, facts }: Analysis,
  names: readonly string[],
  { node, handlers, values }: Definition,
  rest: Partial<Found> = {},
): void {
  for (const name of names.filter((other) => TOOL_NAME.test(other))) {
    const behaviour = behaviourOfHandlers(evaluator, placeOf(node), handlers, traitsOf(values));
    facts.found.push({ id: `tool:${name}`, ...behaviour, registrar: enclosingId(node), ...rest });
  }
}

/** A framework checks the arguments against the schema, if it is given the handler as well. */
function traitsOf(values: Values): Trait[] {
  const handlers = ofKind([...values, ...fieldOf(values, ...HANDLER_KEYS)], "closure");
  const schemas = fieldOf(values, ...SCHEMA_KEYS);
  const isShape = (value: Value): boolean => fieldOf([value], ...keysOf([value])).some(isSchema);
  const isChecked =
    [...values, ...schemas].some((value) => isSchema(value) || isShape(value)) ||
    (handlers.length > 0 && schemas.some(({ kind }) => kind !== "foreign"));
  const traits = {
    validates: isChecked,
    takes_input: handlers.length === 0 || handlers.some(({ node }) => node.parameters.length > 0),
    authorizes: ofKind(values, "fields").some((options) =>
      options.keys().some((key) => /^(?:needs|require)Approval$|^canAccess$/.test(key)),
    ),
  };
  return (Object.keys(traits) as (keyof typeof traits)[]).filter((trait) => traits[trait]);
}

/** `server.registerTool("name", …)`, where the name may come from whoever calls the code around it. */
function registration(analysis: Analysis, call: ts.CallExpression): void {
  const { evaluator } = analysis;

  if (!isRegistration(evaluator, call)) return;
  // The project's own helper is found where it registers, under the name that it really uses.
  if (
    ofKind(evaluator.of(call.expression), "closure").some(({ node }) =>
      findAll(node, ts.isCallExpression).some((inner) => isRegistration(evaluator, inner)),
    )
  )
    return;
  const index = ownerOf(call.expression) === undefined && /server/i.test(lastName(call.arguments[0])) ? 1 : 0;
  const handlers = call.arguments.slice(index + 1);
  evaluator.explore(
    () => textsOf(evaluator.of(call.arguments[index])),
    (names, caller) =>
      add(analysis, names, {
        node: caller ?? call,
        handlers,
        values: handlers.flatMap((other) => evaluator.of(other)),
      }),
  );
}

/** A method of any other name must be given a handler too, which `callTool` and its like are not. */
function isRegistration(evaluator: Evaluator, call: ts.CallExpression): boolean {
  const name = calleeName(call);
  if (call.arguments.length < 2 || !MAKES_TOOL.test(name.replace(/Task$/, ""))) return false;
  return (
    REGISTERS.test(name) ||
    (!USES_TOOL.test(name) &&
      call.arguments.length > 2 &&
      ofKind(evaluator.of(call.arguments.at(-1)), "closure").length > 0)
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
    () => textsOf(fieldOf(evaluator.of(object), "name")),
    (names, caller) =>
      add(analysis, names, {
        node: caller ?? object,
        handlers,
        values: [object, ...handlers].flatMap((other) => evaluator.of(other)),
      }),
  );
}

function subclass(analysis: Analysis, node: ts.ClassLikeDeclaration): void {
  const isAboutTools = [baseOf(node), node.name].some((name) => /Tool(?!kit|tip|bar)/.test(lastName(name)));
  if (!isAboutTools || hasModifier(node, ts.SyntaxKind.AbstractKeyword)) return;
  const values = analysis.evaluator.of(node);
  if (fieldOf(values, "description").length === 0) return;
  const handlers = ofKind(fieldOf(values, ...HANDLER_KEYS), "closure").map((handler) => handler.node);
  const [key = "name"] = ["toolName"].filter((other) => memberNamed(node, other));
  add(analysis, textsOf(fieldOf(values, key)), { node, handlers, values });
}

/** The AI SDK's tools have no name but their key in the map that the model is given. */
function keyed(analysis: Analysis, node: ts.Node): void {
  const { evaluator } = analysis;
  const isEntry = ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node);
  const isAdded = isAssignment(node) && /tool/i.test(lastName(ownerOf(node.left)));
  const isDeclared = ts.isVariableDeclaration(node) && isTopLevel(node) && isMadeByCall(node);
  if (!isEntry && !isAdded && !isDeclared) return;
  const keys = (): string[] =>
    (isAssignment(node)
      ? assignedKeys(evaluator, node.left)
      : keysOfMember(evaluator, node as ts.NamedDeclaration, null)
    ).filter((key) => !NOT_A_NAME.test(key));
  const naming = { registrar: enclosingId(node), standing: isDeclared ? "unnamed" : "keyed" } as const;
  const made = evaluator.of(node).flatMap((value) => unnamedTools(evaluator, value, isEntry));
  for (const options of made) {
    const ids = isDeclared ? textsOf(options.get("id")) : [];
    add(
      analysis,
      ids.length > 0 ? ids : keys(),
      { node: options.node, handlers: [options.node], values: [options] },
      naming,
    );
  }
  // Whatever a model is handed is a tool, though a package made it.
  if (made.length === 0 && isEntry && isHandedToModel(node.parent))
    add(analysis, keys(), { node, handlers: [node], values: evaluator.of(node) }, naming);
}

function isMadeByCall({ initializer }: ts.VariableDeclaration): boolean {
  return initializer !== undefined && ts.isCallExpression(bare(initializer));
}

function isHandedToModel({ parent: holder }: ts.Node): boolean {
  if (!ts.isPropertyAssignment(holder) || lastName(holder.name) !== "tools") return false;
  const call = holder.parent.parent;
  return isInvocation(call) && /^(?:streamText|generateText|\w*Agent)$/.test(calleeName(call));
}

function assignedKeys(evaluator: Evaluator, target: ts.Node): string[] {
  return ts.isElementAccessExpression(target)
    ? textsOf(evaluator.of(target.argumentExpression))
    : [lastName(target)];
}

function unnamedTools(evaluator: Evaluator, value: Value, mayBePlain: boolean): Fields[] {
  const isMade =
    value.kind === "foreign" && value.call !== null && /^(?:tool|dynamicTool|createTool)$/.test(value.name);
  const candidates = isMade
    ? evaluator.of(value.call?.arguments?.[0], value.frame)
    : mayBePlain
      ? [value]
      : [];
  return ofKind(candidates, "fields").filter((options) => {
    if (!ts.isObjectLiteralExpression(options.node) || hasKey(options.node, "name")) return false;
    return (
      isMade ||
      (hasKey(options.node, "execute") &&
        options.keys().some((key) => key === "inputSchema" || key === "parameters"))
    );
  });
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
  if (!/^(?:name|tool(?:Name)?)$/i.test(lastName(subject))) return;
  for (const name of textsOf(evaluator.of(label)))
    facts.found.push({
      id: `tool:${name}`,
      ...behaviourOfHandlers(evaluator, placeOf(label), handlers),
      standing: "part",
    });
}
