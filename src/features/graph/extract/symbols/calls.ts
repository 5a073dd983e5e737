// What a call returns: a function of the project's is followed, and the language's own are imitated.

import {
  calleeName,
  type Invocation,
  isCallable,
  Kind,
  lastName,
  perNode,
  receiverOf,
  ts,
  walk,
} from "../syntax.js";
import type { Evaluator } from "./evaluator.js";
import { classValue, memberNamed, moduleValue, requiredValue } from "./objects.js";
import { assignmentsIn } from "./scopes.js";
import { HOLE, joined, patternsOf, textsOf } from "./texts.js";
import {
  anyOf,
  asSetting,
  type Closure,
  type Deferred,
  ENVIRONMENT,
  type Frame,
  GLOBAL,
  gathered,
  itemsOf,
  keysOf,
  list,
  memberOf,
  ofKind,
  text,
  UNKNOWN,
  type Value,
  type Values,
  valuesAt,
} from "./values.js";

/** Library functions that return the validated environment. */
const READS_ENVIRONMENT = /^(?:createEnv|cleanEnv|envsafe|envSchema|parseEnv|loadEnv)$/;
const PARSES = /^(?:(?:safeP|p)arse(?:Async)?|validate(?:Sync)?|attempt)$/;

const ADDS_TO_ROUTER = /^(?:register|addHook|decorate|get|post|put|patch|delete)$/;

const returnsOf = perNode(({ body }: Closure["node"]): ts.Node[] => {
  if (body === undefined || !ts.isBlock(body)) return body ? [body] : [];
  const returned: ts.Node[] = [];
  walk(body, (node) => {
    if (ts.isReturnStatement(node) && node.expression) returned.push(node.expression);
    return !isCallable(node) && !ts.isExpressionStatement(node) && !ts.isVariableStatement(node);
  });
  return returned;
});

export function argumentsOf(evaluator: Evaluator, call: Invocation, frame: Frame | null): Deferred[] {
  return (call.arguments ?? []).map((argument) => () => evaluator.of(argument, frame));
}

export function frameOf(
  callee: Closure,
  args: readonly Deferred[],
  site: ts.Node,
  caller: Frame | null,
): Frame {
  return { callable: callee.node, args, self: callee.self, site, outer: callee.frame, caller };
}

export function returnValue(
  evaluator: Evaluator,
  callee: Closure,
  args: readonly Deferred[],
  site: ts.Node,
  caller: Frame | null,
): Values {
  for (let frame = caller; frame !== null; frame = frame.caller)
    if (frame.callable === callee.node) return UNKNOWN;
  return evaluator.ofAll(returnsOf(callee.node), frameOf(callee, args, site, caller));
}

export function callValue(evaluator: Evaluator, call: Invocation, frame: Frame | null): Values {
  const args = argumentsOf(evaluator, call, frame);
  const name = calleeName(call);
  if (isModuleLoad(call)) return loaded(evaluator, call);
  const owner = receiverOf(call.expression);
  const owners = owner && name !== "" ? evaluator.of(owner, frame) : null;
  const imitated = owners && methodResult(evaluator, owners, args, call, frame);
  if (imitated) return imitated;
  const callees = owners ? memberOf(owners, name) : evaluator.of(call.expression, frame);
  const values = gathered(callees, (callee) => invoked(evaluator, callee, args, call, frame));
  if (!/^get(?:OrThrow)?$/.test(name) || !/config/i.test(owner?.getText() ?? "")) return values;
  const [keys = [], fallback = []] = args.map((argument) => argument());
  return [...asSetting(values, textsOf(keys)[0] ?? ""), ...ofKind(fallback, "text")];
}

export function isModuleLoad(call: Invocation): boolean {
  const { expression } = call;
  const isLoader =
    expression.kind === Kind.ImportKeyword || (ts.isIdentifier(expression) && expression.text === "require");
  return isLoader && call.arguments?.[0] !== undefined && ts.isStringLiteralLike(call.arguments[0]);
}

function loaded(evaluator: Evaluator, call: Invocation): Values {
  return moduleValue(evaluator, lastName(call.arguments?.[0]), call).flatMap((module) =>
    module.kind === "fields" && calleeName(call) === "require"
      ? requiredValue(evaluator, module.node as ts.SourceFile)
      : [module],
  );
}

