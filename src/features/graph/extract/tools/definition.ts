// Adds a tool to the facts, once its name is known.
import type { Trait } from "../../../../../projections/graph/model.js";
import { behaviourOfTool } from "../effects/behaviour.js";
import type { Analysis, FoundNode } from "../facts.js";
import { HANDLER_KEYS } from "../flows/handlers.js";
import { type Closure, keysOf, ofKind, type Value, type Values, valuesAt } from "../symbols/values.js";
import { placeOf, type ts } from "../syntax.js";
import { enclosingId, isSchema } from "../units.js";

export const SCHEMA_KEYS = [
  "inputSchema",
  "input_schema",
  "parameters",
  "schema",
  "paramsSchema",
  "argsShape",
];
const TOOL_NAME = /^[\w./:-]{1,128}$/;

interface Definition {
  readonly node: ts.Node;
  readonly handlers: readonly ts.Node[];
  readonly values: Values;
}

export function addTools(
  { evaluator, facts }: Analysis,
  names: readonly string[],
  { node, handlers, values }: Definition,
  rest: Partial<FoundNode> = {},
): void {
  for (const name of names.filter((other) => TOOL_NAME.test(other))) {
    const behaviour = behaviourOfTool(evaluator, placeOf(node), handlers, traitsOf(values), values);
    const role = handlersIn(values).length === 0 && { role: "listed" as const };
    facts.found.push({ id: `tool:${name}`, ...behaviour, registrar: enclosingId(node), ...role, ...rest });
  }
}

function handlersIn(values: Values): Closure[] {
  return ofKind([...values, ...valuesAt(values, ...HANDLER_KEYS)], "closure");
}

/** A framework checks the arguments against the schema, if it is given the handler as well. */
function traitsOf(values: Values): Trait[] {
  const handlers = handlersIn(values);
  const schemas = valuesAt(values, ...SCHEMA_KEYS);
  const isShape = (value: Value): boolean => valuesAt([value], ...keysOf([value])).some(isSchema);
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
