import * as Schema from "effect/Schema";
import { defineEvent, type EventDefinition } from "./event.js";
import { type Fields, strict } from "./schema.js";

type DataOf<Of extends Fields> = Schema.Struct.Type<Of>;

/** One of Cairn's own events. Its words are redacted, and a field that it does not name is refused. */
export function builtInEvent<const Type extends string, Facts extends Fields, Words extends Fields>(
  type: Type,
  fields: { readonly facts: Facts; readonly words: Words },
): EventDefinition<Type, DataOf<Facts & Words>, DataOf<Facts & Words>> {
  const schema = strict(Schema.Struct<Fields>({ ...fields.facts, ...fields.words }));
  const definition = defineEvent({ type, schema, facts: Object.keys(fields.facts), redact: true });
  return definition as EventDefinition<Type, never, never>;
}
