// Routes that take their path from where their file is: both Next.js routers, SvelteKit and Vercel's functions.
import { posix } from "node:path";
import { distinct } from "../../../projections/kernel/lists.js";
import type { Analysis, Detector } from "../analysis.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import { fieldsIn } from "../modules.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { fileValue } from "../symbols/objects.js";
import { exportsOf } from "../symbols/scopes.js";
import { fromPackage, ofKind } from "../symbols/values.js";
import { calleeName, findAll, isCallable, lastName, placeOf, ts } from "../syntax.js";
import { branchesNotFor, HTTP_METHOD, methodsTestedIn } from "./methods.js";
import { METHOD } from "./routers.js";

const BY_METHOD = [/^(?:src\/)?app((?:\/[^_/][^/]*)*)\/route\.\w+$/, /^src\/routes(.*)\/\+server\.\w+$/];
const PAGES = /^(?:src\/)?pages(\/api\/.*?)(?:\/index)?\.\w+$|^(?:src\/)?pages(\/api)\/index\.\w+$/;
const FUNCTIONS = /^(api(?:\/[^_/][^/]*?)*?)(?:\/index)?\.\w+$/;
const MIDDLEWARE = /^(?:src\/)?(?:middleware|proxy|hooks\.server)\.\w+$/;

/** The URL of a file that is a route, and whether its default export answers. */
export function fileRouteOf({
  modules,
  path,
}: Analysis): { readonly url: string; readonly hasDefault: boolean } | null {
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
  if (!ts.isSourceFile(node)) return;
  const { evaluator, facts, modules, path } = analysis;
  const home = modules.packageOf(path);
  const router = `files of ${home};`;
  const top = { file: path, line: 1 };
  const module = fileValue(evaluator, node);
  const { named, whole } = exportsOf(node);
  if (MIDDLEWARE.test(posix.relative(home, path)))
    facts.guards.push({
      ...behaviourOfHandlers(evaluator, top, [...named.values()]),
      router,
      path: "",
    });

  const route = fileRouteOf(analysis);
  if (route === null) return;
  const urls = [route.url, ...rewritesTo(analysis, route.url)];
  const add = (
    method: string,
    key: string,
    handlers: readonly ts.Node[],
    skipped: readonly ts.Node[] = [],
  ): void => {
    const exported = named.get(key) ?? whole;
    const behaviour = behaviourOfHandlers(
      evaluator,
      exported ? placeOf(exported) : top,
      handlers,
      [],
      skipped,
    );
    for (const url of urls) facts.routes.push({ ...behaviour, router, method, path: url });
  };
  const handlersOf = (key: string): ts.Node[] =>
    [named.get(key) ?? whole, ...module.get(key).map(({ declaration }) => declaration)].filter(
      (handler) => handler !== undefined,
    );
  const exported = module.keys().filter((key) => HTTP_METHOD.test(key));
  for (const method of exported) add(method, method, handlersOf(method));
  if (exported.length > 0 || !route.hasDefault || !(named.has("default") || whole)) return;

  const bodies = handedRequest(evaluator, handlersOf("default"));
  const calls = findAll(node, ts.isCallExpression);
  const callsInto = (library: RegExp): ts.CallExpression[] =>
    calls.filter((call) => fromPackage(evaluator.of(call.expression), library).length > 0);
  const chained = callsInto(/^next-connect$/).filter((call) => METHOD.test(calleeName(call)));
  const shared = callsInto(/^next-connect$/).filter((call) => calleeName(call) === "use");
  for (const call of chained)
    add(
      calleeName(call).toUpperCase(),
      "default",
      [...shared, call].flatMap((link) => [...link.arguments]),
    );
  if (chained.length > 0) return;
  const isSignIn = callsInto(/^next-auth(?:\/next)?$/).some((call) => /^NextAuth$/i.test(calleeName(call)));
  const methods =
    isSignIn || fromPackage(module.get("default"), /^next-auth/).length > 0
      ? ["GET", "POST"]
      : distinct(bodies.flatMap(methodsTestedIn));
  const answered = methods.filter((method) => method !== "OPTIONS");
  if (answered.length < 2) add(answered[0] ?? "ALL", "default", handlersOf("default"));
  else
    for (const method of answered)
      add(
        method,
        "default",
        bodies,
        bodies.flatMap((body) => branchesNotFor(method, body)),
      );
};

/** The code of a default export, or of what it only hands the request to. */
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
  return [
    ...own,
    ...ofKind(
      wrapped.flatMap((callee) => evaluator.of(callee)),
      "closure",
    ).flatMap(({ node }) => node.body ?? []),
  ];
}

function rewritesTo({ modules, path }: Analysis, url: string): string[] {
  const { rewrites } = modules.manifest(
    posix.join(modules.nearest(path, "vercel.json") ?? ".", "vercel.json"),
  );
  return Object.values(fieldsIn(rewrites))
    .map(fieldsIn)
    .filter(({ source, destination }) => destination === url && /^[\w/:.-]+$/.test(String(source)))
    .map(({ source }) => String(source));
}
