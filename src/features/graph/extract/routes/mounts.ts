// Where routers are put under one another, and the middleware that runs before their routes.

import { posix } from "node:path";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Analysis, Detector, Plugin } from "../facts.js";
import { flowsOf } from "../flows/handlers.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { fileValue } from "../symbols/objects.js";
import { siteId } from "../symbols/sites.js";
import { textsOf } from "../symbols/texts.js";
import { fromPackage, ofKind, type Values, valuesAt, withItems } from "../symbols/values.js";
import {
  type Callable,
  calleeName,
  findAll,
  isCallTo,
  Kind,
  lastName,
  placeOf,
  receiverOf,
  ts,
} from "../syntax.js";
import { isErrorHandler, isMiddleware } from "./handlers.js";
import { type Router, routersOf } from "./routers.js";
import { urlPaths } from "./settings.js";

export const detectMounts: Detector = (analysis, node) => {
  if (ts.isSourceFile(node)) declarePlugin(analysis);
  if (!isCallTo(node, /^(?:use|route|mount|register|addHook|group|param)$/)) return;
  const { evaluator } = analysis;
  const owner = receiverOf(node.expression);
  if (owner === undefined) return;
  const ask = (): { parents: Router[]; args: Values[] } => ({
    parents: routersOf(evaluator, evaluator.of(owner)),
    args: node.arguments.map((argument) => {
      const values = evaluator.of(argument);
      // Reading the prefix here makes `explore` look for it in the callers.
      valuesAt(values, "prefix");
      return values;
    }),
  });
  evaluator.explore(ask, ({ parents, args }) => {
    const add = { register, param }[calleeName(node)] ?? use;
    for (const parent of parents) add(analysis, node, parent, args);
  });
};

function use(
  { evaluator, facts }: Analysis,
  call: ts.CallExpression,
  parent: Router,
  args: readonly Values[],
): void {
  const name = calleeName(call);
  const given = name === "addHook" ? [] : urlPaths(args[0] ?? []);
  const prefixes = (given.length > 0 ? given : [""]).map((path) => `/${parent.base}/${path}`);
  const childrenOf = (values: Values): string[] => {
    const all = withItems(values);
    if (name === "group") return ofKind(all, "closure").map(({ node }) => siteId(node));
    const isRouter = (router: Router): boolean =>
      router.id !== "" && (router.isCertain || ofKind(all, "foreign").length === 0);
    const candidates = all.filter((value) => !isMiddleware(value));
    return routersOf(evaluator, candidates)
      .filter(isRouter)
      .map(({ id }) => id);
  };
  const children = args.map(childrenOf);
  const middleware = call.arguments.filter(
    (_, index) =>
      children[index]?.length === 0 &&
      urlPaths(args[index] ?? []).length === 0 &&
      !args[index]?.some(isErrorHandler),
  );
  const behaviour = behaviourOfHandlers(evaluator, placeOf(call), name === "route" ? [] : middleware);
  const mounted = children.flat();
  for (const prefix of prefixes) {
    for (const child of mounted) facts.mounts.push({ parent: parent.id, child, prefix });
    // Middleware that is given along with a router guards that router.
    const guarded =
      mounted.length > 0
        ? mounted.map((router) => ({ router, path: "" }))
        : [{ router: parent.id, path: prefix }];
    if (behaviour.links.length + behaviour.traits.length > 0)
      for (const where of guarded) facts.guards.push({ ...behaviour, ...where });
  }
}

/** `router.param("id", load)` hands a part of the path to a function, before each route that has it. */
function param(
  { evaluator, facts }: Analysis,
  call: ts.CallExpression,
  { id }: Router,
  [names = []]: readonly Values[],
): void {
  const flows = flowsOf(evaluator, "parameter", call.arguments.slice(1));
  const behaviour = { ...behaviourOfHandlers(evaluator, placeOf(call), call.arguments.slice(1)), flows };
  for (const parameter of textsOf(withItems(names)))
    facts.guards.push({ ...behaviour, router: id, path: "", parameter });
}

/** A plugin's router is the first parameter of its function. `fastify-plugin` lifts it into its parent. */
function pluginsIn(evaluator: Evaluator, values: Values): Omit<Plugin, "file" | "prefix">[] {
  const wrapped = fromPackage(values, /^fastify-plugin$/).flatMap((made) => evaluator.firstArgument(made));
  return ofKind([...values, ...wrapped], "closure")
    .filter(({ node }) => node.parameters.length > 0)
    .map((plugin) => {
      const isShared = wrapped.includes(plugin);
      return { router: siteId(plugin.node), isShared, isPrefixed: !isShared || appliesPrefix(plugin.node) };
    });
}

/** Fastify does not prefix a lifted plugin, but the plugin may use its `prefix` option, or pass its options on. */
function appliesPrefix(plugin: Callable): boolean {
  const options = lastName(plugin.parameters[1]?.name);
  return findAll(plugin, ts.isIdentifier).some(({ text, parent }) => {
    const key =
      ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent) ? parent.name : undefined;
    return text === options && /^(?:prefix|options)$/.test(lastName(key));
  });
}

function register(
  { evaluator, facts, path }: Analysis,
  call: ts.CallExpression,
  parent: Router,
  [plugin = [], options = []]: readonly Values[],
): void {
  const [prefix = ""] = urlPaths([
    ...valuesAt(options, "prefix"),
    ...valuesAt(valuesAt(options, "options"), "prefix"),
  ]);
  const plugins = pluginsIn(evaluator, [...plugin, ...valuesAt(plugin, "default")]);
  for (const { router, isShared, isPrefixed } of plugins)
    facts.mounts.push({ parent: parent.id, child: router, prefix: isPrefixed ? `/${prefix}` : "", isShared });
  if (fromPackage(plugin, /^(?:@fastify\/|fastify-)autoload$/).length === 0) return;
  const settings = findAll(call, ts.isPropertyAssignment);
  // The folder is this file's own, joined with some names.
  const written = settings
    .filter(({ name }) => lastName(name) === "dir")
    .map(({ initializer }) => findAll(initializer, ts.isStringLiteralLike).map(({ text }) => text))
    .filter((names) => names.length > 0);
  const [folder = written[0]?.join("/")] = urlPaths(valuesAt(options, "dir")).map((dir) =>
    dir.replaceAll(":param", ""),
  );
  const prefixesByFolder = !settings.some(
    ({ name, initializer }) =>
      lastName(name) === "dirNameRoutePrefix" && initializer.kind === Kind.FalseKeyword,
  );
  if (folder !== undefined)
    facts.autoloads.push({
      parent: parent.id,
      prefix: `/${prefix}`,
      folder: posix.join(posix.dirname(path), folder),
      prefixesByFolder,
    });
}

/** Whether a file is loaded as a plugin shows only once the whole project is known. */
function declarePlugin({ evaluator, facts, file, path }: Analysis): void {
  const module = [fileValue(evaluator, file)];
  const plugins = pluginsIn(evaluator, valuesAt(module, "default"));
  const [prefix] = plugins.length > 0 ? textsOf(valuesAt(module, "autoPrefix", "prefixOverride")) : [];
  for (const plugin of plugins) facts.plugins.push({ ...plugin, file: path, prefix });
}
