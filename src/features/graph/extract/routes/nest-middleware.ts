// Middleware that a NestJS module applies: `consumer.apply(…).exclude(…).forRoutes(…)`.
import { behaviourOfHandlers } from "../effects/behaviour.js";
import type { Detector, RouteSelector } from "../facts.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { siteId } from "../symbols/sites.js";
import { textsOf } from "../symbols/texts.js";
import { ofKind, type Values, valuesAt, withItems } from "../symbols/values.js";
import {
  type Callable,
  calleeName,
  findAll,
  isCallTo,
  lastName,
  placeOf,
  receiverOf,
  ts,
} from "../syntax.js";
import { routerOf } from "./nest.js";

export const detectNestMiddleware: Detector = (analysis, node) => {
  if (!isCallTo(node, /^forRoutes$/)) return;
  const { evaluator, facts } = analysis;
  const excluded: ts.Node[] = [];
  let call = receiverOf(node.expression);
  for (; call && isCallTo(call, /^exclude$/); call = receiverOf(call.expression))
    excluded.push(...call.arguments);
  if (call === undefined || !isCallTo(call, /^apply$/)) return;
  const handlers = call.arguments.flatMap((middleware) => handlersOf(evaluator, middleware));
  const given = valuesOf(evaluator, node.arguments);
  // A bare path also selects all that is under it.
  const below = textsOf(given).map((path) => ({ path: `${path}/*`, method: "ALL" }));
  facts.guards.push({
    ...behaviourOfHandlers(evaluator, placeOf(call), handlers),
    router: routerOf(analysis),
    path: "",
    only: [...selectorsOf(given), ...below],
    except: selectorsOf(valuesOf(evaluator, excluded)),
  });
};

/** A class's name counts only if it can refuse: many an `AuthMiddleware` only learns who the caller is. */
function handlersOf(evaluator: Evaluator, middleware: ts.Node): ts.Node[] {
  const methods = ofKind(valuesAt(evaluator.of(middleware), "use"), "closure").map(({ node }) => node);
  return methods.every(canRefuse) ? [middleware, ...methods] : methods;
}

/** Whether it throws, uses the response, or gives `next` an error. */
function canRefuse({ body, parameters }: Callable): boolean {
  if (body === undefined) return true;
  const [, response, next] = parameters.map(({ name }) => lastName(name));
  return (
    findAll(body, ts.isThrowStatement).length > 0 ||
    findAll(body, ts.isIdentifier).some(({ text }) => text === response) ||
    findAll(body, ts.isCallExpression).some((call) => calleeName(call) === next && call.arguments.length > 0)
  );
}

function valuesOf(evaluator: Evaluator, args: readonly ts.Node[]): Values {
  return withItems(evaluator.ofAll(args.map((one) => (ts.isSpreadElement(one) ? one.expression : one))));
}

function selectorsOf(values: Values): RouteSelector[] {
  return values.flatMap((value): RouteSelector[] => {
    if (value.kind === "fields" && ts.isClassLike(value.node)) return [{ controller: siteId(value.node) }];
    const method = ofKind(valuesAt([value], "method"), "foreign")[0]?.name ?? "ALL";
    return textsOf([value, ...valuesAt([value], "path")]).map((path) => ({ path, method }));
  });
}
