// Database tables: where Prisma, Drizzle, Knex, Kysely, Supabase and SQL use them.

import type { Guess, Relations } from "../facts.js";
import { tablesInSql } from "../languages/sql.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { patternsOf } from "../symbols/texts.js";
import { fieldOf, fromPackage, keysOf, type Values } from "../symbols/values.js";
import { calleeName, dottedName, lastName, ownerOf, ts } from "../syntax.js";
import { isNamedByCaller, tablesOfBuilder, WRITES } from "./builders.js";
import { drizzleTables } from "./models.js";

export interface Access {
  readonly to: string | Guess;
  readonly writes: boolean;
}

const PRISMA_ONLY =
  /^(?:find(?:Many|First|Unique)(?:OrThrow)?|(?:create|update|delete)Many(?:AndReturn)?|upsert|groupBy|aggregate)$/;
const RUNS_SQL = /^\$?(?:sql|raw\w*|unsafe|query\w*|exec\w*|prepare|run|all|get)$/i;
const MAX_NESTED = 6;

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
    ...(isNamedByCaller(node) ? [] : tablesOfBuilder(evaluator, node)),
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
  const keys = depth < MAX_NESTED ? keysOf(values) : [];
  return new Map(keys.map((key) => [key, keysUnder(fieldOf(values, key), depth + 1)]));
}
