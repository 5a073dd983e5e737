// NestJS, routing-controllers and tsoa: controllers, and the settings of the application that lay out their URLs.
import type { Trait } from "../../../../../projections/graph/model.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import { traitsOfName } from "../effects/traits.js";
import { addSetting } from "../effects/variables.js";
import type { Analysis, Detector } from "../facts.js";
import { returnValue } from "../symbols/calls.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { baseOf, memberNamed } from "../symbols/objects.js";
import { siteId } from "../symbols/sites.js";
import { templatesOf, textsOf } from "../symbols/texts.js";
import { itemsOf, keysOf, ofKind, type Values, valuesAt } from "../symbols/values.js";
import { calleeName, decoratorsOf, lastName, placeOf, ts } from "../syntax.js";
import { METHOD } from "./routers.js";
import { urlPaths } from "./settings.js";

const MAX_NESTED = 5;

export const detectNest: Detector = (analysis, node) => {
  if (ts.isClassDeclaration(node)) controller(analysis, node);
  else if (ts.isCallExpression(node)) setting(analysis, node);
  else if (ts.isPropertyAssignment(node) && /^APP_(?:GUARD|PIPE)$/.test(lastName(node.initializer)))
    guard(analysis, node.parent, lastName(node.initializer) === "APP_PIPE" ? "validates" : "authorizes");
};

export function routerOf({ modules, path }: Analysis): string {
  // One package may hold several applications.
  return `nest in ${/^(?:.*\/)?apps\/[^/]+/.exec(path)?.[0] ?? modules.packageOf(path)};`;
}

function guard(analysis: Analysis, node: ts.Node, trait: Trait): void {
  const router = routerOf(analysis);
  analysis.facts.guards.push({ ...placeOf(node), links: [], traits: [trait], router, path: "" });
}

function controller(analysis: Analysis, node: ts.ClassDeclaration): void {
  const { evaluator, facts } = analysis;
  const shared = decoratorsOf(node);
  const marker = shared.find((call) => /^(?:(?:Json)?Controller|Route)$/.test(calleeName(call)));
  if (marker === undefined) return;
  const pathsIn = (given: Values): string[] => {
    const paths = urlPaths([...given, ...valuesAt(given, "path")]);
    return paths.length > 0 ? paths : [""];
  };
  const options = evaluator.of(marker.arguments[0]);
  for (const member of methodsOf(evaluator, node)) {
    const own = decoratorsOf(member);
    const given = own.find((call) => calleeName(call) === "Version");
    const versioned = given ? evaluator.of(given.arguments[0]) : valuesAt(options, "version");
    const versions =
      versioned.length === 0 ? [undefined] : textsOf(versioned).length === 0 ? [null] : textsOf(versioned);
    const takesInput = member.parameters
      .flatMap(decoratorsOf)
      .some((call) => /^(?:Body|Query|Param)$/.test(calleeName(call)));
    const known: Trait[] = [...own, ...shared]
      .filter((call) => !calleeName(call).startsWith("Api"))
      .flatMap((call) => traitsOfName([call.expression, ...call.arguments].map(lastName).join(".")));
    if (takesInput) known.push("takes_input");
    for (const decorator of own) {
      const method = calleeName(decorator).toLowerCase().replace("sse", "get");
      if (!METHOD.test(method)) continue;
      const behaviour = behaviourOfHandlers(evaluator, placeOf(decorator), [member], known);
      for (const prefix of pathsIn(options))
        for (const path of pathsIn(evaluator.of(decorator.arguments[0])))
          for (const version of versions)
            facts.routes.push({
              ...behaviour,
              router: routerOf(analysis),
              method: method.toUpperCase(),
              path: `/${prefix}/${path}`,
              version,
              controller: siteId(node),
            });
    }
  }
}

