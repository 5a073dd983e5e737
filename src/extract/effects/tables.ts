// Database tables: where schemas declare them, and where Prisma, Drizzle, Knex, Kysely, Supabase and SQL use them.
import type { Detector } from "../analysis.js";
import type { Guess, Relations } from "../facts.js";
import { tablesInSql } from "../languages/sql.js";
import { resultOf } from "../symbols/calls.js";
import type { Evaluator } from "../symbols/evaluator.js";
import {
  callsOf,
  fieldOf,
  fromPackage,
  GLOBAL,
  keysOf,
  ofKind,
  patternsOf,
  textsOf,
  type Values,
} from "../symbols/values.js";
import {
  bare,
  calleeName,
  decoratorsOf,
  dottedName,
  lastName,
  laterCalls,
  ownerOf,
  placeOf,
  ts,
} from "../syntax.js";

export interface Access {
  readonly to: string | Guess;
  readonly writes: boolean;
}

const PRISMA_ONLY =
  /^(?:find(?:Many|First|Unique)(?:OrThrow)?|(?:create|update|delete)Many(?:AndReturn)?|upsert|groupBy|aggregate)$/;
const WRITES =
  /^(?:insert|update|upsert|delete|del|create|alter|truncate|increment|decrement|into|merge|batchInsert)/;
const NAMES_TABLE = /^(?:from|into|table|batchInsert|(?:\w+J|j)oin|(?:create|alter)Table(?:IfNotExists)?)$/;
const KYSELY = /^(?:selectFrom|insertInto|updateTable|deleteFrom)$/;
const RUNS_SQL = /^\$?(?:sql|raw\w*|unsafe|query\w*|exec\w*|prepare|run|all|get)$/i;
const MOST_NESTED = 6;

/** The names of the Drizzle tables among these values. */
function drizzleTables(evaluator: Evaluator, values: Values): string[] {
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
  if (
    ts.isVariableDeclaration(node) &&
    node.initializer &&
    ts.isCallExpression(bare(node.initializer)) &&
    lastName((bare(node.initializer) as ts.CallExpression).expression) !== "alias"
  )
    declare(lastName(node.name), drizzleTables(evaluator, evaluator.of(node)));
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

export function accessesAt(evaluator: Evaluator, node: ts.Node): Access[] {
  if (ts.isTaggedTemplateExpression(node)) return inSql(evaluator, node.tag, node.template);
  if (
    !ts.isCallExpression(node) ||
    (node.arguments.length === 0 && !/^(?:find|count|delete)/.test(calleeName(node)))
  )
    return [];
  const name = calleeName(node);
  const [first] = node.arguments;
  const declared = /^(?:from|insert|update|delete|\w+Join)$/.test(name)
    ? drizzleTables(evaluator, evaluator.of(first))
    : [];
  if (declared.length > 0)
    return declared.map((table) => ({ to: `database:${table}`, writes: WRITES.test(name) }));
  return [
    ...byModel(evaluator, node),
    ...byBuilder(evaluator, node),
    ...inSql(evaluator, node.expression, first),
  ];
}

function inSql(evaluator: Evaluator, runner: ts.Node, statement: ts.Node | undefined): Access[] {
  if (!RUNS_SQL.test(lastName(runner))) return [];
  const given = evaluator.of(statement);
  return patternsOf([...given, ...fieldOf(given, "text", "sql")])
    .flatMap(tablesInSql)
    .map(({ name, writes }) => ({ to: { by: "sql", name }, writes }));
}

/** `prisma.user.findMany()`, and Drizzle's `db.query.users.findMany()`. */
function byModel(evaluator: Evaluator, call: ts.CallExpression): Access[] {
  const operation = calleeName(call);
  if (!PRISMA_ONLY.test(operation) && !/^(?:create|update|delete|count)$/.test(operation)) return [];
  const model = ownerOf(call.expression);
  const client = ownerOf(model);
  const name = lastName(model);
  if (lastName(client) === "query") return [{ to: { by: "variable", name }, writes: false }];
  const isPrisma =
    (client !== undefined &&
      (PRISMA_ONLY.test(operation) || /prisma|\b(?:db|tx|trx)$/i.test(dottedName(client)))) ||
    fromPackage(evaluator.of(model), /prisma/i).length > 0;
  if (!isPrisma) return [];
  return [
    {
      to: { by: "prisma", name, relations: keysUnder(evaluator.of(call.arguments[0]), 0) },
      writes: WRITES.test(operation),
    },
  ];
}

function keysUnder(values: Values, depth: number): Relations {
  const keys = depth < MOST_NESTED ? keysOf(values) : [];
  return new Map(keys.map((key) => [key, keysUnder(fieldOf(values, key), depth + 1)]));
}

/** Knex, Kysely and Supabase name a table in a call, and say what to do with it elsewhere in the chain. */
function byBuilder(evaluator: Evaluator, call: ts.CallExpression): Access[] {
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
  const aliased = keysOf(given).length === 1 ? fieldOf(given, ...keysOf(given)) : [];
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
  const earlier = ts.isCallExpression(inner) ? inner.expression : ownerOf(inner);
  return (
    isKnexItself(evaluator, inner) ||
    fromPackage(evaluator.of(inner), /^(?:knex|kysely)$/).length > 0 ||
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
