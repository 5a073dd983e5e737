// Tools that take their name from the key or the variable that holds them, as the AI SDK's do.

import type { Analysis } from "../facts.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { hasKey, keysOfName } from "../symbols/objects.js";
import { textsOf } from "../symbols/texts.js";
import { type ObjectFields, ofKind, type Value } from "../symbols/values.js";
import {
  bare,
  calleeName,
  isAssignment,
  isInvocation,
  isTopLevel,
  lastName,
  receiverOf,
  ts,
} from "../syntax.js";
import { enclosingId } from "../units.js";
import { addTools } from "./definition.js";

/** Keys that hold a tool without naming it. */
const NOT_A_NAME = /^(?:tool|default|exports|definition|value)$/;

export function detectKeyedTools(analysis: Analysis, node: ts.Node): void {
  const { evaluator } = analysis;
  const isEntry = ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node);
  const isAdded = isAssignment(node) && /tool/i.test(lastName(receiverOf(node.left)));
  const isDeclared = ts.isVariableDeclaration(node) && isTopLevel(node) && isMadeByCall(node);
  if (!isEntry && !isAdded && !isDeclared) return;
  const keys = (): string[] =>
    (isAssignment(node)
      ? assignedKeys(evaluator, node.left)
      : keysOfName(evaluator, (node as ts.NamedDeclaration).name, null)
    ).filter((key) => !NOT_A_NAME.test(key));
  const naming = { registrar: enclosingId(node), role: isDeclared ? "unnamed" : "keyed" } as const;
  const made = evaluator.of(node).flatMap((value) => unnamedTools(evaluator, value, isEntry));
  for (const options of made) {
    const ids = isDeclared ? textsOf(options.get("id")) : [];
    const definition = { node: options.node, handlers: [options.node], values: [options] };
    addTools(analysis, ids.length > 0 ? ids : keys(), definition, naming);
  }
  // Anything passed to a model as `tools` is a tool, even if a package made it.
  if (made.length === 0 && isEntry && isHandedToModel(node.parent))
    addTools(analysis, keys(), { node, handlers: [node], values: evaluator.of(node) }, naming);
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
    ? evaluator.texts(target.argumentExpression)
    : [lastName(target)];
}

function unnamedTools(evaluator: Evaluator, value: Value, mayBePlain: boolean): ObjectFields[] {
  const isMade =
    value.kind === "foreign" && value.call !== null && /^(?:tool|dynamicTool|createTool)$/.test(value.name);
  if (!isMade && !mayBePlain) return [];
  const candidates = isMade ? evaluator.firstArgument(value) : [value];
  return ofKind(candidates, "fields").filter((options) => {
    if (!ts.isObjectLiteralExpression(options.node) || hasKey(options.node, "name")) return false;
    return (
      isMade ||
      (hasKey(options.node, "execute") &&
        options.keys().some((key) => key === "inputSchema" || key === "parameters"))
    );
  });
}
