// Queries on the board. Each reads only the tasks that it returns.

import { CairnError } from "../kernel/errors.js";
import { compareText } from "../kernel/lists.js";
import { derivedName } from "../kernel/redaction/derived-name.js";
import type { Index } from "../shared/rows.js";
import { membersOf, sizeOf, take } from "../shared/sorted.js";
import { LANES, rankOf, TASK_SETS, TASKS, tasksIn } from "./board.js";
import { addressOf, requireName } from "./names.js";
import { hasLapsed, isOnLastAttempt, TASK_STATUSES, type TaskRecord, type TaskStatus } from "./task.js";

/** A task at a given time. */
export interface BoardTask extends TaskRecord {
  /** Whether it can be claimed. */
  readonly isReady: boolean;
  /** Whether it is claimed, and the lease has passed. */
  readonly hasLapsed: boolean;
}

export interface Claimant {
  readonly actor: string;
  readonly roles: readonly string[];
}

export type TaskCounts = Readonly<Record<TaskStatus, number>>;

/** Lapsed claims are sorted by expiry, so only the first this many in each lane are ranked by priority. */
const MAX_LAPSED_RANKED = 32;
/** As many as fit in one commit, with room to spare. */
const MAX_LAPSED = 10_000;

export function taskAt(task: TaskRecord, now: string): BoardTask {
  const isLapsed = hasLapsed(task, now);
  const isFree = task.status === "pending" || (isLapsed && !isOnLastAttempt(task));
  return { ...task, isReady: isFree && task.waitsFor.length === 0, hasLapsed: isLapsed };
}

export function taskNamed(rows: Index, id: string): TaskRecord {
  const task =
    TASKS.get(rows, id) ??
    TASKS.get(rows, requireName(id, "task")) ??
    TASKS.get(rows, derivedName(requireName(id, "task"), "task"));
  if (task !== undefined) return task;
  throw new CairnError("NOT_FOUND", `There is no task "${id}".`, "See which there are: cairn task list");
}

export function countsOf(rows: Index): TaskCounts {
  const counts = TASK_STATUSES.map((status) => [status, sizeOf(rows, TASK_SETS.withStatus(status))]);
  return Object.fromEntries(counts);
}

export function firstIn(rows: Index, set: string, limit = Number.POSITIVE_INFINITY): TaskRecord[] {
  return take(tasksIn(rows, membersOf(rows, set)), limit);
}

/** `set` must be sorted by the end of the lease. */
function* lapsedIn(rows: Index, set: string, now: string): Generator<TaskRecord> {
  for (const task of tasksIn(rows, membersOf(rows, set))) {
    if (!hasLapsed(task, now)) return;
    yield task;
  }
}

export function lapsedTasks(rows: Index, now: string): TaskRecord[] {
  return take(lapsedIn(rows, TASK_SETS.leases, now), MAX_LAPSED);
}

/** The tasks that a worker could claim now, the most urgent first. A null worker means anyone. */
export function readyTasks(rows: Index, worker: Claimant | null, now: string, limit: number): TaskRecord[] {
  const lanes =
    worker === null
      ? [LANES.all]
      : [LANES.assignee(addressOf(worker.actor)), ...new Set(worker.roles.map(LANES.role)), LANES.anyone];
  const candidates = lanes.flatMap((lane) => [
    ...firstIn(rows, TASK_SETS.ready(lane), limit),
    ...take(lapsedIn(rows, TASK_SETS.retryable(lane), now), Math.max(limit, MAX_LAPSED_RANKED)),
  ]);
  return candidates.sort((one, other) => compareText(rankOf(one), rankOf(other))).slice(0, limit);
}

/** Grouped by status, and oldest first in each. */
export function* allTasks(rows: Index, statuses: readonly TaskStatus[]): Generator<TaskRecord> {
  for (const status of statuses) yield* tasksIn(rows, membersOf(rows, TASK_SETS.withStatus(status)));
}
