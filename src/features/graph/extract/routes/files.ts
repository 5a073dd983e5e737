// Routes that take their path from where their file is: both Next.js routers, SvelteKit, and Vercel's and Supabase's functions.

import { posix } from "node:path";
import { distinct } from "../../../../../projections/kernel/lists.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Analysis, Detector, RouteSelector } from "../facts.js";
import { fieldsIn } from "../modules.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { fileValue } from "../symbols/objects.js";
import { exportsOf } from "../symbols/scopes.js";
import { textsOf } from "../symbols/texts.js";
import { fromPackage, ofKind, type Values, valuesAt, withItems } from "../symbols/values.js";
import { calleeName, findAll, isCallable, lastName, placeOf, ts } from "../syntax.js";
import { branchesNotFor, HTTP_METHOD, methodsTestedIn } from "./handlers.js";
import { METHOD } from "./routers.js";

const BY_METHOD = [/^(?:src\/)?app((?:\/[^_/][^/]*)*)\/route\.\w+$/, /^src\/routes(.*)\/\+server\.\w+$/];
const PAGES = /^(?:src\/)?pages(\/api\/.*?)(?:\/index)?\.\w+$|^(?:src\/)?pages(\/api)\/index\.\w+$/;
const FUNCTIONS = /^(api(?:\/[^_/][^/]*?)*?)(?:\/index)?\.\w+$/;
const EDGE_FUNCTION = /(?:^|\/)supabase\/functions\/([^_/][^/]*)\/index\.\w+$/;
const MIDDLEWARE = /^(?:src\/)?(?:middleware|proxy|hooks\.server)\.\w+$/;

/** The URL of a route file, and whether its default export may be the handler. */
export function fileRouteOf({ modules, path }: Analysis): { url: string; hasDefault: boolean } | null {
  const home = modules.packageOf(path);
  const inside = posix.relative(home, path);
  // An application may lie in a folder that has no package.json.
  const candidates = [inside, inside.replace(/^.*?\/(?=(?:app|pages)\/)/, "")];
  const byMethod = candidates.flatMap((candidate) =>
    BY_METHOD.flatMap((pattern) => pattern.exec(candidate)?.[1] ?? []),
  )[0];
  const page = candidates.map((candidate) => PAGES.exec(candidate)).find(Boolean);
  const deployed = modules.nearest(path, "vercel.json");
  const isDeployed =
    deployed !== undefined ||
    /vercel|mcp-handler/.test(JSON.stringify(modules.manifest(posix.join(home, "package.json"))));
  const serverless = isDeployed ? FUNCTIONS.exec(posix.relative(deployed ?? home, path))?.[1] : undefined;
  const found = byMethod ?? page?.[2] ?? page?.[1]?.replace(/^\/api\/index$/, "/api") ?? serverless;
  if (found === undefined) return null;
  const segments = found.split("/").filter((segment) => !/^(?:\(.*\)|@.*)$/.test(segment));
  const url = `/${segments.join("/")}`
    .replace(/\[+(?:\.\.\.)?([\w-]+)(?:=\w+)?\]+/g, ":$1")
    .replace(/%5F/gi, "_");
  return { url, hasDefault: byMethod === undefined };
}

export const detectFileRoutes: Detector = (analysis, node) => {
  if (ts.isCallExpression(node) && calleeName(node) === "serve") edgeFunction(analysis, node);
  if (!ts.isSourceFile(node)) return;
  const { evaluator, facts, modules, path } = analysis;
  const home = modules.packageOf(path);
  const router = `files of ${home};`;
  const top = { file: path, line: 1 };
  const { named, whole } = exportsOf(node);
  if (MIDDLEWARE.test(posix.relative(home, path))) {
    const behaviour = behaviourOfHandlers(evaluator, top, [...named.values()]);
    const except = publicRoutes(analysis);
    for (const prefix of matchedPrefixes(evaluator.of(named.get("config"))))
      facts.guards.push({ ...behaviour, router, path: prefix, except });
  }
  const route = fileRouteOf(analysis);
  if (route === null) return;
  for (const { method, key, handlers, skipped } of handlersIn(analysis, route.hasDefault)) {
    const exported = named.get(key) ?? whole;
    const place = exported ? placeOf(exported) : top;
    const behaviour = behaviourOfHandlers(evaluator, place, handlers, [], skipped);
    for (const url of [route.url, ...rewritesTo(analysis, route.url)])
      facts.routes.push({ ...behaviour, router, method, path: url });
  }
};

/** Where Next.js runs the middleware. A matcher that leaves out `api` is taken to leave out every route. */
function matchedPrefixes(config: Values): string[] {
  const matchers = withItems(valuesAt(config, "matcher"));
  const patterns = textsOf([...matchers, ...valuesAt(matchers, "source")]);
  if (patterns.length === 0) return [""];
  return (
    patterns
      .filter((pattern) => !/\(\?!(?:[^)]*\|)?api\/?[|)]/.test(pattern))
      // The root alone is a page, and no prefix.
      .flatMap((pattern) => (pattern === "/" ? [] : pattern.replace(/[:(].*/, "")))
  );
}

