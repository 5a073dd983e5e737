// What makes input safe: a condition that the code tests, or a schema that allows no free text.
import { SINKS, type Sink } from "../../../../../projections/graph/model.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { callsOf, keysOf, ofKind, stepsOf, type Values, valuesAt } from "../symbols/values.js";
import { bare, calleeName, isCallTo, isEquality, Kind, lastName, receiverOf, ts } from "../syntax.js";
import { isSchema } from "../units.js";

/** An expression, and the sinks that it is safe for. */
export type Proof = readonly [ts.Node | undefined, readonly Sink[]];

const NO_FREE_TEXT =
  /^(?:number|int|integer|bigint|boolean|date|enum|nativeEnum|picklist|literal|uuid|cuid2?)$/i;
const CONFINES =
  /^(?:assert|ensure|validate|check|verify)(?=\w*(?:Path|File|Dir))\w*(?:Allowed|Safe|Within|Inside)/;
const MAX_SCHEMA_DEPTH = 3;

/** What is known to be safe where a condition has this outcome. */
export function provedBy(condition: ts.Node, outcome: boolean): Proof[] {
  const node = bare(condition);
  if (ts.isPrefixUnaryExpression(node) && node.operator === Kind.ExclamationToken)
    return provedBy(node.operand, !outcome);
  if (isEquality(node))
    return outcome && ts.isLiteralExpression(node.right) && !ts.isTypeOfExpression(node.left)
      ? [[node.left, SINKS]]
      : [];
  if (ts.isBinaryExpression(node)) {
    const both = outcome ? Kind.AmpersandAmpersandToken : Kind.BarBarToken;
    return node.operatorToken.kind === both
      ? [node.left, node.right].flatMap((side) => provedBy(side, outcome))
      : [];
  }
  if (!ts.isCallExpression(node)) return [];
  const [name, owner, [first]] = [calleeName(node), receiverOf(node.expression), node.arguments];
  if (name === "includes" && lastName(first) === "..") return outcome ? [] : [[owner, ["path"]]];
  if (name === "isNaN") return outcome ? [] : [[first, SINKS]];
  if (name === "startsWith") return outcome ? [[owner, ["path"]]] : [];
  return outcome && /^(?:includes|has|test|is(?:Valid|Safe|Allowed|Integer|UUID|Uuid)\w*)$/.test(name)
    ? [[first, SINKS]]
    : [];
}

/** What is known to be safe after a call whose name says that it throws for a path outside a folder. */
export function assertedBy({ expression }: ts.ExpressionStatement): Proof[] {
  const call = bare(expression);
  return isCallTo(call, CONFINES) ? [[call.arguments[0], ["path"]]] : [];
}

/** Whether the code after a branch is reached only without it. */
export function exits(branch: ts.Node): boolean {
  const last = ts.isBlock(branch) ? branch.statements.at(-1) : branch;
  return (
    last !== undefined &&
    (ts.isReturnStatement(last) || ts.isThrowStatement(last) || ts.isContinueStatement(last))
  );
}

/** The keys that these schemas, or the options that hold them, limit to numbers and fixed choices. */
export function limitedKeys(evaluator: Evaluator, values: Values, depth = 0): string[] {
  if (depth > MAX_SCHEMA_DEPTH) return [];
  const shapes = ofKind(values.filter(isSchema), "foreign")
    .flatMap(callsOf)
    .flatMap((step) => (/object$|^extend$/i.test(step.name) ? evaluator.firstArgument(step) : []));
  const objects = ofKind([...values, ...shapes], "fields").filter(({ node }) =>
    ts.isObjectLiteralExpression(node),
  );
  return keysOf(objects).flatMap((key) => {
    const inner = valuesAt(objects, key);
    const steps = ofKind(inner.filter(isSchema), "foreign").flatMap(stepsOf);
    return steps.some(({ name }) => NO_FREE_TEXT.test(name))
      ? [key]
      : limitedKeys(evaluator, inner, depth + 1);
  });
}
