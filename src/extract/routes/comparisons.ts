// Routes that are only a comparison of the URL, in a bare HTTP server, a worker or middleware.
import { distinct } from "../../../projections/kernel/lists.js";
import type { Analysis, Detector } from "../analysis.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import { textsOf } from "../symbols/values.js";
import {
  bare,
  calleeName,
  contains,
  dottedName,
  findAll,
  isEquality,
  isInvocation,
  Kind,
  lastName,
  ownerOf,
  placeOf,
  ts,
  walk,
} from "../syntax.js";
import { enclosingId } from "../units.js";

export const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;
const URL_PART = /^(?:url|path|pathname|originalUrl)$/;
const PROBE = /(?:health|ping|ready|live|status|metrics)\w*$/;

function isMethod(node: ts.Node): boolean {
  return /(?:^|\.)(?:method|\w+Method)(?:\.toUpperCase)?$/.test(dottedName(node));
}

/** The methods that code compares a request's with. */
export function methodsTestedIn(root: ts.Node): string[] {
  const methods: string[] = [];
  walk(root, (node) => {
    if (ts.isBinaryExpression(node) && isMethod(node.left)) methods.push(lastName(node.right));
    if (ts.isCaseClause(node) && isMethod(node.parent.parent.expression))
      methods.push(lastName(node.expression));
    if (ts.isCallExpression(node) && calleeName(node) === "includes" && node.arguments.some(isMethod))
      methods.push(...findAll(node.expression, ts.isStringLiteralLike).map(lastName));
    // A table of handlers.
    if (ts.isObjectLiteralExpression(node))
      methods.push(...node.properties.map(({ name }) => lastName(name)));
  });
  return distinct(methods.filter((method) => HTTP_METHOD.test(method)));
}

/** The branches that only requests of other methods take. */
export function branchesNotFor(method: string, root: ts.Node): ts.Node[] {
  const branches: ts.Node[] = [];
  const isOther = (methods: readonly string[]): boolean => methods.length > 0 && !methods.includes(method);
  walk(root, (node) => {
    if (ts.isIfStatement(node) && isEquality(node.expression) && isOther(methodsTestedIn(node.expression)))
      branches.push(node.thenStatement);
    if (ts.isCaseClause(node) && isOther(methodsTestedIn(node))) branches.push(node);
  });
  return branches;
}

export const detectComparisons: Detector = (analysis, node) => {
  if (ts.isCaseClause(node) && URL_PART.test(lastName(node.parent.parent.expression)))
    add(analysis, node.expression, node, node);
  if (!ts.isIfStatement(node)) return;
  for (const test of alternativesOf(node.expression)) {
    for (const term of termsOf(test)) {
      const isEqual = isEquality(term) && URL_PART.test(lastName(term.left));
      // A prefix is mostly a guard for many routes, and no route itself.
      const isProbe =
        ts.isCallExpression(term) &&
        calleeName(term) === "startsWith" &&
        URL_PART.test(lastName(ownerOf(term.expression))) &&
        PROBE.test(lastName(term.arguments[0]));
      if (isEqual || isProbe)
        add(
          analysis,
          isEquality(term) ? term.right : ((term as ts.CallExpression).arguments[0] as ts.Node),
          test,
          node.thenStatement,
        );
    }
  }
};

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

function add({ evaluator, facts }: Analysis, compared: ts.Node, condition: ts.Node, branch: ts.Node): void {
  const takesRequest = (outer: ts.Node): boolean =>
    ts.isFunctionLike(outer) &&
    outer.parameters.some(({ name }) => /^_?(?:req|request)$/.test(lastName(name)));
  const paths = textsOf(evaluator.of(compared)).filter((path) => path.startsWith("/"));
  if (
    paths.length === 0 ||
    !ts.findAncestor(branch, takesRequest) ||
    !findAll(branch, isInvocation).some(answers)
  )
    return;
  const around = ts.findAncestor(
    branch.parent.parent,
    (outer) =>
      ts.isIfStatement(outer) && isEquality(outer.expression) && contains(outer.thenStatement, branch),
  );
  const places = [condition, ...(around ? [(around as ts.IfStatement).expression] : []), branch];
  const tested = places.map(methodsTestedIn).find((methods) => methods.length > 0);
  const behaviour = behaviourOfHandlers(evaluator, placeOf(compared), [branch]);
  for (const path of paths)
    for (const method of tested ?? [PROBE.test(path) ? "GET" : "ALL"])
      facts.routes.push({ ...behaviour, router: "", method, path, registrar: enclosingId(branch) });
}

function answers(call: ts.CallExpression | ts.NewExpression): boolean {
  const handsOn =
    call.arguments?.some((argument) => /^(?:res|response)$/.test(lastName(argument))) ||
    (/^(?:handle|serve)|^fetch$/.test(calleeName(call)) &&
      call.arguments?.some((argument) => /^req/.test(lastName(argument))));
  return (
    handsOn ||
    /^(?:Next)?Response(?:\.json)?$|^(?:res|response|reply)\.(?:.*\.)?(?:end|send|json)$/.test(
      dottedName(call),
    )
  );
}
