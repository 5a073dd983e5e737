// What a framework hands to code by name.
import { calleeName, decoratorsOf, lastName, ts } from "../syntax.js";
import type { Evaluator } from "./evaluator.js";
import type { Values } from "./values.js";

const SERVER = /^(?:fastify|app|server|instance)$/;

/** What a Fastify server is decorated with under this key. */
export function decoratedValue(evaluator: Evaluator, owner: ts.Node | undefined, key: string): Values {
  return SERVER.test(lastName(owner)) ? providedValue(evaluator, key) : [];
}

/** The classes that NestJS may give a constructor, for the parameter's token or else its type. */
export function injectedValue(evaluator: Evaluator, parameter: ts.ParameterDeclaration): Values {
  const { parent, type } = parameter;
  if (!ts.isConstructorDeclaration(parent)) return [];
  const token = decoratorsOf(parameter).find((call) => calleeName(call) === "Inject")?.arguments[0];
  return providedValue(
    evaluator,
    lastName(token ?? (type && ts.isTypeReferenceNode(type) ? type.typeName : undefined)),
  );
}

/** Only the project's own code is followed. A library's client is known by its name. */
function providedValue(evaluator: Evaluator, name: string): Values {
  return evaluator.project
    .providersOf(name)
    .flatMap((node) => evaluator.once(node, () => evaluator.of(node)))
    .filter(({ kind }) => kind === "closure" || kind === "fields");
}
