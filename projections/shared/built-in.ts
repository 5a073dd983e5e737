import * as Schema from "effect/Schema";
import type * as SchemaAST from "effect/SchemaAST";
import { defineEvent, type EventDefinition, type LogName, RESERVED_PREFIX } from "../kernel/event.js";
import { ERASED } from "../kernel/text.js";
import { type Fields, strictJson } from "./schema.js";

type DataOf<Of extends Fields> = Schema.Struct.Type<Of>;

export interface BuiltInOptions<Facts extends Fields, Words extends Fields> {
  readonly facts: Facts;
  /** The erasable fields. Once erased they read as blanks, so anything that a fold or a gate needs must be a fact. */
  readonly words: Words;
  /** Defaults to `work`. */
  readonly log?: LogName;
  /** Defaults to true. A runtime's own state must come back exactly as it was given. */
  readonly redact?: boolean;
  /** Defaults to true in the activity log. A runtime's state must reach its other replicas. */
  readonly isLocal?: boolean;
  /** The event in one line of plain text. */
  describe(data: DataOf<Facts & Words>): string;
  /** The blobs that are erased with the event. */
  blobs?(facts: DataOf<Facts>): readonly string[];
}

/** @internal */
export interface BuiltInDefinition extends EventDefinition {
  describe(data: unknown): string;
  readonly blobs: ((facts: never) => readonly string[]) | undefined;
}

/** One of Cairn's own events. A field that it does not name is refused. A new type begins with `_`. */
export function builtInEvent<const Type extends string, Facts extends Fields, Words extends Fields>(
  type: Type,
  options: BuiltInOptions<Facts, Words>,
): EventDefinition<Type, DataOf<Facts & Words>, DataOf<Facts & Words>> {
  const {
    facts,
    words,
    log = "work",
    redact = true,
    isLocal = log === "activity",
    describe,
    blobs,
  } = options;
  const schema = Schema.Struct<Fields>({ ...facts, ...words });
  const erased = blankFields(Object.entries(words).map(([name, { ast }]) => ({ name, type: ast })));
  const sharesName = !type.startsWith(RESERVED_PREFIX);
  const definition = defineEvent({
    type: sharesName ? type : type.slice(RESERVED_PREFIX.length),
    schema: strictJson(schema),
    facts: Object.keys(facts),
    log,
    redact,
    erased,
  });
  const builtIn: BuiltInDefinition = { ...definition, type, sharesName, isLocal, schema, describe, blobs };
  return builtIn as EventDefinition as EventDefinition<Type, never, never>;
}

function blankFields(
  fields: readonly { readonly name: PropertyKey; readonly type: SchemaAST.AST }[],
): Record<string, unknown> {
  const required = fields.filter(({ type }) => !type.context?.isOptional);
  return Object.fromEntries(required.map(({ name, type }) => [name, blankOf(type)]));
}

function blankOf(ast: SchemaAST.AST): unknown {
  switch (ast._tag) {
    case "String":
      return ERASED;
    case "Number":
      return 0;
    case "Boolean":
      return false;
    case "Literal":
      return ast.literal;
    case "Arrays":
      return ast.elements.map(blankOf);
    case "Objects":
      return blankFields(ast.propertySignatures);
    case "Union":
      return ast.types.some(({ _tag }) => _tag === "Null") ? null : blankOf(ast.types[0] as SchemaAST.AST);
    default:
      return null;
  }
}
