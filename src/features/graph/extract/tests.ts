// Tests, with what each one exercises: the functions that it calls, the tools that it names, the URLs that it asks for.

import { behaviourOfHandlers } from "./effects/behaviour.js";
import type { Detector, Link } from "./facts.js";
import { HOLE, patternsOf } from "./symbols/texts.js";
import { calleeName, dottedName, lastName, placeOf, ts, walk } from "./syntax.js";

const TEST = /^(?:it|test|Deno\.test|t\.test)(?:\.(?:only|concurrent|each|for|serial))*$/;
const SUITE = /^(?:test\.)?(?:describe|suite|context)\b/;
const REFUSAL_IN_TITLE =
  /unauth|forbid|\bden(?:y|ie[sd])|refus|^(?:\S+ )?blocks\b|\b40[13]\b|not (?:allowed|permitted|authori[sz]ed|logged)|(?:without|missing|lack\w*|no|invalid|wrong) (?:\S+ ){0,3}(?:auth|permission|scope|role|token|access|session|approval)/i;
const REFUSAL_IN_BODY = /^40[13]$|unauthori[sz]ed|forbidden|denied|not (?:allowed|permitted)/i;
const VERB = /^(?:get|post|put|patch|delete|head|options)$/i;

export const detectTests: Detector = ({ evaluator, facts, path }, node) => {
  if (!ts.isCallExpression(node) || node.arguments.length < 2 || !TEST.test(dottedName(node))) return;
  const titles: string[] = [];
  ts.findAncestor(node, (outer) => {
    if (ts.isCallExpression(outer) && (outer === node || SUITE.test(dottedName(outer))))
      titles.unshift((patternsOf(evaluator.of(outer.arguments[0]))[0] as string).replaceAll(HOLE, "…"));
    return false;
  });
  const body = node.arguments.slice(1);
  const place = placeOf(node);
  const { links } = behaviourOfHandlers(evaluator, place, body);
  const covered = links.filter(({ kind }) => kind === "calls" || kind === "validates");
  const named: Link["to"][] = [];
  let expectsRefusal = REFUSAL_IN_TITLE.test(titles.at(-1) as string);
  for (const part of body) {
    walk(part, (inner) => {
      const isText =
        ts.isStringLiteralLike(inner) ||
        ts.isTemplateExpression(inner) ||
        (ts.isPropertyAssignment(inner) && lastName(inner.name) === "name");
      for (const name of isText ? patternsOf(evaluator.of(inner)) : [])
        named.push(
          name.includes("/") ? { by: "request", name, method: methodAround(inner) } : { by: "tool", name },
        );
      if (ts.isLiteralExpression(inner) || ts.isMemberName(inner))
        expectsRefusal ||= REFUSAL_IN_BODY.test(inner.text);
    });
  }
  const targets = [...covered, ...named.map((to) => ({ to, line: place.line }))];
  facts.found.push({
    id: `test:${path}#${titles.join(" > ")}`,
    ...place,
    links: targets.map(({ to, line }) => ({ kind: "covers", to, line })),
    traits: expectsRefusal ? ["tests_refusal"] : [],
  });
};

/** From `.post(url)`, or a `method` among the options of the same call. Null if it does not say. */
function methodAround(url: ts.Node): string | null {
  const call = ts.findAncestor(url, ts.isCallExpression);
  const options =
    call?.arguments.filter(ts.isObjectLiteralExpression).flatMap(({ properties }) => [...properties]) ?? [];
  const option = options.filter(ts.isPropertyAssignment).find(({ name }) => lastName(name) === "method");
  const method = option ? lastName(option.initializer) : call && calleeName(call);
  return method && VERB.test(method) ? method.toUpperCase() : null;
}
