// Which router a value is, so that a route and a mount in different files can be brought together.
import type { Evaluator } from "../symbols/evaluator.js";
import { siteId } from "../symbols/sites.js";
import { patternsOf, textsOf } from "../symbols/texts.js";
import { callsOf, type Foreign, GLOBAL, type Value, type Values, valuesAt } from "../symbols/values.js";
import type { ts } from "../syntax.js";

export interface Router {
  readonly id: string;
  /** What its own settings put before every path. */
  readonly base: string;
  /** The paths of a route that gives none, as after `router.route("/users")`. */
  readonly paths: readonly string[];
  /** Whether it comes from a known framework. Otherwise only a call's shape can tell. */
  readonly isCertain: boolean;
}

export const METHOD = /^(?:get|post|put|patch|delete|head|options|all)$/;
const FRAMEWORK =
  /^(?:express|express-promise-router|express-serve-static-core|fastify|hono(?:\/(?:tiny|quick|factory))?|@hono\/zod-openapi|koa|@koa\/router|koa-router|elysia|polka|restify|itty-router|@hapi\/hapi|@tinyhttp\/app)$/;

/** Where a foreign value was made, and the calls that it was returned through. */
export function originOf({ call, frame }: Foreign): string {
  let origin = call === null ? "" : siteId(call);
  for (let outer = frame; outer !== null; outer = outer.caller) origin += siteId(outer.site);
  return origin;
}

export function routersOf(evaluator: Evaluator, values: Values): Router[] {
  const isTyped = values.some((value) => value.kind === "foreign" && FRAMEWORK.test(value.module));
  const routers = values.flatMap((value) => routerOf(evaluator, value, isTyped) ?? []);
  // A type shows that the value is a router, but not which one.
  return routers.length > 0 || !isTyped ? routers : [{ id: "", base: "", paths: [], isCertain: true }];
}

function routerOf(evaluator: Evaluator, value: Value, isTyped: boolean): Router | null {
  const vague = (node: ts.Node | undefined): Router => ({
    id: node ? siteId(node) : "",
    base: "",
    paths: [],
    isCertain: isTyped,
  });
  if (value.kind === "parameter") return vague(value.node.parent);
  if (value.kind === "unknown") return isTyped && !value.declaration ? null : vague(value.declaration);
  if (value.kind !== "foreign") return null;
  const calls = callsOf(value).filter(({ name }) => name !== "createFactory");
  const [made] = calls;

  if (made === undefined) return value.module === GLOBAL ? vague(undefined) : null;

  const bases = calls.flatMap((step) => {
    if (step === made) return textsOf(valuesAt(evaluator.firstArgument(step), "prefix", "base"));
    return /^(?:basePath|prefix)$/.test(step.name)
      ? patternsOf(evaluator.firstArgument(step)).slice(0, 1)
      : [];
  });
  const paths = calls
    .filter(({ name }) => name === "route" || METHOD.test(name))
    .map((step) => textsOf(evaluator.firstArgument(step)));
  return {
    id: originOf(made),
    base: bases.join("/"),
    paths: paths.findLast((given) => given.length > 0) ?? [],
    isCertain: FRAMEWORK.test(value.module),
  };
}
