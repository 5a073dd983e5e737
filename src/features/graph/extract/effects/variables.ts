// Environment variables: where each is read, and the schemas that list them.

import { distinct } from "../../../../../projections/kernel/lists.js";
import { type Analysis, type Detector, plain } from "../facts.js";
import { argumentsOf, isEnvironment } from "../symbols/calls.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { hasKey, memberNamed } from "../symbols/objects.js";
import { templatesOf } from "../symbols/texts.js";
import {
  callsOf,
  ENVIRONMENT,
  fromPackage,
  memberOf,
  ofKind,
  type Values,
  valuesAt,
} from "../symbols/values.js";
import {
  calleeName,
  dottedName,
  isCallTo,
  Kind,
  lastName,
  perNode,
  placeOf,
  receiverOf,
  ts,
} from "../syntax.js";

const CONVENTIONAL = /^[A-Z][A-Z\d_]+$/;
const SECRET =
  /SECRET|TOKEN(?!S)|PASSW|_PASS$|_PWD$|CREDENTIAL|PRIVATE|(?:^|_)(?:API)?KEY$|_PAT$|WEBHOOK_URL$/i;
/** A bundler sets these on `import.meta.env`. */
const BUILD_FLAG = /^(?:DEV|PROD|SSR|MODE|BASE_URL)$/;

const MAY_READ = new Set([
  Kind.PropertyAccessExpression,
  Kind.ElementAccessExpression,
  Kind.BindingElement,
  Kind.CallExpression,
]);
const MAX_EXTENDED = 4;

export function isSecretVariable(name: string): boolean {
  return SECRET.test(name) && !/PUBLI(?:C|SHABLE)/.test(name);
}

/** The environment variables that this node itself reads. */
export function variablesReadAt(evaluator: Evaluator, node: ts.Node): string[] {
  const [holder, key] = partsOf(node);
  if (holder === undefined || key === undefined || isOnlyWritten(node)) return [];
  const holders = evaluator.of(holder);
  const isReal = holders.some(({ kind }) => kind === "environment");
  if (!isReal && !isHandedEnvironment(node, holder, holders)) return [];
  const keys =
    ts.isMemberName(key) && !ts.isElementAccessExpression(node) && !ts.isCallExpression(node)
      ? [key.text]
      : evaluator.texts(key);
  return keys
    .filter((name) =>
      isReal ? memberOf(ENVIRONMENT, name)[0]?.kind === "variable" : CONVENTIONAL.test(name),
    )
    .filter((name) => !(BUILD_FLAG.test(name) && ts.isMetaProperty(receiverOf(holder) ?? holder)));
}

function isOnlyWritten(node: ts.Node): boolean {
  const { parent } = node;
  const isTarget = ts.isBinaryExpression(parent) && parent.left === node;
  return isTarget ? parent.operatorToken.kind === Kind.EqualsToken : ts.isDeleteExpression(parent);
}

function partsOf(node: ts.Node): readonly (ts.Node | undefined)[] {
  if (!MAY_READ.has(node.kind)) return [];
  if (ts.isPropertyAccessExpression(node)) return [node.expression, node.name];
  if (ts.isElementAccessExpression(node)) return [node.expression, node.argumentExpression];
  if (ts.isBindingElement(node) && !node.dotDotDotToken)
    return [node.parent.parent, node.propertyName ?? node.name];
  return isCallTo(node, /^get(?:OrThrow)?$/) ? [receiverOf(node.expression), node.arguments[0]] : [];
}

/** An environment passed in by a framework, such as a worker's `env` or NestJS's `ConfigService`. */
function isHandedEnvironment(node: ts.Node, holder: ts.Node, holders: Values): boolean {
  if (ts.isCallExpression(node))
    return fromPackage(holders, /^(?:@nestjs\/config|env-var|@adonisjs\/core\/env)$/).length > 0;
  // A worker's `env` also holds bindings, which have methods.
  const isBinding =
    ts.isPropertyAccessExpression(node.parent) ||
    /(?:^|_)(?:DB|KV|BUCKET|QUEUE|AI|OBJECT|ASSETS)$/.test(lastName(node));
  return lastName(holder) === "env" && !isBinding && ofKind(holders, "fields").length === 0;
}

