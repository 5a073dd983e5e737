// The event catalogue: each definition's fields, and the comment above it.
import { readdirSync, readFileSync } from "node:fs";
import type * as Schema from "effect/Schema";
import * as SchemaAST from "effect/SchemaAST";
import { BUILT_IN_EVENTS } from "../../projections/catalog.js";
import type { EventDefinition } from "../../projections/kernel/event.js";

interface Declared {
  readonly feature: string;
  readonly comment: string;
}

const DECLARATION = /\/\*\* ([^\n]*) \*\/\nexport const \w+ =\s+\w+Event\(\s*"([\w.]+)"/g;

const INTRODUCTION = `These are Cairn's own events. \`cairn log --type TYPE\` prints them, and a projection of your own
[can fold them](sdk.md#cairns-own-events). Each also has an \`id\`, a time \`at\`, an \`actor\` and perhaps a \`session\`.

An event's \`data\` is its **facts**, which never change, and its erasable fields or **words**, which [can be erased](audit.md#erasure).
Erased text reads as \`[erased]\`, a list as empty, a number as 0, and a field that may be null as null. Words are
[redacted](evidence.md#redaction) unless the entry says that they are exact. A field with no type here is a string.`;

export function eventsPage(): string[] {
  const declared = declarations();
  const entries = BUILT_IN_EVENTS.map((definition) => {
    const found = declared.get(definition.type);
    if (found === undefined)
      throw new Error(`Write a /** comment */ of one line above the event ${definition.type}.`);
    return { definition, ...found };
  });
  const features = [...new Set(entries.map(({ feature }) => feature))];
  return [
    "# Events",
    features.map((feature) => `[${feature}](#${feature})`).join(", "),
    INTRODUCTION,
    ...features.flatMap((feature) => [
      `## ${feature}`,
      ...entries
        .filter((entry) => entry.feature === feature)
        .flatMap(({ definition, comment }) => blocksOf(definition, comment)),
    ]),
  ];
}

function declarations(): Map<string, Declared> {
  const files = readdirSync("projections", { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".ts"),
  );
  return new Map(
    files.flatMap((file) =>
      [...readFileSync(`projections/${file}`, "utf8").matchAll(DECLARATION)].map(([, comment, type]) => [
        type as string,
        { feature: file.split(/[\\/]/)[0] as string, comment: comment as string },
      ]),
    ),
  );
}

function blocksOf({ type, log, facts, redact, schema }: EventDefinition, comment: string): string[] {
  const fields = ((schema as Schema.Top).ast as SchemaAST.Objects).propertySignatures;
  const listed = (label: string, areFacts: boolean): string[] => {
    const chosen = fields.filter(({ name }) => facts.includes(String(name)) === areFacts);
    return chosen.length === 0
      ? []
      : [`- ${label}: ${chosen.map((field) => `\`${fieldText(field)}\``).join(", ")}`];
  };
  const lines = [...listed("Facts", true), ...listed(redact ? "Words" : "Exact words", false)];
  return [`### ${type}`, `${comment} In the ${log} log.`, lines.join("\n")];
}

function fieldText({ name, type }: SchemaAST.PropertySignature): string {
  const text = typeText(type);
  return `${String(name)}${SchemaAST.isOptional(type) ? "?" : ""}${text === "string" ? "" : `: ${text}`}`;
}

function typeText(ast: SchemaAST.AST): string {
  switch (ast._tag) {
    case "Literal":
      return JSON.stringify(ast.literal);
    case "Union":
      return ast.types
        .filter(({ _tag }) => _tag !== "Undefined")
        .map(typeText)
        .join(" | ");
    case "Objects":
      return `{ ${[...ast.propertySignatures.map(fieldText), ...ast.indexSignatures.map(({ type }) => `[name]: ${typeText(type)}`)].join(", ")} }`;
    case "Arrays": {
      const [item] = ast.rest;
      if (item === undefined) return `[${ast.elements.map(typeText).join(", ")}]`;
      return item._tag === "Union" ? `(${typeText(item)})[]` : `${typeText(item)}[]`;
    }
    default:
      return ast._tag.toLowerCase();
  }
}
