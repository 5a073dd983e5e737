// Routes that take their path from where their file is: both Next.js routers, SvelteKit, and Vercel's and Supabase's functions.
import { posix } from "node:path";
import type { Analysis, Detector } from "../analysis.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import { fieldsIn } from "../modules.js";
import { exportsOf } from "../symbols/scopes.js";
import { ofKind } from "../symbols/values.js";
import { calleeName, placeOf, ts } from "../syntax.js";
import { answered, handlersIn } from "./exported.js";

const BY_METHOD = [/^(?:src\/)?app((?:\/[^_/][^/]*)*)\/route\.\w+$/, /^src\/routes(.*)\/\+server\.\w+$/];
const PAGES = /^(?:src\/)?pages(\/api\/.*?)(?:\/index)?\.\w+$|^(?:src\/)?pages(\/api)\/index\.\w+$/;
const FUNCTIONS = /^(api(?:\/[^_/][^/]*?)*?)(?:\/index)?\.\w+$/;
const EDGE_FUNCTION = /(?:^|\/)supabase\/functions\/([^_/][^/]*)\/index\.\w+$/;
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
  if (ts.isCallExpression(node) && calleeName(node) === "serve") edgeFunction(analysis, node);
  if (!ts.isSourceFile(node)) return;
  const { evaluator, facts, modules, path } = analysis;
  const home = modules.packageOf(path);
  const router = `files of ${home};`;
  const top = { file: path, line: 1 };
  const { named, whole } = exportsOf(node);
  if (MIDDLEWARE.test(posix.relative(home, path)))
    facts.guards.push({ ...behaviourOfHandlers(evaluator, top, [...named.values()]), router, path: "" });
  const route = fileRouteOf(analysis);
  if (route === null) return;
  for (const { method, key, handlers, skipped } of handlersIn(analysis, route.hasDefault)) {
    const exported = named.get(key) ?? whole;
    const behaviour = behaviourOfHandlers(
      evaluator,
      exported ? placeOf(exported) : top,
      handlers,
      [],
      skipped,
    );
    for (const url of [route.url, ...rewritesTo(analysis, route.url)])
      facts.routes.push({ ...behaviour, router, method, path: url });
  }
};

/** One that is given a router's `fetch` has that router's routes instead. */
function edgeFunction({ evaluator, facts, path }: Analysis, call: ts.CallExpression): void {
  const name = EDGE_FUNCTION.exec(path)?.[1];
  const handlers = name === undefined ? [] : ofKind(evaluator.of(call.arguments.at(-1)), "closure");
  if (handlers.length === 0) return;
  const [only = "ALL", ...others] = answered(handlers.map(({ node }) => node));
  const behaviour = behaviourOfHandlers(evaluator, placeOf(call), call.arguments);
  for (const method of [only, ...others])
    facts.routes.push({ ...behaviour, router: "", method, path: `/functions/v1/${name}` });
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
