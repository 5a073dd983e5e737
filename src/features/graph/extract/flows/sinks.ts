// The library calls that run their argument or open it as a file, and those that pass input on.
import { SINKS, type Sink } from "../../../../../projections/graph/model.js";
import type { Evaluator } from "../symbols/evaluator.js";
import { patternsOf } from "../symbols/texts.js";
import { type Frame, fromPackage, GLOBAL, keysOf, ofKind, type Values, valuesAt } from "../symbols/values.js";
import { bare, calleeName, dottedName, type Invocation, lastName, receiverOf, ts } from "../syntax.js";
import { madeOf, type Taint, worstOf } from "./taint.js";

type Taints = readonly (Taint | null)[];

const FILES = /^(?:(?:node:)?fs(?:\/promises)?|fs-extra|graceful-fs)$/;
const OPENS_ONE =
  /^(?:(?:read|write|append|output)(?:File|Json|JSON)|create(?:Read|Write)Stream|open|readdir|mkdir|rm|rmdir|remove|unlink|truncate|chmod)(?:Sync)?$/;
const OPENS_TWO = /^(?:rename|copyFile|cp|copy|move|link|symlink)(?:Sync)?$/;
const PROCESSES = /^(?:(?:node:)?child_process|shelljs|execa|cross-spawn)$/;
const SHELL = /(?:^|\/)(?:sh|bash|zsh|cmd|powershell|pwsh)(?:\.exe)?$/;
const RAW_SQL = /^\$(?:query|execute)RawUnsafe$|^(?:\w*[wW]here|having|orderBy|groupBy|join)Raw$/;
const RUNS_SQL = /^(?:query|execute|exec|prepare|run|all|get|each|raw|unsafe|literal)$/;
const DATABASE =
  /(?:^|\.)(?:db|database|pool|conn|connection|sequelize|knex|sql|prisma|trx|tx|manager|dataSource)$/i;
const SQL_PACKAGE = /^(?:pg|postgres|mysql2?|mssql|sqlite3?|better-sqlite3|node:sqlite|knex)(?:\/|$)/;
const STATEMENT = /^\s*(?:select|insert|update|delete|drop|alter|create|with)\s/i;
const CLAUSE = /^(?:where|andWhere|orWhere|having)$/;
const ORDER = /^(?:orderBy|addOrderBy|groupBy|addGroupBy)$/;

const KEEPS_TEXT =
  /^(?:String|URL|URLSearchParams|decodeURI(?:Component)?|JSON\.stringify|Object\.(?:keys|values|entries|assign|fromEntries)|(?:Array|Buffer)\.from|Promise\.resolve)$/;
const BUILDS_TEXT = /^(?:join|resolve|normalize|concat|replace|replaceAll)$/;
const GIVES_NO_TEXT =
  /^(?:includes|has|test|some|every|startsWith|endsWith|indexOf|lastIndexOf|findIndex|toFixed|getTime|toISOString)$/;

/** The sink that a call is, with the input that it is given there. */
export function sinkAt(
  evaluator: Evaluator,
  call: Invocation,
  frame: Frame | null,
  args: Taints,
): readonly [Sink, Taint | null] | null {
  const callees = ofKind(evaluator.of(call.expression, frame), "foreign").flatMap((callee) =>
    callee.name === "promisify" ? ofKind(evaluator.firstArgument(callee), "foreign") : [callee],
  );
  const given = (index: number): Values => evaluator.of(call.arguments?.[index], frame);
  const [first = null, second = null] = args.map((one) => (one?.shape === "value" ? one : null));
  for (const { module, name, parent } of callees) {
    if (FILES.test(module) && OPENS_ONE.test(name)) return ["path", first];
    if (FILES.test(module) && OPENS_TWO.test(name)) return ["path", worstOf([first, second])];
    if (module === GLOBAL && parent === null && /^(?:eval|Function)$/.test(name))
      return ["eval", worstOf(args)];
    if (/^(?:node:)?vm$/.test(module) && /^(?:runIn|Script|compile)/.test(name)) return ["eval", first];
    if (PROCESSES.test(module) && /^(?:exec|spawn|fork)/.test(name) && !parent?.call) {
      const isShell =
        patternsOf(given(0)).some((program) => SHELL.test(program)) ||
        /\bshell: *(?:true|["'])/.test(call.arguments?.[2]?.getText() ?? "");
      return ["shell", isShell ? worstOf([first, second]) : first];
    }
  }
  if (/^(?:res|response|reply)\.(?:\w+\.)?(?:sendFile|download)$/.test(dottedName(call)))
    return keysOf([...given(1), ...given(2)]).includes("root") ? null : ["path", first];
  if (!runsSql(evaluator, call, given(0))) return null;
  const { shape, members } = args[0] ?? {};
  return ["sql", shape === "record" ? (members?.get("text") ?? members?.get("sql") ?? null) : first];
}

function runsSql(evaluator: Evaluator, call: Invocation, statement: Values): boolean {
  const [name, owner] = [calleeName(call), receiverOf(call.expression)];
  const written = bare(call.arguments?.[0] ?? call);
  if (RAW_SQL.test(name)) return true;
  // Other builders quote a column's name.
  if (ORDER.test(name))
    return dottedName(call).includes("createQueryBuilder") || evaluator.isFrom(owner, /^typeorm$/);
  if (CLAUSE.test(name)) return ts.isTemplateExpression(written) || ts.isBinaryExpression(written);
  if (!RUNS_SQL.test(name)) return false;
  if (patternsOf([...statement, ...valuesAt(statement, "text", "sql")]).some((text) => STATEMENT.test(text)))
    return true;
  // These also bind a prepared statement's values, or read a key from a store.
  if (
    /^(?:run|all|get|each)$/.test(name) ||
    owner === undefined ||
    /^(?:stmt|statement)/i.test(lastName(owner))
  )
    return false;
  const clients = fromPackage(evaluator.of(owner), SQL_PACKAGE).filter((one) => one.name !== "prepare");
  return clients.length > 0 || DATABASE.test(lastName(owner));
}

/** What a library call returns. The result of an unknown one, such as a query, is not input. */
export function resultOf(call: Invocation, owner: Taint | null, args: Taints): Taint | null {
  const name = calleeName(call);
  if (GIVES_NO_TEXT.test(name)) return null;
  if (name === "basename" || name === "encodeURIComponent") return madeOf(args, ["path"]);
  if (/^(?:safeP|p)arse(?:Async)?$/.test(name)) return args[0]?.shape === "request" ? args[0] : madeOf(args);
  // Replacing all that is outside a set of characters leaves only those characters.
  if (/^replace/.test(name) && /^\/\[\^[^\]]*\]\+?\/\w*g/.test(call.arguments?.[0]?.getText() ?? ""))
    return madeOf([owner], SINKS);
  const usesArguments = BUILDS_TEXT.test(name) || KEEPS_TEXT.test(dottedName(call));
  return madeOf([owner, ...(usesArguments ? args : [])]);
}
