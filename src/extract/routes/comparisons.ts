import type { Analysis, Detector } from "../analysis.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { ofKind, textsOf } from "../symbols/values.js";
import {
  bare,
  calleeName,
  contains,
  dottedName,
  findAll,
  type Invocation,
  isCallable,
  isEquality,
  isInvocation,
  Kind,
  lastName,
  ownerOf,
  placeOf,
  ts,
} from "../syntax.js";
import { enclosingId } from "../units.js";
import { methodsTestedIn } from "./methods.js";
import { passesOn } from "./middleware.js";

const URL_PART = /^(?:url|path|pathname|originalUrl)$/;
const PROBE = /(?:health|ping|ready|live|status|metrics)\w*$/;

export const detectComparisons: Detector = (analysis, node) => {
  if (ts.isCaseClause(node) && URL_PART.test(lastName(node.parent.parent.expression)))
    add(analysis, node.expression, node, [node]);
  if (!ts.isIfStatement(node)) return;
  for (const test of alternativesOf(node.expression)) {
    for (const term of termsOf(test)) {
      const prefix = prefixTestedBy(term);
      if (isEquality(term) && URL_PART.test(lastName(term.left)))
        add(analysis, term.right, test, [node.thenStatement]);
      // A prefix is mostly a guard for many routes, and no route itself.
      else if (prefix && PROBE.test(lastName(prefix))) add(analysis, prefix, test, [node.thenStatement]);
    }
    const only = onlyPathOf(node, test);
    if (only) add(analysis, only, node.expression, statementsAfter(node));
  }
};

function prefixTestedBy(term: ts.Node): ts.Node | undefined {
  const isTest =
    ts.isCallExpression(term) &&
    calleeName(term) === "startsWith" &&
    URL_PART.test(lastName(ownerOf(term.expression)));
  return isTest ? term.arguments[0] : undefined;
}

/** The path of a handler that turns every other away first, as one that awaits a sign-in's callback does. */
function onlyPathOf(statement: ts.IfStatement, test: ts.Node): ts.Node | undefined {
  const handler = ts.findAncestor(statement, isCallable);
  if (!handler || passesOn(handler) || findAll(statement.thenStatement, ts.isReturnStatement).length === 0)
    return undefined;
  if (ts.isPrefixUnaryExpression(test)) {
    const prefix = prefixTestedBy(bare(test.operand));
    return /callback$/i.test(lastName(prefix)) ? prefix : undefined;
  }
  const isOther =
    ts.isBinaryExpression(test) &&
    test.operatorToken.kind === Kind.ExclamationEqualsEqualsToken &&
    URL_PART.test(lastName(test.left));
  return isOther && statement.expression === test ? test.right : undefined;
}

function statementsAfter({ parent, end }: ts.Statement): ts.Node[] {
  return ts.isBlock(parent) ? parent.statements.filter(({ pos }) => pos >= end) : [];
}

function split(node: ts.Node, operator: ts.SyntaxKind): ts.Node[] {
  const inner = bare(node);
  const isJoined = ts.isBinaryExpression(inner) && inner.operatorToken.kind === operator;
  return isJoined ? [inner.left, inner.right].flatMap((side) => split(side, operator)) : [inner];
}

function alternativesOf(condition: ts.Node): ts.Node[] {
  return split(condition, Kind.BarBarToken);
}

function termsOf(condition: ts.Node): ts.Node[] {
  return split(condition, Kind.AmpersandAmpersandToken).flatMap(alternativesOf);
}

function add(
  { evaluator, facts }: Analysis,
  compared: ts.Node,
  condition: ts.Node,
  branch: readonly ts.Node[],
): void {
  const paths = textsOf(evaluator.of(compared)).filter((path) => path.startsWith("/"));
  if (paths.length === 0 || !ts.findAncestor(compared, takesRequest)) return;
  if (!branch.flatMap((part) => findAll(part, isInvocation)).some((call) => answersThrough(evaluator, call)))
    return;
  const around = ts.findAncestor(
    compared,
    (outer): outer is ts.IfStatement =>
      ts.isIfStatement(outer) && isEquality(outer.expression) && contains(outer.thenStatement, compared),
  );
  const places = [[condition], around ? [around.expression] : [], branch];
  const tested = places.map((parts) => parts.flatMap(methodsTestedIn)).find((methods) => methods.length > 0);
  const behaviour = behaviourOfHandlers(evaluator, placeOf(compared), branch);
  for (const path of paths)
    for (const method of tested ?? [PROBE.test(path) ? "GET" : "ALL"])
      facts.routes.push({ ...behaviour, router: "", method, path, registrar: enclosingId(compared) });
}

function takesRequest(node: ts.Node): boolean {
  return (
    ts.isFunctionLike(node) && node.parameters.some(({ name }) => /^_?(?:req|request)$/.test(lastName(name)))
  );
}

/** Itself, or through a helper such as `sendJson`. */
function answersThrough(evaluator: Evaluator, call: Invocation): boolean {
  const helpers = ofKind(evaluator.of(call.expression), "closure");
  return [call, ...helpers.flatMap(({ node }) => findAll(node, isInvocation))].some(answers);
}

function answers(call: Invocation): boolean {
  const isGiven = (name: RegExp): boolean =>
    call.arguments?.some((argument) => name.test(lastName(argument))) ?? false;
  return (
    isGiven(/^(?:res|response)$/) ||
    (/^(?:handle|serve)|^fetch$/.test(calleeName(call)) && isGiven(/^req/)) ||
    /^(?:Next)?Response(?:\.json)?$|^(?:res|response|reply)\.(?:.*\.)?(?:end|send|json)$/.test(
      dottedName(call),
    )
  );
}
