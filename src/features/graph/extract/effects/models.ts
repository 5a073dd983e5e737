// Database tables, where code declares them: Drizzle's, TypeORM's, and those that a helper is told to work on.
import type { Detector } from "../analysis.js";
import { plain } from "../facts.js";
import { resultOf } from "../symbols/calls.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { textsOf } from "../symbols/texts.js";
import { callsOf, fieldOf, fromPackage, ofKind, type Values } from "../symbols/values.js";
import { bare, calleeName, decoratorsOf, lastName, placeOf, ts } from "../syntax.js";
import { isNamedByCaller, tablesOfBuilder } from "./builders.js";

/** The names of the Drizzle tables among these values. */
export function drizzleTables(evaluator: Evaluator, values: Values): string[] {
  return fromPackage(values, /^drizzle-orm/).flatMap((value) => {
    const steps = callsOf(value);
    const [first, second] = steps.map(
      ({ call, frame }) =>
        () =>
          evaluator.of(call.arguments?.[0], frame),
    );
    const name = steps[0]?.name ?? "";
    if (first === undefined || value.call === null) return [];
    if (/^[a-z]+Table$|^(?:table|withRLS)$/.test(name)) return textsOf(first());
    if (name === "alias") return drizzleTables(evaluator, first());
    if (second === undefined) return [];
    if (/Schema$/.test(name)) return steps[1]?.name === "table" ? textsOf(second()) : [];
    const creators = /TableCreator$/.test(name) ? ofKind(first(), "closure") : [];
    return textsOf(creators.flatMap((creator) => resultOf(evaluator, creator, [second], creator.node, null)));
  });
}

export const detectModels: Detector = ({ evaluator, facts }, node) => {
  const declare = (name: string, tables: readonly string[]): void => {
    for (const table of tables) facts.models.push({ by: "variable", name, table, ...placeOf(node) });
  };
  if (ts.isVariableDeclaration(node) && node.initializer) {
    const made = bare(node.initializer);
    if (ts.isCallExpression(made) && calleeName(made) !== "alias")
      declare(lastName(node.name), drizzleTables(evaluator, evaluator.of(node)));
  }
  if (ts.isCallExpression(node) && isNamedByCaller(node))
    evaluator.explore(
      () => tablesOfBuilder(evaluator, node),
      (tables, caller) => {
        for (const { to } of tables) facts.found.push(plain(to, placeOf(caller ?? node)));
      },
    );
  if (!ts.isClassDeclaration(node)) return;
  for (const entity of decoratorsOf(node).filter((call) => calleeName(call) === "Entity")) {
    const name = lastName(node.name);
    const given = evaluator.of(entity.arguments[0]);
    const [table = name.replace(/(?<=[a-z\d])[A-Z]/g, "_$&").toLowerCase()] = textsOf([
      ...given,
      ...fieldOf(given, "name", "tableName"),
    ]);
    declare(name, [table]);
  }
};
