import { CairnError, messageOf } from "./errors.js";
import {
  decodeEvent,
  type EventDefinition,
  type EventOf,
  type LogName,
  type RecordedEvent,
} from "./event.js";

export interface ProjectionOptions<Definition extends EventDefinition, State> {
  readonly name: string;
  /** Turns snapshots on. Raise it whenever the fold, or anything that it calls, changes. */
  readonly version?: number;
  /** The only events that are parsed for this projection. They must share one log. */
  readonly events: readonly Definition[];
  /** Plain data that `structuredClone` can copy. */
  readonly initial: State;
  readonly evolve: (state: NoInfer<State>, event: EventOf<Definition>) => NoInfer<State>;
}

export interface KeyedProjectionOptions<Definition extends EventDefinition, Entity>
  extends Omit<ProjectionOptions<Definition, Entity>, "evolve"> {
  /** The entity, or entities, that an event belongs to. */
  readonly key: (event: EventOf<Definition>) => string | readonly string[];
  /** Receives `initial` for a new entity. Returning null removes the entity. */
  readonly evolve: (entity: NoInfer<Entity>, event: EventOf<Definition>) => NoInfer<Entity> | null;
}

/** What the engine runs. A single value is a table with one row. */
export interface Projection<State = unknown, Kind extends "single" | "keyed" = "single" | "keyed"> {
  readonly kind: Kind;
  readonly name: string;
  readonly version: number | undefined;
  readonly log: LogName;
  readonly events: ReadonlyMap<string, EventDefinition>;
  readonly initial: State;
  key(event: RecordedEvent): string | readonly string[];
  evolve(state: State, event: RecordedEvent): State | null;
  /** @internal An index's fold, used instead of `key` and `evolve`. */
  apply?(rows: Rows<State>, event: RecordedEvent): void;
  /** @internal The kinds of an index's rows that mean something to a reader. */
  readonly entities?: readonly { readonly prefix: string }[];
  /** @internal A hash of all the code behind one of Cairn's own projections. */
  readonly revision?: string | undefined;
}

/** A keyed projection's entities, looked up one at a time. */
export interface Lookup<Entity> {
  get(key: string): Entity | undefined;
}

/** The rows that a fold writes to. A removed entity is a null row. */
export interface Rows<State> extends Lookup<State | null> {
  set(key: string, state: State | null): void;
  /** @internal From now on, reading this row throws the error. Without it, the whole fold fails. */
  fail?(key: string, error: unknown): void;
}

const ONLY_ROW = "";

/** Declares a pure fold over events: of one entity for each `key`, or of a single value. */
export function defineProjection<Definition extends EventDefinition, Entity>(
  options: KeyedProjectionOptions<Definition, Entity>,
): Projection<Entity, "keyed">;
export function defineProjection<Definition extends EventDefinition, State>(
  options: ProjectionOptions<Definition, State>,
): Projection<State, "single">;
export function defineProjection(
  options: ProjectionOptions<EventDefinition, unknown> & { readonly key?: Projection["key"] },
): Projection {
  const { name, version, events, initial, key, evolve } = options;
  const log = events[0]?.log;
  if (log === undefined || events.some((definition) => definition.log !== log)) {
    throw new CairnError(
      "INVALID_DEFINITION",
      `Projection "${name}" must name at least one event, and all from one log.`,
      "Use one projection for each log.",
    );
  }
  return {
    kind: key === undefined ? "single" : "keyed",
    name,
    version,
    log,
    events: new Map(events.map((definition) => [definition.type, definition])),
    initial,
    key: key ?? (() => ONLY_ROW),
    evolve,
  };
}

export function applyEvent<State>(
  projection: Projection<State>,
  rows: Rows<State>,
  event: RecordedEvent,
): void {
  let keys: string | readonly string[];
  try {
    projection.apply?.(rows, event);
    keys = projection.key(event);
  } catch (cause) {
    throw foldFailure(projection, event, messageOf(cause), cause);
  }
  if (typeof keys === "string") evolveRow(projection, rows, keys, event);
  else if (Array.isArray(keys)) for (const key of new Set(keys)) evolveRow(projection, rows, key, event);
  else throw foldFailure(projection, event, `its key is ${typeof keys}, not a string`);
}

function evolveRow<State>(
  projection: Projection<State>,
  rows: Rows<State>,
  key: string,
  event: RecordedEvent,
): void {
  try {
    rows.set(key, evolved(projection, rows.get(key), event));
  } catch (error) {
    if (!(error instanceof CairnError && failsByKey(projection) && rows.fail)) throw error;
    rows.fail(key, error);
  }
}

/** Whether its entities are independent, so that one can fail and leave the others readable. */
export function failsByKey(projection: Projection): boolean {
  return projection.kind === "keyed" && projection.apply === undefined;
}

function evolved<State>(
  projection: Projection<State>,
  row: State | null | undefined,
  event: RecordedEvent,
): State | null {
  const isNew = row === undefined || (row === null && projection.kind === "keyed");
  let next: State | null;
  try {
    next = projection.evolve(isNew ? copyOf(projection.initial) : (row as State), event);
  } catch (cause) {
    throw foldFailure(projection, event, messageOf(cause), cause);
  }
  if (next === undefined) throw foldFailure(projection, event, "evolve returned undefined");
  return next;
}

// A fold that changes its state in place must not change `initial` for the next entity.
function copyOf<State>(initial: State): State {
  return typeof initial === "object" && initial !== null ? structuredClone(initial) : initial;
}

function foldFailure(
  projection: Projection,
  event: RecordedEvent,
  problem: string,
  cause?: unknown,
): CairnError {
  return new CairnError(
    "PROJECTION_FAILED",
    `Projection "${projection.name}" failed on event ${event.id} (${event.type}): ${problem}.`,
    "Make the fold return a state for every valid event. The log is unharmed.",
    cause,
  );
}

export function uncopyableState(name: string, cause: unknown): CairnError {
  const problem = `The state of projection "${name}" cannot be copied: ${messageOf(cause)}`;
  return new CairnError(
    "PROJECTION_FAILED",
    problem,
    "Keep only plain data, Maps, Sets and Dates in it.",
    cause,
  );
}

/** How deciders and views see a projection: its value, or a lookup if it is keyed. */
export type StateOf<Of> =
  Of extends Projection<infer State, infer Kind>
    ? Kind extends "keyed"
      ? Lookup<NonNullable<State>>
      : State
    : never;

export function stateOf<Of extends Projection>(projection: Of, rows: Lookup<unknown>): StateOf<Of> {
  if (projection.kind === "keyed") return { get: (key: string) => rows.get(key) ?? undefined } as StateOf<Of>;
  const row = rows.get(ONLY_ROW);
  return (row === undefined ? projection.initial : row) as StateOf<Of>;
}

/** Runs a projection over events in memory. Events of other types are skipped. */
export function fold<Of extends Projection>(projection: Of, events: Iterable<RecordedEvent>): StateOf<Of> {
  const rows = new Map<string, unknown>();
  for (const event of events) {
    const definition = projection.events.get(event.type);
    if (definition === undefined) continue;
    // Decoding twice would apply a schema's transformations twice.
    const decoded = event.undecoded ? decodeEvent(definition, event) : event;
    if (decoded !== null && !(decoded instanceof Promise)) applyEvent(projection, rows, decoded);
  }
  return stateOf(projection, rows);
}
