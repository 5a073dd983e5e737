import { type Facts, plain } from "../facts.js";
import { lineCounter } from "./lines.js";

/** A schema's models, under their tables' names, and the variables that it reads. */
export function readPrisma(facts: Facts, file: string, text: string): void {
  const schema = text.replace(/("[^"\n]*")|\/\/.*/g, "$1");
  const modelLine = lineCounter(schema);
  for (const { 1: name = "", 2: body = "", index } of schema.matchAll(
    /^[ \t]*model\s+(\w+)\s*\{((?:"[^"\n]*"|[^"}])*)/gm,
  )) {
    const table = /@@map\(\s*(?:name:\s*)?"([^"]+)"/.exec(body)?.[1] ?? name;
    const fields = new Map(
      [...body.matchAll(/^[ \t]*(\w+)[ \t]+(\w+)/gm)].map(([, field = "", type = ""]) => [field, type]),
    );
    facts.models.push({ by: "prisma", name, table, fields, file, line: modelLine(index) });
  }
  const variableLine = lineCounter(schema);
  for (const { 1: name, index } of schema.matchAll(/\benv\(\s*"(\w+)"/g))
    facts.found.push(plain(`env:${name}`, { file, line: variableLine(index) }));
}
