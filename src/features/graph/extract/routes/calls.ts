// Routes that are added by calling a router: Express, Fastify, Hono, Koa and their like.
import type { Trait } from "../../../../../projections/graph/model.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Analysis, Detector } from "../facts.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { patternsOf, textsOf } from "../symbols/texts.js";
import { fromPackage, keysOf, ofKind, SETTING, type Values, valuesAt, withItems } from "../symbols/values.js";
import { bare, calleeName, dottedName, laterCalls, placeOf, receiverOf, ts } from "../syntax.js";
import { enclosingId, functionId } from "../units.js";
import { isMiddleware } from "./handlers.js";
import { METHOD, type Router, routersOf } from "./routers.js";
import { urlPaths } from "./settings.js";

interface Declared {
  readonly methods: readonly string[];
  /** Null if the call gives none. */
  readonly paths: readonly string[] | null;
  readonly options: Values;
}

const ROUTER_NAME = /(?:^|\.)(?:app|\w+App|server|fastify|instance|\w*[rR]outer|routes?)(?:\.|$)/;
const ADDS_ROUTE = /^(?:on|ws|del|route|openapi|doc(?:31)?)$/;
const MOCK_OR_CLIENT = /msw|mirage|nock|axios|supertest|^(?:got|ky|https?|node:.*)$/;
const HANDLER_NAME = /controller|handler|ctrl/i;

export const detectRouteCalls: Detector = (analysis, node) => {
  if (!ts.isCallExpression(node) || node.arguments.length === 0) return;
  const { evaluator } = analysis;
  const owner = receiverOf(node.expression);
  const name = calleeName(node);
  const isComputed = ts.isElementAccessExpression(bare(node.expression)) && node.arguments.length > 1;
  if (owner === undefined || !(METHOD.test(name) || ADDS_ROUTE.test(name) || isComputed)) return;
  const isLikelyRouter = name === "openapi" || ROUTER_NAME.test(dottedName(owner));
  const mayBeRoute =
    routersOf(evaluator, evaluator.of(owner)).some(({ isCertain }) => isCertain) ||
    isLikelyRouter ||
    /^\//.test(patternsOf(evaluator.of(node.arguments[0]))[0] as string);
  if (!mayBeRoute) return;
  evaluator.explore(
    () => ({ routers: routersOf(evaluator, evaluator.of(owner)), declared: declaredBy(evaluator, node) }),
    ({ routers, declared }, caller) => {
      const last = node.arguments.at(-1);
      const isMock = evaluator.isFrom(owner, MOCK_OR_CLIENT);
      const given = isMock ? [] : evaluator.of(last);
      const hasHandler = [...given, ...valuesAt(given, "handler")].some(
        (value) => value.kind === "closure" || functionId(value) !== null,
      );
      const isPlugin = ofKind(evaluator.of(owner), "parameter").length > 0;
      // A handler may hang off the server, or come from a container, where it cannot be followed.
      const isShaped = isLikelyRouter && isPlugin && !isMock && HANDLER_NAME.test(last?.getText() ?? "");
      const looksLikeRoute = isShaped || (hasHandler && (isLikelyRouter || isPlugin));
      for (const router of routers.filter(({ isCertain }) => isCertain || looksLikeRoute))
        for (const route of declared) addRoute(analysis, node, router, route, caller);
    },
  );
};

function declaredBy(evaluator: Evaluator, call: ts.CallExpression): Declared[] {
  const callee = bare(call.expression);
  const [name = ""] = ts.isElementAccessExpression(callee)
    ? evaluator.texts(callee.argumentExpression)
    : [calleeName(call).replace(/^del$/, "delete")];
  const [first, second] = call.arguments;
  const given = evaluator.of(first);
  // Hono's documentation is fetched, and a WebSocket begins as a GET.
  if (/^(?:ws|doc(?:31)?)$/.test(name)) return [{ methods: ["get"], paths: urlPaths(given), options: [] }];
  if (name === "on")
    return call.arguments.length < 3
      ? []
      : [{ methods: textsOf(given), paths: urlPaths(evaluator.of(second)), options: [] }];
  if (METHOD.test(name)) {
    const paths = urlPaths(given);
    // With one argument, Express reads a setting.
    if (paths.length > 0)
      return second
        ? [{ methods: [name], paths, options: call.arguments.length === 3 ? evaluator.of(second) : [] }]
        : [];
    const isMiddleware = name === "all" && laterCalls(call).length > 0;
    return isMiddleware || ts.isRegularExpressionLiteral(first as ts.Node)
      ? []
      : [{ methods: [name], paths: null, options: [] }];
  }
  // Hono's `createRoute` returns its argument.
  const described = fromPackage(given, /hono/).flatMap((made) => evaluator.firstArgument(made));
  return ofKind([...withItems(given), ...described], "fields").map((route) => ({
    methods: textsOf(route.get("method")),
    paths: urlPaths(valuesAt([route], "url", "path")),
    options: [route],
  }));
}

/** What `route(path).all(…)` runs before a method that is chained onto it. */
function middlewareBefore({ expression }: ts.CallExpression): ts.Node[] {
  const earlier = receiverOf(expression);
  if (earlier === undefined || !ts.isCallExpression(earlier)) return [];
  return [...middlewareBefore(earlier), ...(calleeName(earlier) === "all" ? earlier.arguments : [])];
}

function addRoute(
  { evaluator, facts }: Analysis,
  call: ts.CallExpression,
  router: Router,
  { methods, paths, options }: Declared,
  caller: ts.Node | undefined,
): void {
  const isPath = (path: string): boolean =>
    /^(?:\/|\*|$)/.test(path) || (router.isCertain && /^[\w:][\w:/.-]*$/.test(path));
  const usable = (paths ?? router.paths).filter((path) => isPath(path.replace(SETTING, "/")));
  const verbs = methods
    .map((method) => method.toLowerCase().replace("*", "all"))
    .filter((method) => METHOD.test(method));
  if (usable.length === 0 || verbs.length === 0) return;
  const isChecked = keysOf(valuesAt(options, "schema", "request")).some((key) =>
    /^(?:body|query(?:string)?|params)$/.test(key),
  );
  const isFromCaller =
    caller !== undefined &&
    paths !== null &&
    urlPaths(evaluator.of(call.arguments[0])).length > 0 &&
    !ts.isStringLiteralLike(call.arguments[0] as ts.Node);
  const handlers = [
    ...(paths === null ? middlewareBefore(call) : []),
    ...call.arguments,
    ...ofKind(options, "fields")
      .map(({ node }) => node)
      .filter(({ parent }) => parent !== call),
  ];
  const known: Trait[] = isChecked ? ["validates", "takes_input"] : [];
  const behaviour = behaviourOfHandlers(evaluator, placeOf(isFromCaller ? caller : call), handlers, known);
  const isPassedOn = evaluator.of(call.arguments.at(-1)).some(isMiddleware);
  for (const method of verbs) {
    for (const path of usable) {
      const where = { router: router.id, method: method.toUpperCase(), path: `/${router.base}/${path}` };
      // As in `app.all("/admin/*", requireAdmin)`, which sends no response itself.
      if (isPassedOn && path.endsWith("*") && method !== "get") facts.guards.push({ ...behaviour, ...where });
      else facts.routes.push({ ...behaviour, ...where, registrar: enclosingId(call) });
    }
  }
}
