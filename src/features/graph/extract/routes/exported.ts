// The handlers that a route's file exports: one for each method, or a default that tells them apart.
import { distinct } from "../../../../../projections/kernel/lists.js";
import type { Analysis } from "../analysis.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { fileValue } from "../symbols/objects.js";
import { exportsOf } from "../symbols/scopes.js";
import { fromPackage, ofKind } from "../symbols/values.js";
import { calleeName, findAll, isCallable, lastName, ts } from "../syntax.js";
import { branchesNotFor, HTTP_METHOD, methodsTestedIn } from "./methods.js";
import { METHOD } from "./routers.js";

interface Exported {
  readonly method: string;
  /** The name that it is exported under. */
  readonly key: string;
  readonly handlers: readonly ts.Node[];
  /** The parts of those that serve other methods. */
  readonly skipped?: readonly ts.Node[];
}

export function handlersIn({ evaluator, file }: Analysis, mayBeDefault: boolean): Exported[] {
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
      (call) => name.test(calleeName(call)) && fromPackage(evaluator.of(call.expression), library).length > 0,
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
  const methods = isSignIn ? ["GET", "POST"] : answered(bodies);
  if (methods.length < 2) return [{ method: methods[0] ?? "ALL", key, handlers: handlersOf(key) }];
  return methods.map((method) => ({
    method,
    key,
    handlers: bodies,
    skipped: bodies.flatMap((body) => branchesNotFor(method, body)),
  }));
}

/** The methods that code looks for, but for a preflight's. */
export function answered(bodies: readonly ts.Node[]): string[] {
  return distinct(bodies.flatMap(methodsTestedIn)).filter((method) => method !== "OPTIONS");
}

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
