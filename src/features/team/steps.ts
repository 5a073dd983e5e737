// The steps that the operations on tasks have in common.
import * as Effect from "effect/Effect";
import type { Draft } from "../../../projections/kernel/event.js";
import type { Index } from "../../../projections/kernel/rows.js";
import { board } from "../../../projections/team/board.js";
import type { Moment } from "../../../projections/team/leases.js";
import { type BoardTask, taskAt, taskNamed } from "../../../projections/team/queue.js";
import type { TaskRecord } from "../../../projections/team/task.js";
import { taskLine } from "../../../projections/team/views.js";
import type { Appended } from "../../engine/replay/commits.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Projections, States } from "../../engine/replay/journal.js";
import { timeAt } from "../../operation/clock.js";
import { query, Session, type Steps, type Task, transact } from "../../operation/context.js";
import { text } from "../../operation/fields.js";
import { withRedactions } from "../../operation/recorded.js";

/** The task after a write. */
export interface TaskChanged extends BoardTask {
  /** The event's id. Null if the request was already met. */
  readonly event: string | null;
  readonly redactions: number;
}

export const id = text("the task's id");
export const cli = { positional: ["id"] };

export function findTask(name: string, at?: Point): Task<BoardTask> {
  return query({ board }, (states) => taskAt(taskNamed(states.board, name), timeAt(at)), at);
}

/** Like `transact`, with the actor and the time of each decision. */
export function decideNow<Of extends Projections>(
  projections: Of,
  decide: (states: States<Of>, moment: Moment) => readonly Draft[],
): Task<Appended> {
  return Session.use(({ journal: { author } }) =>
    transact(projections, (states) => decide(states, { actor: author.actor, now: timeAt() })),
  );
}

export function answer(name: string, { events, redactions }: Appended): Task<TaskChanged> {
  return Effect.map(findTask(name), (task) => ({ ...task, event: events[0]?.id ?? null, redactions }));
}

export const changeTask = Effect.fnUntraced(function* (
  name: string,
  decide: (task: TaskRecord, moment: Moment, rows: Index) => readonly Draft[],
): Steps<TaskChanged> {
  // A look before the write, so that a request that cannot succeed creates no ledger.
  const found = yield* findTask(name);
  const written = yield* decideNow({ board }, (states, moment) =>
    decide(taskNamed(states.board, found.id), moment, states.board),
  );
  return yield* answer(found.id, written);
});

export function changeText(changed: TaskChanged, ...more: readonly string[]): string {
  return withRedactions(changed, taskLine(changed), ...more);
}