function invoked(
  evaluator: Evaluator,
  callee: Value,
  args: readonly Deferred[],
  call: Invocation,
  frame: Frame | null,
): Values {
  if (callee.kind === "closure") {
    const returned = returnValue(evaluator, callee, args, call, frame);
    const isConstructor = ts.isNewExpression(call) && returned.length === 0;
    return isConstructor ? [instanceOf(evaluator, frameOf(callee, args, call, frame))] : returned;
  }
  if (callee.kind === "fields" && ts.isClassLike(callee.node)) {
    const callable = memberNamed(callee.node, "constructor") ?? callee.node;
    const made = { callable, args, self: undefined, site: call, outer: null, caller: frame };
    return [classValue(evaluator, callee.node, made)];
  }
  if (callee.kind !== "foreign") return UNKNOWN;
  const { module, name, parent } = callee;
  const builtIn = module === GLOBAL ? globalResult(parent ? `${parent.name}.${name}` : name, args) : null;
  if (builtIn !== null) return builtIn;
  if (
    READS_ENVIRONMENT.test(name) ||
    (module === "hono/adapter" && name === "env") ||
    (PARSES.test(name) && args.some(isEnvironment))
  )
    return ENVIRONMENT;
  if (/^(?:node:)?path(?:\/posix)?$/.test(module) && /^(?:join|resolve)$/.test(name))
    return args.reduce<Values>((path, part) => joined(joined(path, text("/")), part()), text(""));
  // A schema gives back the object that is written in the call.
  const written = name === "parse" ? call.arguments?.slice(0, 1).filter(ts.isObjectLiteralExpression) : [];
  return [{ kind: "foreign", module, name, parent: callee, call, frame }, ...evaluator.ofAll(written, frame)];
}

/** What a constructor function assigns to `this`. */
function instanceOf(evaluator: Evaluator, frame: Frame): Value {
  const assignments = assignmentsIn(frame.callable);
  const sourcesOf = (key: string): ts.Node[] =>
    (assignments.get(key) ?? [])
      .filter(({ left }) => receiverOf(left)?.kind === Kind.ThisKeyword)
      .map(({ right }) => right);
  return {
    kind: "fields",
    node: frame.callable,
    keys: () => [...assignments.keys()].filter((key) => sourcesOf(key).length > 0),
    get: (key) => evaluator.ofAll(sourcesOf(key), frame),
  };
}

export function isEnvironment(argument: Deferred): boolean {
  return argument().some(({ kind }) => kind === "environment");
}

function globalResult(name: string, args: readonly Deferred[]): Values | null {
  const [first = (): Values => [], second] = args;
  switch (name) {
    case "String":
    case "Object.freeze":
    case "Promise.resolve":
    case "Array.from":
      return first();
    case "Object.assign":
      return args.flatMap((argument) => argument());
    case "URL":
      return second ? joined(joined(second(), text("/")), first()) : first();
    case "Object.keys":
      return list(() => keysOf(first()).map(text));
    case "Object.values":
      return list(() => entriesOf(first(), (_, values) => values));
    case "Object.entries":
      return list(() => entriesOf(first(), (key, values) => list(() => [text(key), values])));
    default:
      return null;
  }
}

function entriesOf(object: Values, entry: (key: string, values: Values) => Values): Values[] {
  return keysOf(object).map((key) => entry(key, valuesAt(object, key)));
}

/** Null unless it is a known method of a function, a list, a text or the environment. */
function methodResult(
  evaluator: Evaluator,
  owners: Values,
  args: readonly Deferred[],
  call: Invocation,
  frame: Frame | null,
): Values | null {
  const name = calleeName(call);
  const [first = (): Values => [], second] = args;
  const has = (kind: Value["kind"]): boolean => owners.some((owner) => owner.kind === kind);
  // A dependency container returns an instance of the class that it is given.
  const isLookup = /^(?:get|resolve)$/.test(name) && args.length === 1 && has("foreign");
  if (isLookup && ofKind(first(), "fields").some(({ node }) => ts.isClassLike(node))) return first();
  if (name === "bind" && has("closure")) return owners;
  // Fastify's methods return the instance, which in a plugin is always a parameter.
  const isFluent = name === "withTypeProvider" || (ADDS_TO_ROUTER.test(name) && args.length > 1);
  if (isFluent && has("parameter")) return owners;
  if (name === "get" && has("environment")) return memberOf(ENVIRONMENT, patternsOf(first())[0] ?? HOLE);
  if (has("list")) {
    if (/^(?:filter|sort|slice|flat)$/.test(name)) return owners;
    if (/^(?:find|findLast|at)$/.test(name)) return anyOf(itemsOf(owners).flat());
    if (name === "concat") return list(() => itemsOf([...owners, ...args.flatMap((more) => more())]));
    if (name !== "map") return null;
    const mapped = (item: Values): Values =>
      ofKind(first(), "closure").flatMap((callback) =>
        returnValue(evaluator, callback, [() => item], call, frame),
      );
    return list(() => evaluator.nested(() => itemsOf(owners).map(mapped), []));
  }
  if (!has("text") && !has("variable")) return null;
  if (name === "toLowerCase") return patternsOf(owners).flatMap((content) => text(content.toLowerCase()));
  if (name === "toUpperCase") return patternsOf(owners).flatMap((content) => text(content.toUpperCase()));
  // A replacement with "" usually trims a slash.
  const isTrim =
    /^(?:trim|toString)$/.test(name) || (name === "replace" && second && patternsOf(second())[0] === "");
  return isTrim ? owners : null;
}
