// Tests, with what each one exercises: the functions that it calls, the tools that it names, the URLs that it asks for.
import type { Detector } from "./analysis.js";
import { behaviourOfHandlers } from "./effects/behaviour.js";
import { isRefusalTitle } from "./effects/traits.js";
import type { Link } from "./facts.js";
import { HOLE, patternsOf } from "./symbols/texts.js";
import { calleeName, dottedName, lastName, placeOf, ts, walk } from "./syntax.js";

const TEST = /^(?:it|test|Deno\.test|t\.test)(?:\.(?:only|concurrent|each|for|serial))*$/;
const SUITE = /^(?:test\.)?(?:describe|suite|context)\b/;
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
  let expectsRefusal = isRefusalTitle(titles.at(-1) as string);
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
        expectsRefusal ||= /^40[13]$|unauthori[sz]ed|forbidden|denied|not (?:allowed|permitted)/i.test(
          inner.text,
        );
    });
  }
  facts.found.push({
    id: `test:${path}#${titles.join(" > ")}`,
    ...place,
    links: [...covered, ...named.map((to) => ({ to, line: place.line }))].map((link) => ({
      ...link,
      kind: "covers",
    })),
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
