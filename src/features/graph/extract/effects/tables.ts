// Database tables: where code declares them, and where Prisma, Drizzle, Mongoose, query builders and SQL use them.

import { type Detector, type Guess, plain, type Relations } from "../facts.js";
import { tablesInSql } from "../languages/sql.js";
import { returnValue } from "../symbols/calls.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { memberNamed } from "../symbols/objects.js";
import { patternsOf, textsOf } from "../symbols/texts.js";
import { callsOf, fromPackage, keysOf, ofKind, type Values, valuesAt } from "../symbols/values.js";
import {
  bare,
  calleeName,
  decoratorsOf,
  dottedName,
  Kind,
  lastName,
  placeOf,
  receiverOf,
  ts,
} from "../syntax.js";
import { isNamedByCaller, tablesOfBuilder, WRITES } from "./builders.js";

export interface Access {
  readonly to: string | Guess;
  readonly writes: boolean;
}

const PRISMA_ONLY =
  /^(?:find(?:Many|First|Unique)(?:OrThrow)?|(?:create|update|delete)Many(?:AndReturn)?|upsert|groupBy|aggregate)$/;
const RUNS_SQL = /^\$?(?:sql|raw\w*|unsafe|query\w*|exec\w*|prepare|run|all|get)$/i;
const USES_REPOSITORY =
  /^(?:(?:find|count|exist)\w*|save|insert|upsert|update|(?:in|de)crement|delete|remove|soft(?:Delete|Remove))$/;
const READS_DOCUMENTS = /^(?:find(?:One|ById)?|countDocuments|exists|aggregate|distinct)$/;
const WRITES_DOCUMENTS =
  /^(?:save|create|remove|bulkWrite|(?:insert|update|replace|delete)(?:One|Many)|find(?:One|ById)And\w+)$/;
const MAX_NESTED = 6;

export function accessesAt(evaluator: Evaluator, node: ts.Node): Access[] {
  if (ts.isTaggedTemplateExpression(node)) return inSql(evaluator, node.tag, node.template);
  if (!ts.isCallExpression(node)) return [];
  const name = calleeName(node);
  const [first] = node.arguments;
  if (first === undefined && !/^(?:find|count|delete|save|remove)/.test(name)) return [];
  const declared = /^(?:from|insert|update|delete|\w+Join)$/.test(name)
    ? drizzleTables(evaluator, evaluator.of(first))
    : [];
  if (declared.length > 0)
    return declared.map((table) => ({ to: `database:${table}`, writes: WRITES.test(name) }));
  return [
    ...byModel(evaluator, node),
    ...byRepository(node),
    ...byMongoose(evaluator, node),
    ...(isNamedByCaller(node) ? [] : tablesOfBuilder(evaluator, node)),
    ...inSql(evaluator, node.expression, first),
  ];
}

function inSql(evaluator: Evaluator, runner: ts.Node, statement: ts.Node | undefined): Access[] {
  if (!RUNS_SQL.test(lastName(runner))) return [];
  const given = evaluator.of(statement);
  return patternsOf([...given, ...valuesAt(given, "text", "sql")])
    .flatMap(tablesInSql)
    .map(({ name, writes }) => ({ to: { by: "sql", name }, writes }));
}

/** `prisma.user.findMany()`, and Drizzle's `db.query.users.findMany()`. */
function byModel(evaluator: Evaluator, call: ts.CallExpression): Access[] {
  const operation = calleeName(call);
  if (!PRISMA_ONLY.test(operation) && !/^(?:create|update|delete|count)$/.test(operation)) return [];
  const model = receiverOf(call.expression);
  const client = receiverOf(model);
  const name = lastName(model);
  if (lastName(client) === "query") return [{ to: { by: "variable", name }, writes: false }];
  const isPrisma =
    (client !== undefined &&
      (PRISMA_ONLY.test(operation) || /prisma|\b(?:db|tx|trx)$/i.test(dottedName(client)))) ||
    evaluator.isFrom(model, /prisma/i);
  if (!isPrisma) return [];
  const relations = keysUnder(evaluator.of(call.arguments[0]), 0);
  return [{ to: { by: "prisma", name, relations }, writes: WRITES.test(operation) }];
}

/** `this.users.save(user)`, where the class declares `users` as TypeORM's `Repository<User>`. */
function byRepository(call: ts.CallExpression): Access[] {
  const [operation, holder] = [calleeName(call), receiverOf(call.expression)];
  if (!USES_REPOSITORY.test(operation) || receiverOf(holder)?.kind !== Kind.ThisKeyword) return [];
  const owner = ts.findAncestor(call, ts.isClassLike);
  const { type } = ((owner && memberNamed(owner, lastName(holder))) ?? {}) as Partial<ts.PropertyDeclaration>;
  const name = /^\w*Repository<(\w+)>$/.exec(type?.getText() ?? "")?.[1];
  return name === undefined
    ? []
    : [{ to: { by: "variable", name }, writes: !/^(?:find|count|exist)/.test(operation) }];
}

/** `Post.find()`, and `post.save()` on a document that the model gave. */
function byMongoose(evaluator: Evaluator, call: ts.CallExpression): Access[] {
  const writes = WRITES_DOCUMENTS.test(calleeName(call));
  if (!writes && !READS_DOCUMENTS.test(calleeName(call))) return [];
  return fromPackage(evaluator.of(receiverOf(call.expression)), /^mongoose$/)
    .flatMap((value) => callsOf(value).find(({ name }) => name === "model") ?? [])
    .flatMap((model) => textsOf(evaluator.firstArgument(model)))
    .map((name) => ({ to: `database:${name}`, writes }));
}

function keysUnder(values: Values, depth: number): Relations {
  const keys = depth < MAX_NESTED ? keysOf(values) : [];
  return new Map(keys.map((key) => [key, keysUnder(valuesAt(values, key), depth + 1)]));
}

/** The names of the Drizzle tables among these values. */
function drizzleTables(evaluator: Evaluator, values: Values): string[] {
  return fromPackage(values, /^drizzle-orm/).flatMap((value) => {
    const steps = callsOf(value);
    const [first, second] = steps.map((step) => () => evaluator.firstArgument(step));
    const name = steps[0]?.name ?? "";
    if (first === undefined || value.call === null) return [];
    if (/^[a-z]+Table$|^(?:table|withRLS)$/.test(name)) return textsOf(first());
    if (name === "alias") return drizzleTables(evaluator, first());
    if (second === undefined) return [];
    if (/Schema$/.test(name)) return steps[1]?.name === "table" ? textsOf(second()) : [];
    const creators = /TableCreator$/.test(name) ? ofKind(first(), "closure") : [];
    return textsOf(
      creators.flatMap((creator) => returnValue(evaluator, creator, [second], creator.node, null)),
    );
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
    const [table] = textsOf([...given, ...valuesAt(given, "name", "tableName")]);
    declare(name, [table ?? name.replace(/(?<=[a-z\d])[A-Z]/g, "_$&").toLowerCase()]);
  }
};
