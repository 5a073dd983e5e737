// A tool as a client lists it, made from the operations' declarations.

import * as Schema from "effect/Schema";
import type { JsonRecord } from "../../projections/kernel/json.js";
import { mcpHints, type Tool, type ToolAction } from "./surface.js";

interface ObjectSchema {
  readonly properties?: Readonly<Record<string, JsonRecord>>;
  readonly required?: readonly string[];
}

export interface Definition {
  readonly description: string;
  readonly schema: ObjectSchema & { readonly type: "object" };
  readonly isReadOnly: boolean;
}

/** Operations check their input themselves, so patterns and bounds would only cost tokens. */
const KEYWORDS = ["type", "enum", "items", "properties", "required", "description"];

export function definitionOf({ actions }: Tool): Definition {
  const schemas = actions.map(schemaOf);
  const isReadOnly = actions.every(({ operation }) => operation.isReadOnly);
  const [only] = actions.length === 1 ? actions : [];
  if (only)
    return { description: only.operation.description, schema: { type: "object", ...schemas[0] }, isReadOnly };

  // Several model providers refuse a top-level union, so all fields are merged and the description lists each action's.
  const lines = actions.map(({ name, fields, operation }, index) => {
    const marked = fields.map((field) => (schemas[index]?.required?.includes(field) ? field : `${field}?`));
    return `${name}(${marked.join(", ")}): ${operation.description}`;
  });
  const properties: Record<string, JsonRecord> = {
    action: { type: "string", enum: actions.map(({ name }) => name) },
  };
  for (const [field, schema] of schemas.flatMap((found) => Object.entries(found.properties ?? {}))) {
    const { description, ...bare } = schema;
    properties[field] = field in properties && properties[field]?.description !== description ? bare : schema;
  }
  return {
    description: lines.join("\n"),
    schema: { type: "object", properties, required: ["action"] },
    isReadOnly,
  };
}

function schemaOf({ operation, fields }: ToolAction): ObjectSchema {
  const { properties = {}, required = [] } = Schema.toJsonSchemaDocument(operation.input)
    .schema as ObjectSchema;
  const { descriptions = {} } = mcpHints(operation);
  const needed = required.filter((field) => fields.includes(field));
  return {
    properties: Object.fromEntries(
      fields.map((field) => [
        field,
        field in descriptions
          ? { type: "string", description: descriptions[field] }
          : simplified(properties[field] ?? {}),
      ]),
    ),
    ...(needed.length > 0 && { required: needed }),
  };
}

/** Reduces a union to its first member. An optional field is a union with null. */
function simplified({ anyOf, allOf = [], ...own }: JsonRecord): JsonRecord {
  const first = Array.isArray(anyOf) ? simplified(anyOf[0]) : {};
  const merged: JsonRecord = Object.assign(first, ...(allOf as JsonRecord[]).map(simplified), own);
  const kept = KEYWORDS.filter((keyword) => merged[keyword] !== undefined);
  return Object.fromEntries(
    kept.map((key) => [key, key === "items" ? simplified(merged.items as JsonRecord) : merged[key]]),
  );
}
