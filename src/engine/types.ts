// The types of the engine's methods. `Known` are the definitions that a ledger reads, and `Writable` those that it appends.

import type { Decider } from "../../projections/kernel/decision.js";
import type {
  EventDefinition,
  EventOf,
  LogName,
  NewEventOf,
  RecordedEvent,
} from "../../projections/kernel/event.js";
import type { Projection, StateOf } from "../../projections/kernel/projection.js";
import type { OpenOptions } from "./open.js";
import type { Appended, Expectation, Transacted } from "./replay/commits.js";
import type { ConsumeOptions, Handler } from "./replay/consume.js";
import type { Point } from "./replay/filter.js";
import type { PageOptions } from "./replay/pages.js";
import type { SubscribeOptions } from "./replay/reading.js";

export interface LedgerOptions<Definition extends EventDefinition = never> extends OpenOptions {
  /** Your own types of event. */
  readonly events?: readonly Definition[] | undefined;
}

/** The type of an event that this program has no definition for. Compare it as `String(event.type)`. */
export declare enum UnknownType {
  Unknown = "unknown type",
}

export type UnknownEvent = RecordedEvent<UnknownType, Readonly<Record<string, unknown>>>;

export type TypeOf<Known> = EventOf<Known>["type"];
export type EventOfType<Known, Type> = Extract<EventOf<Known>, { readonly type: Type }>;

/** Without `types`, a read also returns events that other programs defined. */
export type ReadEvent<Known, Type> = [Type] extends [never]
  ? EventOf<Known> | UnknownEvent
  : EventOfType<Known, Type>;

export interface AppendOptions<Known> {
  readonly expect?: Expectation<TypeOf<Known>> | undefined;
}

export interface CloseOptions {
  /** How many seconds running steps get. Defaults to 30. */
  readonly timeout?: number | undefined;
}

export interface ProjectOptions {
  readonly at?: Point | undefined;
}

/** A single projection's value, or a keyed one's entities in order of key. */
export type Projected<Of> =
  Of extends Projection<infer State, infer Kind>
    ? Kind extends "keyed"
      ? Map<string, NonNullable<State>>
      : State
    : never;

export interface LogMethods<Known, Writable = Known> {
  /** Commits the events together or not at all, and resolves once they are on disk. */
  append<Type extends TypeOf<Writable>>(
    events: readonly (NewEventOf<Writable> & { readonly type: Type })[],
    options?: AppendOptions<Known>,
  ): Promise<Appended<EventOfType<Writable, Type>>>;

  /** Runs `decide` on the newest state, and commits its events. It must be pure: it runs again if another writer wins. */
  transact<Of extends Projection, Result = undefined>(
    projection: Of,
    decide: Decider<StateOf<Of>, Result, NewEventOf<Writable>>,
  ): Promise<Transacted<Result, EventOf<Writable>>>;

  /** Streams verified events, in the order of the log. */
  read<Type extends TypeOf<Known> = never>(
    options?: PageOptions<Type>,
  ): AsyncIterableIterator<ReadEvent<Known, Type>>;

  /** Streams events as any process commits them, until the loop ends, the signal aborts or the ledger closes. */
  subscribe<Type extends TypeOf<Known> = never>(
    options?: SubscribeOptions<Type>,
  ): AsyncIterableIterator<ReadEvent<Known, Type>>;

  /** Gives `handle` each durable event at least once, from where the consumer of this name last stopped. */
  consume<Type extends TypeOf<Known> = never>(
    name: string,
    handle: Handler<ReadEvent<Known, Type>>,
    options?: ConsumeOptions<Type>,
  ): Promise<void>;

  /** One entity, which is looked up without loading the others. */
  project<Entity>(
    projection: Projection<Entity, "keyed">,
    options: ProjectOptions & { readonly key: string },
  ): Promise<NonNullable<Entity> | undefined>;
  project<Of extends Projection>(projection: Of, options?: ProjectOptions): Promise<Projected<Of>>;

  /** The id of a log's newest event, or null if it has none. */
  head(options?: { readonly log?: LogName | undefined }): Promise<string | null>;

  /** Ends subscriptions, lets running steps finish, and waits for the writes that have begun. */
  close(options?: CloseOptions): Promise<void>;
}
