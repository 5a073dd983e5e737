import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CairnError, messageOf } from "./errors.js";
import { describeIssues, type Validation, type Validator } from "./schema.js";

/** `work` holds what a team may share; `activity` is high in volume, and never syncs through git. */
export type LogName = "work" | "activity";

export const LOG_NAMES: readonly LogName[] = ["work", "activity"];

/** An event as readers and projections see it. */
export interface RecordedEvent<Type extends string = string, Data = unknown> {
  /** A ULID. Ids sort in the order of the log, and hold the time of recording. */
  readonly id: string;
  readonly type: Type;
  /** The version that it was stored with. `data` has been upcast to the current one. */
  readonly v: number;
  /** When it happened, as an ISO 8601 time. */
  readonly at: string;
  readonly actor: string;
  readonly session?: string;
  readonly key?: string;
  /** The event was erased. `data` holds its facts, and placeholders for its erasable fields. */
  readonly erased?: true;
  /** `data` is as stored: erased with no placeholders, or another program's event under one of Cairn's names. */
  readonly undecoded?: true;
  readonly data: Data;
}

/** An event that is yet to be appended. */
export interface NewEvent<Type extends string = string, Input = unknown> {
  readonly type: Type;
  readonly data: Input;
  readonly actor?: string | undefined;
  readonly session?: string | undefined;
  readonly at?: string | Date | undefined;
  /** An idempotency key: appending it again returns the stored event. */
  readonly key?: string | undefined;
}

/** A new event with the definition that it is to be checked against. */
export interface Draft {
  readonly definition: EventDefinition;
  readonly event: NewEvent;
  /** If its key belongs to an event with other data, that event is returned instead of an error. */
  readonly yieldsToFirst?: boolean;
  /** Its key is a repeat only within its session. Cairn's own keys hold across sessions. */
  readonly isKeyOfSession?: boolean;
}

/** Turns data of one version into the next. Annotate its parameter with the old shape. */
export type Upcaster<Next = unknown> = (data: never) => Next;

export interface EventOptions<Type extends string, Input, Data> {
  readonly type: Type;
  /** Runs on append and on every read, so it must give the same answer each time. */
  readonly schema: StandardSchemaV1<Input, Data>;
  /** Defaults to 1. */
  readonly version?: number;
  /** One for each earlier version, oldest first. */
  readonly upcasters?: readonly [...Upcaster[], Upcaster<NoInfer<Input>>];
  /** Defaults to `work`. */
  readonly log?: LogName;
  /** The fields that are stored as permanent facts. All others are erasable. */
  readonly facts?: readonly (keyof NoInfer<Input> & string)[];
  /** Fields to index, so that `read({ where })` finds the events with one value without reading the rest. */
  readonly index?: readonly (keyof NoInfer<Data> & string)[];
  /** Whether to remove secrets and home paths from the erasable fields. Defaults to false. */
  readonly redact?: boolean;
  /** Placeholders for erased fields. Projections skip an erased event that still does not fit the schema. */
  readonly erased?: Partial<NoInfer<Input>>;
}

export interface EventDefinition<Type extends string = string, Input = unknown, Data = unknown> {
  readonly type: Type;
  readonly version: number;
  readonly upcasters: readonly Upcaster[];
  readonly log: LogName;
  readonly facts: readonly string[];
  readonly index: readonly string[];
  readonly redact: boolean;
  readonly erased: object;
  readonly validate: Validator<Data>;
  /** @internal */
  readonly schema: unknown;
  /** @internal Its name is not reserved, so a stored event that does not fit it belongs to another program. */
  readonly sharesName?: boolean;
  /** @internal It stays in this machine's folder, even if the ledger is in a database. */
  readonly isLocal?: boolean;
  /** Carries the input type. It has no value. */
  readonly input?: Input;
}

export type EventOf<Definition> =
  Definition extends EventDefinition<infer Type, unknown, infer Data> ? RecordedEvent<Type, Data> : never;

export type NewEventOf<Definition> =
  Definition extends EventDefinition<infer Type, infer Input> ? NewEvent<Type, Input> : never;

/** New built-in event types begin with this. A user's type cannot, so the two never collide. */
export const RESERVED_PREFIX = "_";

