// The steps that the operations on tasks have in common.

import * as Effect from "effect/Effect";
import type { Moment } from "../../../projections/kernel/decision.js";
import type { Draft } from "../../../projections/kernel/event.js";
import type { Index } from "../../../projections/shared/rows.js";
import { board } from "../../../projections/team/board.js";
import { type BoardTask, taskAt, taskNamed } from "../../../projections/team/queue.js";
import type { TaskRecord } from "../../../projections/team/task.js";
import { taskLine } from "../../../projections/team/views.js";
import type { Appended } from "../../engine/replay/commits.js";
import type { Point } from "../../engine/replay/filter.js";
import { timeAt } from "../../operation/clock.js";
import { type Op, type OpGen, op, query, transact } from "../../operation/context.js";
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

export function findTask(name: string, at?: Point): Op<BoardTask> {
  return query({ board }, (states) => taskAt(taskNamed(states.board, name), timeAt(at)), at);
}

export function changedTask(name: string, { events, redactions }: Appended): Op<TaskChanged> {
  return Effect.map(findTask(name), (task) => ({ ...task, event: events[0]?.id ?? null, redactions }));
}

export const changeTask = op(function* (
  name: string,
  decide: (task: TaskRecord, moment: Moment, rows: Index) => readonly Draft[],
): OpGen<TaskChanged> {
  // Reads first, so that a request for an unknown task creates no ledger.
  const found = yield* findTask(name);
  const written = yield* transact({ board }, (states, moment) =>
    decide(taskNamed(states.board, found.id), moment, states.board),
  );
  return yield* changedTask(found.id, written);
});

export function changeText(changed: TaskChanged): string {
  return withRedactions(changed, taskLine(changed));
}
