// Routes that take their path from where their file is: both Next.js routers, SvelteKit and Vercel's functions.
import { posix } from "node:path";
import type { Analysis, Detector } from "../analysis.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import { fieldsIn } from "../modules.js";
import { fileValue } from "../symbols/objects.js";
import { exportsOf } from "../symbols/scopes.js";
import { ofKind } from "../symbols/values.js";
import { placeOf, ts } from "../syntax.js";
import { HTTP_METHOD, methodsTestedIn } from "./comparisons.js";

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
  const module = fileValue(evaluator, node);
  const { named, whole } = exportsOf(node);
  if (MIDDLEWARE.test(posix.relative(home, path)))
    facts.guards.push({
      ...behaviourOfHandlers(evaluator, { file: path, line: 1 }, [...named.values()]),
      router,
      path: "",
    });

  const route = fileRouteOf(analysis);
  if (route === null) return;
  const urls = [route.url, ...rewritesTo(analysis, route.url)];
  const add = (key: string, methods: (handlers: readonly ts.Node[]) => readonly string[]): void => {
    const exported = named.get(key) ?? whole;
    const values = module.get(key);
    const handlers = [
      ...(exported ? [exported] : []),
      ...values.flatMap(({ declaration }) => declaration ?? []),
    ];
    const behaviour = behaviourOfHandlers(
      evaluator,
      exported ? placeOf(exported) : { file: path, line: 1 },
      handlers,
    );
    for (const method of methods([...handlers, ...ofKind(values, "closure").map((closure) => closure.node)]))
      for (const url of urls) facts.routes.push({ ...behaviour, router, method, path: url });
  };
  const exported = module.keys().filter((key) => HTTP_METHOD.test(key));
  for (const method of exported) add(method, () => [method]);
  if (exported.length > 0 || !route.hasDefault || !(named.has("default") || whole)) return;
  add("default", (handlers) => {
    const tested = handlers.flatMap(methodsTestedIn).filter((method) => method !== "OPTIONS");
    return tested.length > 0 ? tested : ["ALL"];
  });
};

function rewritesTo({ modules, path }: Analysis, url: string): string[] {
  const { rewrites } = modules.manifest(
    posix.join(modules.nearest(path, "vercel.json") ?? ".", "vercel.json"),
  );
  return Object.values(fieldsIn(rewrites))
    .map(fieldsIn)
    .filter(({ source, destination }) => destination === url && /^[\w/:.-]+$/.test(String(source)))
    .map(({ source }) => String(source));
}
