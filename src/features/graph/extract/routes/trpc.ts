// tRPC: a query is a GET and a mutation a POST, at the adapter's path followed by the procedure's dotted name.

import type { Trait } from "../../../../../projections/graph/model.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import { traitsOfName } from "../effects/traits.js";
import type { Analysis, Detector } from "../facts.js";
import { hasKey } from "../symbols/objects.js";
import { siteId } from "../symbols/sites.js";
import { textsOf } from "../symbols/texts.js";
import {
  argumentNodes,
  callsOf,
  type Foreign,
  fromPackage,
  keysOf,
  type Values,
  valuesAt,
} from "../symbols/values.js";
import { dottedName, isCallTo, placeOf, ts } from "../syntax.js";
import { isTrpcRouter } from "../units.js";
import { fileRouteOf } from "./files.js";
import { originOf } from "./routers.js";

const TRPC = /^@trpc\/server/;
const METHODS = new Map(Object.entries({ query: "GET", subscription: "GET", mutation: "POST" }));
const MAX_NESTED = 8;

export const detectTrpc: Detector = (analysis, node) => {
  const { evaluator } = analysis;
  if (ts.isObjectLiteralExpression(node) && hasKey(node, "router")) adapter(analysis, node);
  if (!ts.isCallExpression(node)) return;
  const callees = fromPackage(evaluator.of(node.expression), TRPC);
  if (callees.some(isTrpcRouter))
    for (const argument of node.arguments) addEntries(analysis, siteId(node), "", evaluator.of(argument));
  else for (const callee of callees) addLink(analysis, node, callee);
};

/** Before version 10, a router is a chain, as in `router().query("list", …).merge("post.", other)`. */
function addLink({ evaluator, facts }: Analysis, call: ts.CallExpression, callee: Foreign): void {
  const [router] = routersIn([callee]);
  if (router === undefined) return;
  const [path = ""] = evaluator.texts(call.arguments[0]);
  const given = evaluator.of(call.arguments.at(-1));
  if (callee.name === "merge")
    for (const child of routersIn(given)) facts.mounts.push({ parent: router, child, prefix: path });
  const method = METHODS.get(callee.name);
  if (method === undefined || path === "") return;
  const middleware = argumentNodes(callsOf(callee).filter(({ name }) => name === "middleware"));
  const known: Trait[] = keysOf(given).includes("input") ? ["validates", "takes_input"] : [];
  const behaviour = behaviourOfHandlers(evaluator, placeOf(call), [...middleware, ...call.arguments], known);
  facts.routes.push({ ...behaviour, router, method, path });
}

function routersIn(values: Values): string[] {
  return fromPackage(values, TRPC).flatMap(callsOf).filter(isTrpcRouter).map(originOf);
}

function addEntries(analysis: Analysis, router: string, prefix: string, values: Values): void {
  const { evaluator, facts } = analysis;
  for (const child of routersIn(values)) facts.mounts.push({ parent: router, child, prefix });
  for (const key of prefix.split(".").length > MAX_NESTED ? [] : keysOf(values)) {
    const entry = valuesAt(values, key);
    addEntries(analysis, router, `${prefix}${key}.`, entry);
    for (const procedure of fromPackage(entry, TRPC)) {
      const method = METHODS.get(procedure.name);
      if (method === undefined || procedure.call === null) continue;
      const steps = callsOf(procedure).filter(({ name }) => name !== "create");
      const known: Trait[] = steps.some(({ name }) => name === "input") ? ["validates", "takes_input"] : [];
      known.push(...traitsOfName(dottedName(procedure.call)));
      const behaviour = behaviourOfHandlers(
        evaluator,
        placeOf(procedure.call.parent),
        argumentNodes(steps),
        known,
      );
      facts.routes.push({ ...behaviour, router, method, path: prefix + key });
    }
  }
}

/** The options that hand a router to an HTTP server. */
function adapter(analysis: Analysis, options: ts.ObjectLiteralExpression): void {
  const { evaluator, facts } = analysis;
  const values = evaluator.of(options);
  const children = routersIn(valuesAt(values, "router"));
  if (children.length === 0) return;
  const mount = ts.findAncestor(options, (outer) => isCallTo(outer, /^(?:use|register)$/));
  const around = evaluator.ofAll(mount?.arguments);
  const [base = fileRouteOf(analysis)?.url.replace(/:\w+$/, "")] = textsOf([
    ...valuesAt(values, "endpoint", "basePath"),
    ...around,
    ...valuesAt(around, "prefix"),
  ]);
  if (base === undefined && !isCallTo(options.parent, /^createHTTP/)) return;
  for (const child of children)
    facts.mounts.push({ parent: "", child, prefix: `/${base?.replace("*", "") ?? ""}/` });
}
