import type { Draft } from "./event.js";

export interface Moment {
  /** The time of the decision in ISO 8601. Its events are recorded with this time. */
  readonly now: string;
  readonly actor: string;
  /** The id of the decision's nth new event, so that one event of a commit can cite another. A repeated key takes none. */
  idAt(index: number): string;
}

/** The events to commit, and what to tell the caller. */
export interface Decided<Result, Event = Draft> {
  readonly events: readonly Event[];
  readonly result: Result;
}

/** A decider with no result may return only its events. */
export type Decider<State, Result = undefined, Event = Draft> = (
  state: State,
  moment: Moment,
) => readonly Event[] | Decided<Result, Event>;

export function decided<Result, Event>(
  answer: readonly Event[] | Decided<Result, Event>,
): Decided<Result, Event> {
  return "events" in Object(answer) ? (answer as Decided<Result, Event>) : ({ events: answer } as never);
}
