// The tables that SQL names. It reads keywords, and is no parser.
import type { Facts } from "../facts.js";
import { lineCounter } from "./lines.js";

const NAME = '((?:["`]?\\w+["`]?\\.)?["`]?[A-Za-z_]\\w*["`]?)';
const STATEMENT =
  /^\s*(?:select\s[\s\S]*\bfrom\s|insert\s+(?:\w+\s+){0,2}into\s|update\s+\S+\s+set\s|delete\s+from\s|with\s+(?:recursive\s+)?\w+\s+as\s*\(|create\s+table\s)/i;
const USE = new RegExp(
  `\\b(delete\\s+from|from|join|into|(?<!do\\s+|for\\s+|key\\s+)update|table(?:\\s+if\\s+not\\s+exists)?)\\s+${NAME}(?![\\w\\0.])(\\s*\\()?`,
  "gi",
);
const DECLARATION = new RegExp(
  `\\b(create|drop|alter)\\s+table\\s+(?:if\\s+(?:not\\s+)?exists\\s+)?${NAME}(?:\\s+rename\\s+to\\s+${NAME})?`,
  "gi",
);
const NOT_A_TABLE =
  /^(?:pg_|sqlite_|(?:information_schema|pg_catalog|system|sys)\.)|^(?:select|lateral|set|only|dual|if|the|where)$/i;

function withoutComments(sql: string): string {
  return sql.replace(/--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'/g, (skipped) => skipped.replace(/[^\n]/g, " "));
}

function unquoted(name: string): string {
  return name.replace(/["`]/g, "");
}

function withoutSchema(name: string): string {
  return unquoted(name).replace(/^.*\./, "");
}

/** Empty unless the text is a statement. */
export function tablesInSql(statement: string): { readonly name: string; readonly writes: boolean }[] {
  const sql = withoutComments(statement);
  if (!STATEMENT.test(sql)) return [];
  const plain = sql.replace(/\b(?:extract|substring|trim)\s*\([^()]*|distinct\s+from\b/gi, "");
  const own = new Set([...plain.matchAll(/\b(\w+)"?\s+as\s*\(/gi)].map(([, name]) => name));
  return [...plain.matchAll(USE)].flatMap(([, keyword = "", name = "", bracket]) => {
    const writes = !/^(?:from|join)$/i.test(keyword);
    const isTable =
      !own.has(unquoted(name)) && !NOT_A_TABLE.test(unquoted(name)) && (writes || bracket === undefined);
    return isTable ? [{ name: withoutSchema(name), writes }] : [];
  });
}

/** The tables that a schema or a migration creates, renames and drops, in order. */
export function readSql(facts: Facts, file: string, text: string): void {
  if (/(?:^|[\W_])(?:down|rollback|undo)[\W_]/i.test(file)) return;
  const sql = withoutComments(text.split(/^--.*\bdown\s*$/im)[0] as string);
  const lineAt = lineCounter(sql);
  for (const { 1: verb = "", 2: name = "", 3: renamed, index } of sql.matchAll(DECLARATION)) {
    const add = (by: "sql" | "drop", qualified: string): void => {
      const table = withoutSchema(qualified);
      facts.models.push({ by, name: table, table, file, line: lineAt(index) });
    };
    if (/create/i.test(verb)) add("sql", name);
    else if (/drop/i.test(verb) || renamed !== undefined) add("drop", name);
    if (renamed !== undefined) add("sql", renamed);
  }
}
