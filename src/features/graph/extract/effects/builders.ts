// Knex, Kysely and Supabase name a table in a call, and say what to do with it elsewhere in the chain.
import type { Evaluator } from "../symbols/evaluator.js";
import { declarationOf } from "../symbols/scopes.js";
import { patternsOf, textsOf } from "../symbols/texts.js";
import { fromPackage, GLOBAL, keysOf, ofKind, valuesAt } from "../symbols/values.js";
import { bare, calleeName, dottedName, lastName, laterCalls, receiverOf, ts } from "../syntax.js";

export const WRITES =
  /^(?:insert|update|upsert|delete|del|create|alter|truncate|increment|decrement|into|merge|batchInsert)/;
const NAMES_TABLE = /^(?:from|into|table|batchInsert|(?:\w+J|j)oin|(?:create|alter)Table(?:IfNotExists)?)$/;
const KYSELY = /^(?:selectFrom|insertInto|updateTable|deleteFrom)$/;

/** Whether the table's name is a parameter, whose default may be only a placeholder. */
export function isNamedByCaller({ arguments: [first] }: ts.CallExpression): boolean {
  const declaration = first && ts.isIdentifier(first) && /table/i.test(first.text) && declarationOf(first);
  return Boolean(declaration && ts.findAncestor(declaration, ts.isParameter));
}

export function tablesOfBuilder(
  evaluator: Evaluator,
  call: ts.CallExpression,
): { to: string; writes: boolean }[] {
  const name = calleeName(call);
  const isQuery = KYSELY.test(name) || isKnexItself(evaluator, call.expression);
  if (!isQuery && !NAMES_TABLE.test(name)) return [];
  const earlier = dottedName(call).split(".");
  const later = laterCalls(call);
  const next = later[0] ? calleeName(later[0]) : "";
  const isSupabase =
    name === "from" &&
    !earlier.includes("storage") &&
    (/^(?:select|insert|update|upsert|delete)$/.test(next) ||
      fromPackage(evaluator.of(call.expression), /supabase/).some(
        ({ parent }) => parent?.name !== "storage",
      ));
  const isBuilder =
    NAMES_TABLE.test(name) &&
    (name !== "join" || call.arguments.length > 1) &&
    (earlier.some((link) => KYSELY.test(link)) || isKnex(evaluator, call.expression));
  if (!isQuery && !isSupabase && !isBuilder) return [];
  const given = evaluator.of(call.arguments[0]);
  // Knex takes `{ alias: "table" }`, but also its own settings.
  const aliased = keysOf(given).length === 1 ? valuesAt(given, ...keysOf(given)) : [];
  const writes =
    !/join$/i.test(name) && [...earlier, ...later.map(calleeName)].some((link) => WRITES.test(link));
  const selections = isSupabase ? later.filter((link) => calleeName(link) === "select") : [];
  const embedded = selections
    .flatMap((select) => patternsOf(evaluator.of(select.arguments[0])))
    .flatMap((selection) => [...selection.matchAll(/(?<![\w.!])(\w+)(?:!\w+)*\s*\((?!\))/g)]);
  return [
    ...textsOf([...given, ...aliased])
      .flatMap((table) => /^(?:\w+\.)?([\w-]+)(?: +as +\w+)?$/i.exec(table)?.[1] ?? [])
      .map((table) => ({ to: `database:${table}`, writes })),
    ...embedded
      .filter(([, table = ""]) => !table.endsWith("_id"))
      .map(([, table]) => ({ to: `database:${table}`, writes: false })),
  ];
}

function isKnex(evaluator: Evaluator, chain: ts.Node): boolean {
  const inner = bare(chain);
  const earlier = ts.isCallExpression(inner) ? inner.expression : receiverOf(inner);
  return (
    isKnexItself(evaluator, inner) ||
    evaluator.isFrom(inner, /^(?:knex|kysely)$/) ||
    (earlier !== undefined && isKnex(evaluator, earlier))
  );
}

/** Whether calling this names a table, as in `knex("users")` and `(trx ?? db)("users")`. */
function isKnexItself(evaluator: Evaluator, callee: ts.Node): boolean {
  const inner = bare(callee);
  if (ts.isBinaryExpression(inner))
    return isKnexItself(evaluator, inner.left) || isKnexItself(evaluator, inner.right);
  const made = ofKind(evaluator.of(inner), "foreign").filter(({ module }) => module !== GLOBAL);
  const isInstance = made.some(
    (value) =>
      value.module === "knex" &&
      /^(?:default|[kK]nex|Transaction|transaction)$/.test(value.name) &&
      (value.call !== null || /^[KT]/.test(value.name)),
  );
  return (
    isInstance || (/^(?:knex|trx)$/.test(lastName(inner)) && !made.some(({ module }) => module === "knex"))
  );
}
