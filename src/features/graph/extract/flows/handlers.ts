// Where input enters a route or a tool.
import type { Flow } from "../../../../../projections/graph/model.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { type Closure, ofKind, type Values, valuesAt, withItems } from "../symbols/values.js";
import { bare, type Callable, calleeName, decoratorsOf, isCallable, lastName, ts } from "../syntax.js";
import { limitedKeys } from "./checks.js";
import { Follower } from "./follower.js";
import { inputAt, type Taint, wholeRequest } from "./taint.js";
import { Variables } from "./variables.js";

/** A route's handler is given a request, a tool's the input itself, and that of `router.param` a part of the path too. */
export type Entry = "route" | "tool" | "parameter";

export const HANDLER_KEYS = [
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
const INPUT_DECORATOR = /^(?:Body|Query|Param|Headers|BodyParam|QueryParams?)$/;
const CONVERTING_PIPE = /\bParse(?:Int|Float|Bool|UUID|Enum)Pipe\b/;

/** The ways in which the input of these handlers, middleware and options reaches a sink. */
export function flowsOf(
  evaluator: Evaluator,
  entry: Entry,
  handlers: readonly ts.Node[],
  skipped: readonly ts.Node[] = [],
  options: Values = [],
): Flow[] {
  const isCode = (node: ts.Node): boolean =>
    (ts.isStatement(node) || ts.isCaseClause(node)) && !isCallable(node);
  const given = handlers.filter((node) => !isCode(node)).flatMap(withWrapped);
  const values = withItems([...options, ...evaluator.ofAll(given)]);
  const variables = new Variables();
  variables.limit(limitedKeys(evaluator, values));
  const follower = new Follower(evaluator, variables, new Set(skipped));
  for (const node of handlers.filter(isCode)) follower.visit(node);
  const closures = ofKind([...values, ...valuesAt(values, ...HANDLER_KEYS)], "closure");
  // A tool with no handler may have a branch in a dispatcher.
  if (entry === "route" && closures.length === 0 && !handlers.some(isCode))
    return [{ sink: "unknown", steps: [] }];
  for (const closure of new Map<ts.Node, Closure>(closures.map((one) => [one.node, one])).values())
    follower.enter(closure, inputsOf(closure.node, entry));
  return [...follower.flows.values()];
}

/** A wrapper such as `asyncHandler(handler)` is taken to run its handler, and `validate(schema)` to apply its schema. */
function withWrapped(node: ts.Node): ts.Node[] {
  const inner = bare(ts.isVariableDeclaration(node) ? (node.initializer ?? node) : node);
  return [node, ...(ts.isCallExpression(inner) ? inner.arguments.flatMap(withWrapped) : [])];
}

function inputsOf({ parameters }: Callable, entry: Entry): (Taint | null)[] {
  return parameters.map((parameter, index) => {
    const name = lastName(parameter.name);
    const [decorator] = decoratorsOf(parameter);
    if (decorator !== undefined) {
      if (/^Req(?:uest)?$/.test(calleeName(decorator))) return wholeRequest();
      const isText =
        INPUT_DECORATOR.test(calleeName(decorator)) && !CONVERTING_PIPE.test(decorator.getText());
      return isText ? inputAt(parameter, name || "a parameter") : null;
    }
    if (entry === "tool") return index === 0 ? inputAt(parameter, "the tool's argument") : null;
    if (entry === "parameter" && !/^_?(?:req|request|res|response|ctx|next)$/.test(name))
      return inputAt(parameter, name);
    // Next.js gives a route its parameters in a second argument.
    return index === 0 || (index === 1 && /^(?:|context|ctx|props)$/.test(name)) ? wholeRequest() : null;
  });
}