const EVENT_TYPE = /^[A-Za-z][\w.:/-]{0,99}$/;

/** Declares a type of event. Its name and stored shape are a contract with every ledger that holds one. */
export function defineEvent<const Type extends string, Input extends object, Data>(
  options: EventOptions<Type, Input, Data>,
): EventDefinition<Type, Input, Data> {
  const {
    type,
    version = 1,
    upcasters = [],
    log = "work",
    facts = [],
    index = [],
    redact = false,
    erased = {},
  } = options;
  const refuse = (problem: string, hint: string): never => {
    throw new CairnError("INVALID_DEFINITION", `Event "${type}" ${problem}.`, hint);
  };
  if (typeof type !== "string" || !EVENT_TYPE.test(type)) {
    refuse(
      "has an unusable type",
      'Begin with a letter, and use up to 100 letters, digits and "._:/-", as in "deploy.finished".',
    );
  }
  if (upcasters.length !== version - 1) {
    refuse(
      `has version ${version} and ${upcasters.length} upcasters`,
      "Count versions from 1, and give one upcaster for each earlier version, oldest first.",
    );
  }
  if (!LOG_NAMES.includes(log)) refuse(`names the log "${log}"`, 'Use "work" or "activity".');
  const standard =
    (options.schema as Partial<StandardSchemaV1<Input, Data>> | undefined)?.["~standard"] ??
    refuse(
      "has no schema",
      "Give it any Standard Schema. In cairnlog/core, pass an Effect schema through Schema.toStandardSchemaV1.",
    );
  const validate: Validator<Data> = (value) => standard.validate(value);
  return { type, version, upcasters, log, facts, index, redact, erased, validate, schema: options.schema };
}

export function draft<Input>(
  definition: EventDefinition<string, Input>,
  data: NoInfer<Input>,
  envelope?: Omit<NewEvent, "type" | "data">,
): Draft {
  return { definition, event: { type: definition.type, data, ...envelope } };
}

/** Brings a stored event up to its definition's version. Null if it was erased and no longer fits, or is another program's. */
export function decodeEvent(
  definition: EventDefinition,
  stored: RecordedEvent,
): RecordedEvent | Promise<RecordedEvent | null> | null {
  if (stored.erased === undefined && !definition.sharesName) return decodeWhole(definition, stored);
  try {
    const filled = stored.erased && { ...stored, data: { ...definition.erased, ...(stored.data as object) } };
    const decoded = decodeWhole(definition, filled ?? stored);
    return decoded instanceof Promise ? decoded.catch(() => null) : decoded;
  } catch {
    return null;
  }
}

/** Asynchronous only if the schema is. */
function decodeWhole(
  definition: EventDefinition,
  stored: RecordedEvent,
): RecordedEvent | Promise<RecordedEvent> {
  const data = stored.v === definition.version ? stored.data : upcast(definition, stored);
  const result = definition.validate(data);
  return result instanceof Promise ? result.then((late) => withData(stored, late)) : withData(stored, result);
}

function upcast({ version, upcasters }: EventDefinition, stored: RecordedEvent): unknown {
  if (stored.v > version) {
    const problem = `has version ${stored.v}, and this program knows ${version}`;
    throw unreadable(stored, problem, "Upgrade the program that reads it.");
  }
  try {
    return upcasters.slice(stored.v - 1).reduce((data, next) => next(data as never), stored.data);
  } catch (cause) {
    throw unreadable(stored, `could not be upcast: ${messageOf(cause)}`, "Fix the upcaster.");
  }
}

function withData(stored: RecordedEvent, result: Validation<unknown>): RecordedEvent {
  if (result.issues === undefined) {
    return result.value === stored.data ? stored : { ...stored, data: result.value };
  }
  throw unreadable(
    stored,
    `does not fit its schema: ${describeIssues(result.issues)}`,
    "If the schema has changed, raise the event's version and add an upcaster.",
  );
}

export function unreadable(stored: RecordedEvent, problem: string, hint: string): CairnError {
  return new CairnError("EVENT_UNREADABLE", `Event ${stored.id} (${stored.type}) ${problem}.`, hint);
}
