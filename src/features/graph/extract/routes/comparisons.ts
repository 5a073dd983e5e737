import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Analysis, Detector } from "../facts.js";
import type { Evaluator } from "../symbols/evaluator.js";
import {
  bare,
  calleeName,
  contains,
  dottedName,
  findAll,
  type Invocation,
  isCallable,
  isCallTo,
  isEquality,
  isInvocation,
  Kind,
  lastName,
  placeOf,
  receiverOf,
  ts,
} from "../syntax.js";
import { enclosingId } from "../units.js";
import { methodsTestedIn, passesOn } from "./handlers.js";

const URL_PART = /^(?:url|path|pathname|originalUrl)$/;
const PROBE = /(?:health|ping|ready|live|status|metrics)\w*$/;

export const detectComparisons: Detector = (analysis, node) => {
  const { evaluator } = analysis;
  if (ts.isCaseClause(node) && URL_PART.test(lastName(node.parent.parent.expression)))
    add(analysis, evaluator.texts(node.expression), node, [node]);
  if (!ts.isIfStatement(node)) return;
  for (const test of alternativesOf(node.expression)) {
    const terms = termsOf(test);
    const paths = terms.flatMap((term) => {
      if (isEquality(term)) return URL_PART.test(lastName(term.left)) ? evaluator.texts(term.right) : [];
      // A prefix test usually guards many routes. It is one route only if it is paired with just a method test.
      const starts = evaluator
        .texts(prefixTestedBy(term))
        .filter((start) => PROBE.test(start) || (terms.length === 2 && methodsTestedIn(test).length > 0));
      return [...starts.map((start) => start.replace(/(?<=.\/)$/, ":param")), ...pathsMatchedBy(term)];
    });
    add(analysis, paths, test, [node.thenStatement]);
    const only = onlyPathOf(node, test);
    if (only) add(analysis, evaluator.texts(only), test, statementsAfter(node));
  }
};

/** As in `url.match(/^\/users\/[^/]+$/)`, where each segment is a name or takes any. */
function pathsMatchedBy(term: ts.Node): string[] {
  if (!isCallTo(term, /^(?:match|test)$/)) return [];
  const sides = [receiverOf(term.expression), ...term.arguments];
  const pattern = sides.find((side) => side && ts.isRegularExpressionLiteral(side))?.getText() ?? "";
  const path = pattern.replace(/\(?(?:\[\^\\?\/\]|\\[dw])\+\)?/g, ":param").replaceAll("\\/", "/");
  return sides.some((side) => URL_PART.test(lastName(side)))
    ? (/^\/\^([\w/:-]+)\$\/$/.exec(path)?.slice(1) ?? [])
    : [];
}

function prefixTestedBy(term: ts.Node): ts.Node | undefined {
  const isTest = isCallTo(term, /^startsWith$/) && URL_PART.test(lastName(receiverOf(term.expression)));
  return isTest ? term.arguments[0] : undefined;
}

/** The path of a handler that first rejects all other paths, such as a sign-in callback. */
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
  given: readonly string[],
  condition: ts.Node,
  branch: readonly ts.Node[],
): void {
  const paths = given.filter((path) => path.startsWith("/"));
  if (paths.length === 0 || !ts.findAncestor(condition, takesRequest)) return;
  if (!branch.flatMap((part) => findAll(part, isInvocation)).some((call) => respondsThrough(evaluator, call)))
    return;
  const around = ts.findAncestor(
    condition,
    (outer): outer is ts.IfStatement =>
      ts.isIfStatement(outer) && isEquality(outer.expression) && contains(outer.thenStatement, condition),
  );
  const places = [[condition], around ? [around.expression] : [], branch];
  const tested = places.map((parts) => parts.flatMap(methodsTestedIn)).find((methods) => methods.length > 0);
  const behaviour = behaviourOfHandlers(evaluator, placeOf(condition), branch);
  for (const path of paths)
    for (const method of tested ?? [PROBE.test(path) ? "GET" : "ALL"])
      facts.routes.push({ ...behaviour, router: "", method, path, registrar: enclosingId(condition) });
}

function takesRequest(node: ts.Node): boolean {
  return (
    ts.isFunctionLike(node) && node.parameters.some(({ name }) => /^_?(?:req|request)$/.test(lastName(name)))
  );
}

/** Whether a call sends a response, directly or through a helper such as `sendJson`. */
function respondsThrough(evaluator: Evaluator, call: Invocation): boolean {
  const helpers = evaluator.closures(call.expression);
  return [call, ...helpers.flatMap(({ node }) => findAll(node, isInvocation))].some(responds);
}

function responds(call: Invocation): boolean {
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
