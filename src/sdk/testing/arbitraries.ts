import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import * as Schema from "effect/Schema";
import fc from "fast-check";
import { encodeTime } from "ulid";
import { CairnError } from "../../../projections/kernel/errors.js";
import type {
  EventDefinition,
  EventOf,
  NewEventOf,
  RecordedEvent,
} from "../../../projections/kernel/event.js";
import { arbitraryJson, type JsonSchema } from "./json-arbitrary.js";

export interface HistoryOptions {
  /** By type: the data of events whose schema cannot describe itself as JSON Schema, as Valibot's cannot. */
  readonly data?: Readonly<Record<string, fc.Arbitrary<unknown>>>;
  /** Defaults to 30. */
  readonly maxLength?: number;
}

const START_MS = Date.UTC(2027, 0, 1);
const TRIES = 200;

/** Events that the definition accepts, ready to append. The data is made from its schema, unless it is given. */
export function arbitraryEvent<Definition extends EventDefinition>(
  definition: Definition,
  data: fc.Arbitrary<unknown> = arbitraryJson(jsonSchemaOf(definition)),
): fc.Arbitrary<NewEventOf<Definition>> {
  const fits = (value: unknown): boolean => validated(definition, value) !== undefined;
  // A filter that nothing passes would never return.
  if (!fc.sample(data, { numRuns: TRIES, seed: 0 }).some(fits))
    throw needsData(definition, "None of the data made for it fits");
  return data.filter(fits).map((value) => ({ type: definition.type, data: value }) as NewEventOf<Definition>);
}

/** Any run of these events, as a projection would be given it. */
export function arbitraryHistory<Definition extends EventDefinition>(
  definitions: readonly Definition[],
  { data = {}, maxLength = 30 }: HistoryOptions = {},
): fc.Arbitrary<EventOf<Definition>[]> {
  const anyEvent = definitions.map((definition) =>
    arbitraryEvent<EventDefinition>(definition, data[definition.type]).map((event) => ({
      type: definition.type,
      v: definition.version,
      data: validated(definition, event.data),
    })),
  );
  const authored = fc.tuple(fc.oneof(...anyEvent), fc.constantFrom("a", "b"));
  return fc.array(authored, { maxLength, size: "max" }).map((events) =>
    events.map(([event, actor], index): RecordedEvent => {
      const timeMs = START_MS + index * 1000;
      return { id: encodeTime(timeMs).padEnd(26, "0"), at: new Date(timeMs).toISOString(), actor, ...event };
    }),
  ) as fc.Arbitrary<EventOf<Definition>[]>;
}

function validated(definition: EventDefinition, data: unknown): unknown {
  const result = definition.validate(data);
  if (!(result instanceof Promise)) return result.issues === undefined ? result.value : undefined;
  const problem = `The schema of "${definition.type}" is asynchronous, and arbitraries are not.`;
  throw new CairnError("INVALID_DEFINITION", problem, "Test with a definition whose schema is synchronous.");
}

function jsonSchemaOf(definition: EventDefinition): JsonSchema {
  const { schema } = definition;
  if (Schema.isSchema(schema)) {
    const document = Schema.toJsonSchemaDocument(schema);
    return { ...document.schema, $defs: document.definitions } as JsonSchema;
  }
  const converter = (schema as Partial<StandardJSONSchemaV1>)["~standard"]?.jsonSchema;
  if (converter === undefined)
    throw needsData(definition, "Its schema cannot describe itself as JSON Schema");
  return converter.input({ target: "draft-2020-12" });
}

function needsData({ type }: EventDefinition, problem: string): CairnError {
  const hint = `Give an arbitrary for it, as in { data: { "${type}": fc.record({ … }) } }.`;
  return new CairnError(
    "INVALID_DEFINITION",
    `Events of type "${type}" cannot be made up. ${problem}.`,
    hint,
  );
}