/** The routes for which Clerk's middleware is told to refuse nobody. */
function publicRoutes({ evaluator, file }: Analysis): RouteSelector[] {
  const options = evaluator.ofAll(
    findAll(file, ts.isCallExpression).flatMap((call) => call.arguments[0] ?? []),
  );
  return textsOf(withItems(valuesAt(options, "publicRoutes", "ignoredRoutes"))).map((path) => ({
    path: path.replace(/:\w+[*+]$/, "*"),
    method: "ALL",
  }));
}

/** A function that serves a router's `fetch` is skipped, since the router has the routes. */
function edgeFunction({ evaluator, facts, path }: Analysis, call: ts.CallExpression): void {
  const name = EDGE_FUNCTION.exec(path)?.[1];
  const handlers = name === undefined ? [] : evaluator.closures(call.arguments.at(-1));
  if (handlers.length === 0) return;
  const [only = "ALL", ...others] = methodsServed(handlers.map(({ node }) => node));
  const behaviour = behaviourOfHandlers(evaluator, placeOf(call), call.arguments);
  for (const method of [only, ...others])
    facts.routes.push({ ...behaviour, router: "", method, path: `/functions/v1/${name}` });
}

function rewritesTo({ modules, path }: Analysis, url: string): string[] {
  const folder = modules.nearest(path, "vercel.json") ?? ".";
  const { rewrites } = modules.manifest(posix.join(folder, "vercel.json"));
  return Object.values(fieldsIn(rewrites))
    .map(fieldsIn)
    .filter(({ source, destination }) => destination === url && /^[\w/:.-]+$/.test(String(source)))
    .map(({ source }) => String(source));
}

interface Exported {
  readonly method: string;
  /** The name that it is exported under. */
  readonly key: string;
  readonly handlers: readonly ts.Node[];
  /** The branches of the handlers that serve other methods. */
  readonly skipped?: readonly ts.Node[];
}

function handlersIn({ evaluator, file }: Analysis, mayBeDefault: boolean): Exported[] {
  const module = fileValue(evaluator, file);
  const { named, whole } = exportsOf(file);
  const handlersOf = (key: string): ts.Node[] =>
    [named.get(key) ?? whole, ...module.get(key).map(({ declaration }) => declaration)].filter(
      (handler) => handler !== undefined,
    );
  const exported = module.keys().filter((key) => HTTP_METHOD.test(key));
  if (exported.length > 0 || !mayBeDefault || !(named.has("default") || whole))
    return exported.map((key) => ({ method: key, key, handlers: handlersOf(key) }));

  const key = "default";
  const callsInto = (library: RegExp, name: RegExp): ts.CallExpression[] =>
    findAll(file, ts.isCallExpression).filter(
      (call) => name.test(calleeName(call)) && evaluator.isFrom(call.expression, library),
    );
  const chained = callsInto(/^next-connect$/, METHOD).map((call) => ({
    method: calleeName(call).toUpperCase(),
    key,
    handlers: [...callsInto(/^next-connect$/, /^use$/), call].flatMap((link) => [...link.arguments]),
  }));
  if (chained.length > 0) return chained;
  const isSignIn =
    callsInto(/^next-auth(?:\/next)?$/, /^NextAuth$/i).length > 0 ||
    fromPackage(module.get(key), /^next-auth/).length > 0;
  const bodies = handedRequest(evaluator, handlersOf(key));
  const methods = isSignIn ? ["GET", "POST"] : methodsServed(bodies);
  if (methods.length < 2) return [{ method: methods[0] ?? "ALL", key, handlers: handlersOf(key) }];
  return methods.map((method) => ({
    method,
    key,
    handlers: bodies,
    skipped: bodies.flatMap((body) => branchesNotFor(method, body)),
  }));
}

/** The HTTP methods that the code tests for, except OPTIONS. */
function methodsServed(bodies: readonly ts.Node[]): string[] {
  return distinct(bodies.flatMap(methodsTestedIn)).filter((method) => method !== "OPTIONS");
}

/** The code of a default export, and of the function that it delegates the request to. */
function handedRequest(evaluator: Evaluator, handlers: readonly ts.Node[]): ts.Node[] {
  const own = handlers.map(
    (handler) =>
      (isCallable(handler) ? handler.body : (handler as ts.VariableDeclaration).initializer) ?? handler,
  );
  if (own.flatMap(methodsTestedIn).length > 0) return own;
  const wrapped = own
    .flatMap((code) => findAll(code, ts.isCallExpression))
    .flatMap(({ expression, arguments: args }) =>
      args.some((argument) => /^res/.test(lastName(argument))) ? [expression] : args,
    );
  return [...own, ...ofKind(evaluator.ofAll(wrapped), "closure").flatMap(({ node }) => node.body ?? [])];
}