export const detectVariables: Detector = (analysis, node) => {
  const { evaluator, facts } = analysis;
  const found = (names: readonly string[], place: ts.Node): void => {
    for (const name of names) facts.found.push(plain(`env:${name}`, placeOf(place)));
  };
  const [holder, key] = partsOf(node);
  const isComputed =
    holder &&
    key &&
    !ts.isPropertyAccessExpression(node) &&
    !ts.isBindingElement(node) &&
    !ts.isLiteralExpression(key);
  // A helper that is given the name, or the environment, is read once for each of its callers.
  const dependsOnCaller = isComputed
    ? /env|config/i.test(dottedName(holder))
    : CONVENTIONAL.test(lastName(key)) && ofKind(evaluator.of(holder), "parameter").length > 0;
  if (dependsOnCaller)
    evaluator.explore(
      () => variablesReadAt(evaluator, node),
      (names, caller) => found(names, isComputed ? (caller ?? node) : node),
    );
  else if (holder !== undefined) found(variablesReadAt(evaluator, node), node);
  for (const shape of ofKind(listingSchemas(analysis, node), "fields")) {
    for (const name of distinct(shape.keys()).filter((other) => CONVENTIONAL.test(other))) {
      found([name], (ts.isObjectLiteralExpression(shape.node) && memberNamed(shape.node, name)) || node);
      addSetting(analysis, name, defaultsIn(evaluator, shape.get(name)));
    }
  }
  if (!ts.isCallExpression(node)) return;
  if (calleeName(node) === "env" && evaluator.isFrom(node.expression, /prisma/))
    found(evaluator.texts(node.arguments[0]), node);
  // The builder of fluent-json-schema names one variable in each call.
  if (calleeName(node) === "prop" && importsEnvSchema(analysis.file)) {
    const [name] = node.arguments;
    const names = evaluator.texts(name).filter((text) => CONVENTIONAL.test(text));
    found(names, name ?? node);
  }
};

export function addSetting({ facts, modules, path }: Analysis, key: string, values: Values): void {
  const [value] = templatesOf(values);
  if (value !== undefined)
    facts.settings.push({ folder: modules.packageOf(path), key, value, isSample: false });
}

/** As in `string().default("/api")`, `str({ default: "/api" })` and JSON Schema. */
function defaultsIn(evaluator: Evaluator, schemas: Values): Values {
  const given = ofKind(schemas, "foreign")
    .flatMap(callsOf)
    .flatMap((step) => {
      const argument = evaluator.firstArgument(step);
      return step.name === "default" ? argument : valuesAt(argument, "default");
    });
  return [...given, ...valuesAt(schemas, "default")];
}

/** The objects whose keys are the variables that this call checks. */
function listingSchemas({ evaluator, file }: Analysis, call: ts.Node): Values {
  // Fastify's autoloader hands a plugin these options, so there is no call to look for.
  if (ts.isObjectLiteralExpression(call) && hasKey(call, "schema") && importsEnvSchema(file)) {
    const schemas = valuesAt(evaluator.of(call), "schema");
    return [...valuesAt(schemas, "properties"), ...shapesOf(evaluator, schemas)];
  }
  if (!ts.isCallExpression(call)) return [];
  const name = calleeName(call);
  if (!/env|parse|validate|forRoot|attempt/i.test(name)) return [];
  const args = argumentsOf(evaluator, call, null);
  const all = args.flatMap((argument) => argument());
  if (name === "createEnv") return valuesAt(all, "server", "client", "shared");
  if (name === "envsafe") return all;
  if (name === "forRoot") return shapesOf(evaluator, valuesAt(all, "validationSchema"));
  const spreadsEnvironment = (member: ts.Node): boolean =>
    ts.isSpreadAssignment(member) && isEnvironment(() => evaluator.of(member.expression));
  const isOfEnvironment =
    args.some(isEnvironment) ||
    call.arguments
      .filter(ts.isObjectLiteralExpression)
      .some(({ properties }) => properties.some(spreadsEnvironment));
  if (!isOfEnvironment || ofKind(evaluator.of(call.expression), "foreign").length === 0) return [];
  return shapesOf(evaluator, [...evaluator.of(receiverOf(call.expression)), ...all]);
}

const importsEnvSchema = perNode(({ text }: ts.SourceFile) =>
  /["'](?:@fastify\/env|fastify-env|env-schema)["']/.test(text),
);

/** The objects that a schema was built from, as in `z.object(shape).extend(more)`. */
function shapesOf(evaluator: Evaluator, schemas: Values, depth = 0): Values {
  const steps = ofKind(depth < MAX_EXTENDED ? schemas : [], "foreign").flatMap(callsOf);
  const given = steps.flatMap(({ call, frame }) => evaluator.ofAll(call.arguments, frame));
  return [...ofKind(schemas, "fields"), ...(given.length > 0 ? shapesOf(evaluator, given, depth + 1) : [])];
}
