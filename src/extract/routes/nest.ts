// NestJS: controllers, and the settings of the application that lay out their URLs.
import type { Trait } from "../../../projections/graph/model.js";
import type { Analysis, Detector } from "../analysis.js";
import { behaviourOfHandlers } from "../effects/behaviour.js";
import { traitsOfName } from "../effects/traits.js";
import { resultOf } from "../symbols/calls.js";
import { fieldOf, itemsOf, keysOf, ofKind, textsOf, type Values } from "../symbols/values.js";
import { calleeName, decoratorsOf, findAll, lastName, placeOf, ts } from "../syntax.js";
import { METHOD } from "./routers.js";

export const detectNest: Detector = (analysis, node) => {
  if (ts.isClassDeclaration(node)) controller(analysis, node);
  else if (ts.isCallExpression(node)) setting(analysis, node);
  else if (ts.isPropertyAssignment(node) && /^APP_(?:GUARD|PIPE)$/.test(lastName(node.initializer)))
    guard(analysis, node.parent, lastName(node.initializer) === "APP_PIPE" ? "validates" : "authorizes");
};

function routerOf({ modules, path }: Analysis): string {
  // One package may hold several applications.
  return `nest in ${/^(?:.*\/)?apps\/[^/]+/.exec(path)?.[0] ?? modules.packageOf(path)};`;
}

function guard(analysis: Analysis, node: ts.Node, trait: Trait): void {
  analysis.facts.guards.push({
    ...placeOf(node),
    links: [],
    traits: [trait],
    router: routerOf(analysis),
    path: "",
  });
}

function controller(analysis: Analysis, node: ts.ClassDeclaration): void {
  const { evaluator, facts } = analysis;
  const shared = decoratorsOf(node);
  const marker = shared.find((call) => calleeName(call) === "Controller");
  if (marker === undefined) return;
  const pathsIn = (given: Values): string[] => {
    const paths = textsOf([...given, ...fieldOf(given, "path")]);
    return paths.length > 0 ? paths : [""];
  };
  const options = evaluator.of(marker.arguments[0]);
  for (const member of node.members.filter(ts.isMethodDeclaration)) {
    const own = decoratorsOf(member);
    const given = own.find((call) => calleeName(call) === "Version");
    const versioned = given ? evaluator.of(given.arguments[0]) : fieldOf(options, "version");
    const versions =
      versioned.length === 0 ? [undefined] : textsOf(versioned).length === 0 ? [null] : textsOf(versioned);
    const takesInput = member.parameters
      .flatMap(decoratorsOf)
      .some((call) => /^(?:Body|Query|Param)$/.test(calleeName(call)));
    const known: Trait[] = [...own, ...shared]
      .filter((call) => !calleeName(call).startsWith("Api"))
      .flatMap((call) => traitsOfName([call.expression, ...call.arguments].map(lastName).join(".")));
    for (const decorator of own) {
      const method = calleeName(decorator).toLowerCase().replace("sse", "get");
      if (!METHOD.test(method)) continue;
      const behaviour = behaviourOfHandlers(
        evaluator,
        placeOf(decorator),
        [member],
        takesInput ? [...known, "takes_input"] : known,
      );
      for (const prefix of pathsIn(options))
        for (const path of pathsIn(evaluator.of(decorator.arguments[0])))
          for (const version of versions)
            facts.routes.push({
              ...behaviour,
              router: routerOf(analysis),
              method: method.toUpperCase(),
              path: `/${prefix}/${path}`,
              version,
            });
    }
  }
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
      const [key] = findAll(first ?? call, ts.isStringLiteralLike);
      const prefix = textsOf(evaluator.of(first))[0] ?? { setting: key?.text ?? "" };
      const excluded = fieldOf(evaluator.of(second), "exclude");
      const unprefixed = textsOf([...excluded, ...fieldOf(itemsOf(excluded).flat(), "path")]);
      facts.layouts.push({ router: routerOf(analysis), prefix, unprefixed });
      break;
    }
    case "enableVersioning": {
      const options = evaluator.of(first);
      if (ofKind(fieldOf(options, "type"), "foreign").some(({ name }) => name !== "URI")) break;
      const prefixes = fieldOf(options, "prefix");
      const versionPrefix = prefixes.length === 0 ? "v" : (textsOf(prefixes)[0] ?? "");
      facts.layouts.push({
        router: routerOf(analysis),
        versionPrefix,
        defaultVersion: textsOf(fieldOf(options, "defaultVersion"))[0],
      });
      break;
    }
    case "registerAs": {
      const values = ofKind(evaluator.of(second), "closure").flatMap((factory) =>
        resultOf(evaluator, factory, [], call, null),
      );
      for (const key of keysOf(values))
        for (const value of textsOf(fieldOf(values, key)).slice(0, 1))
          facts.settings.push([`${lastName(first)}.${key}`, value]);
    }
  }
}
