// The branches in which a low-level server picks each tool's code by its name.

import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Analysis, Detector } from "../facts.js";
import { bare, findAll, isCallable, isEquality, lastName, placeOf, ts } from "../syntax.js";

const DISPATCHES_ON = /^(?:name|tool(?:Name)?)$/i;

export const detectDispatch: Detector = (analysis, node) => {
  if (ts.isCaseClause(node))
    branch(analysis, node.parent.parent.expression, node.expression, casesFrom(node));
  else if (ts.isIfStatement(node) && isEquality(node.expression))
    branch(analysis, node.expression.left, node.expression.right, [node.thenStatement]);
};

function casesFrom(clause: ts.CaseClause): ts.Node[] {
  const { clauses } = clause.parent;
  return clauses
    .slice(clauses.indexOf(clause))
    .filter(({ statements }) => statements.length > 0)
    .slice(0, 1);
}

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