/** A controller also serves the routes that it inherits and does not override. */
function methodsOf(evaluator: Evaluator, node: ts.ClassLikeDeclaration, depth = 0): ts.MethodDeclaration[] {
  const inherited = ofKind(depth < MAX_NESTED ? evaluator.of(baseOf(node)) : [], "fields")
    .flatMap((base) => (ts.isClassLike(base.node) ? methodsOf(evaluator, base.node, depth + 1) : []))
    .filter(({ name }) => memberNamed(node, lastName(name)) === undefined);
  return [...node.members.filter(ts.isMethodDeclaration), ...inherited];
}

function setting(analysis: Analysis, call: ts.CallExpression): void {
  const { evaluator, facts } = analysis;
  const [first, second] = call.arguments;
  switch (calleeName(call)) {
    case "useGlobalPipes":
      guard(analysis, call, "validates");
      break;
    case "useGlobalGuards":
      guard(analysis, call, "authorizes");
      break;
    case "setGlobalPrefix": {
      const [prefix = ""] = templatesOf(evaluator.of(first));
      const excluded = valuesAt(evaluator.of(second), "exclude");
      const unprefixed = textsOf([...excluded, ...valuesAt(itemsOf(excluded).flat(), "path")]);
      facts.layouts.push({ router: routerOf(analysis), prefix, unprefixed });
      break;
    }
    case "createExpressServer":
    case "useExpressServer": {
      const [prefix = ""] = templatesOf(valuesAt(evaluator.of(second ?? first), "routePrefix"));
      facts.layouts.push({ router: routerOf(analysis), prefix });
      break;
    }
    case "enableVersioning": {
      const options = evaluator.of(first);
      if (ofKind(valuesAt(options, "type"), "foreign").some(({ name }) => name !== "URI")) break;
      const prefixes = valuesAt(options, "prefix");
      const versionPrefix = prefixes.length === 0 ? "v" : (templatesOf(prefixes)[0] ?? "");
      const [defaultVersion] = urlPaths(valuesAt(options, "defaultVersion"));
      facts.layouts.push({ router: routerOf(analysis), versionPrefix, defaultVersion });
      break;
    }
    case "registerAs":
      configure(analysis, `${evaluator.texts(first)[0]}.`, madeBy(evaluator, evaluator.of(second), call));
      break;
    case "forRoot":
      configure(analysis, "", madeBy(evaluator, itemsOf(valuesAt(evaluator.of(first), "load")).flat(), call));
      break;
    case "register":
    case "forRoutes":
      if (evaluator.isFrom(call.expression, /^(?:@nestjs\/core|nest-router)$/))
        addSections(analysis, "", evaluator.of(first));
  }
}

function madeBy(evaluator: Evaluator, factories: Values, site: ts.Node): Values {
  return ofKind(factories, "closure").flatMap((factory) => returnValue(evaluator, factory, [], site, null));
}

/** Records what `ConfigService` returns for each dotted key. */
function configure(analysis: Analysis, namespace: string, values: Values): void {
  for (const key of namespace.split(".").length > MAX_NESTED ? [] : keysOf(values)) {
    addSetting(analysis, namespace + key, valuesAt(values, key));
    configure(analysis, `${namespace}${key}.`, valuesAt(values, key));
  }
}

/** `RouterModule` puts a path before the controllers of a module. A child may be a bare module. */
function addSections(analysis: Analysis, above: string, routes: Values, depth = 0): void {
  const { evaluator, facts } = analysis;
  for (const route of depth < MAX_NESTED ? itemsOf(routes) : []) {
    const prefix = `${above}/${textsOf(valuesAt(route, "path"))[0] ?? ""}`;
    const controllers = ofKind([...route, ...valuesAt(route, "module")], "fields")
      .flatMap(({ node }) => decoratorsOf(node))
      .flatMap((marker) => itemsOf(valuesAt(evaluator.of(marker.arguments[0]), "controllers")).flat());
    for (const { node } of ofKind(controllers, "fields")) facts.sections.push([siteId(node), prefix]);
    addSections(analysis, prefix, valuesAt(route, "children"), depth + 1);
  }
}
