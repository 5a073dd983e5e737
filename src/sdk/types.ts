// The shapes that the Promise face and the Effect face share.
import type { APPENDABLE_EVENTS, BuiltInEvent } from "../../projections/catalog.js";
import type { EventDefinition, EventOf, NewEventOf, RecordedEvent } from "../../projections/kernel/event.js";
import type { Projection } from "../../projections/kernel/projection.js";
import type { SessionOptions } from "../engine/open.js";
import type { Expectation } from "../engine/replay/commits.js";
import type { Point } from "../engine/replay/filter.js";
import type { AREAS } from "../features.js";

export interface LedgerOptions<Definition extends EventDefinition = never> extends SessionOptions {
  /** Your own types of event. */
  readonly events?: readonly Definition[] | undefined;
}

/** The type of an event that this program has no definition for. Compare it as `String(event.type)`. */
export declare enum UnknownType {
  Unknown = "unknown type",
}

export type UnknownEvent = RecordedEvent<UnknownType, Readonly<Record<string, unknown>>>;

export type KnownEvent<Definition> = BuiltInEvent | EventOf<Definition>;

export type EventOfType<Definition, Type> = Extract<KnownEvent<Definition>, { readonly type: Type }>;

/** Without `types`, a read also meets events that other programs defined. */
export type ReadEvent<Definition, Type> = [Type] extends [never]
  ? KnownEvent<Definition> | UnknownEvent
  : EventOfType<Definition, Type>;

export type Appendable<Definition> = NewEventOf<Definition | (typeof APPENDABLE_EVENTS)[number]>;

export interface AppendOptions<Definition> {
  readonly expect?: Expectation<KnownEvent<Definition>["type"]> | undefined;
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

export type Merged<Union> = (Union extends unknown ? (all: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

/** The operations of every area, nested as the methods are. */
export type Operations = Merged<Awaited<ReturnType<(typeof AREAS)[number]["load"]>>>;

/** An operation whose fields are all optional needs no argument. */
export type InputArgument<Input> = Record<never, never> extends Input ? [input?: Input] : [input: Input];
