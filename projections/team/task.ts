// One task, and what each event does to it. An event that does not fit the task's state changes nothing.
import type { TreeMark } from "../evidence/events.js";
import type { EventOf } from "../kernel/event.js";
import type { Verdict } from "../workflow/events.js";
import { overrideIn } from "../workflow/state.js";
import type { TASK_EVENTS, TaskAdded, TaskClaimed } from "./events.js";

type TaskEvent = EventOf<(typeof TASK_EVENTS)[number]>;

export const TASK_STATUSES = ["claimed", "pending", "failed", "completed", "cancelled"] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

/** An attempt that left the task undone. `lost` is a claim from another clone that came second. */
export interface Setback {
  readonly actor: string;
  readonly at: string;
  readonly outcome: "released" | "failed" | "lapsed" | "lost";
  readonly reason: string | null;
}

export interface TaskRecord extends Omit<EventOf<typeof TaskAdded>["data"], "task"> {
  readonly id: string;
  /** The id of the event that added it, which is its place among tasks of one priority. */
  readonly addedBy: string;
  readonly status: TaskStatus;
  /** The tasks in `dependsOn` that are not completed. */
  readonly waitsFor: readonly string[];
  /** Who holds it, or completed it. */
  readonly owner: string | null;
  /** When the claim lapses. */
  readonly expiresAt: string | null;
  /** How often it has been claimed. Only the holder of this attempt can complete it. */
  readonly attempt: number;
  /** The attempts that failed or lapsed since it was added or reopened. */
  readonly failures: number;
  /** The last few, oldest first. */
  readonly setbacks: readonly Setback[];
  /** Why it was cancelled or reopened. */
  readonly reason: string | null;
  readonly completion: {
    readonly event: string;
    readonly verdict: Verdict;
    readonly summary: string;
    readonly override: string | null;
    readonly fingerprint: string | null;
  } | null;
  /** Its own branch, which outlives its worktree. */
  readonly branch: string | null;
  readonly worktree: {
    readonly id: string;
    /** The branch that it began from, and is to be merged into. */
    readonly base: string | null;
    readonly tree: TreeMark | null;
  } | null;
}

const MAX_SETBACKS = 5;
const UNCLAIMED = { owner: null, expiresAt: null } as const;

export function newTask({
  id: addedBy,
  data: { task: id, ...terms },
}: EventOf<typeof TaskAdded>): TaskRecord {
  const progress = { attempt: 0, failures: 0, setbacks: [], reason: null, completion: null };
  return {
    id,
    ...terms,
    addedBy,
    status: "pending",
    waitsFor: [],
    ...UNCLAIMED,
    ...progress,
    branch: null,
    worktree: null,
  };
}

export function hasLapsed({ expiresAt }: TaskRecord, now: string): boolean {
  return expiresAt !== null && expiresAt <= now;
}

export function isOnLastAttempt({ failures, maxAttempts }: TaskRecord): boolean {
  return failures + 1 >= maxAttempts;
}

export function evolveTask(task: TaskRecord, event: TaskEvent): TaskRecord {
  const { actor, at } = event;
  const isCurrent = (attempt: number): boolean => task.status === "claimed" && task.attempt === attempt;
  const isHolder = (attempt: number): boolean => isCurrent(attempt) && task.owner === actor;
  switch (event.type) {
    case "task.added":
      return task;
    case "task.edited": {
      const { task: _, ...changes } = event.data;
      return { ...task, ...Object.fromEntries(Object.entries(changes).filter(([, to]) => to !== undefined)) };
    }
    case "task.claimed":
      return claimed(task, event);
    case "task.renewed":
      return isHolder(event.data.attempt) ? { ...task, expiresAt: event.data.expiresAt } : task;
    case "task.released": {
      const { attempt, outcome, reason } = event.data;
      const isDue = outcome === "lapsed" ? isCurrent(attempt) && hasLapsed(task, at) : isHolder(attempt);
      return isDue ? released(task, { at, outcome, reason }) : task;
    }
    case "task.completed": {
      const { attempt, verdict, summary, tree } = event.data;
      const completion = {
        event: event.id,
        verdict,
        summary,
        override: overrideIn(event)?.reason ?? null,
        fingerprint: tree?.fingerprint ?? null,
      };
      return isHolder(attempt) ? { ...task, status: "completed", expiresAt: null, completion } : task;
    }
    case "_gate.weakened": {
      const { closing, isOnlyObjection } = event.data;
      const { completion } = task;
      return isOnlyObjection && completion?.event === closing
        ? { ...task, completion: { ...completion, verdict: "weakened" } }
        : task;
    }
    case "task.cancelled":
      if (task.status === "completed") return task;
      return { ...task, ...UNCLAIMED, status: "cancelled", reason: event.data.reason };
    case "task.reopened":
      if (task.status === "claimed" && !hasLapsed(task, at)) return task;
      return {
        ...task,
        ...UNCLAIMED,
        status: "pending",
        failures: 0,
        completion: null,
        reason: event.data.reason,
      };
    case "task.worktree_added": {
      const { worktree: id, branch, base, tree } = event.data;
      return { ...task, branch, worktree: { id, base, tree } };
    }
    case "task.worktree_removed":
      return task.worktree?.id === event.data.worktree ? { ...task, worktree: null } : task;
  }
}

function claimed(task: TaskRecord, { actor, at, data }: EventOf<typeof TaskClaimed>): TaskRecord {
  const free = hasLapsed(task, at) ? released(task, { at, outcome: "lapsed", reason: null }) : task;
  if (free.status !== "pending" || data.attempt <= task.attempt) {
    const winner = task.owner ?? task.setbacks.findLast(({ outcome }) => outcome !== "lost")?.actor;
    const reason =
      winner === undefined || task.status === "cancelled" ? "it was cancelled" : `${winner} claimed it first`;
    return withSetback(task, { actor, at, outcome: "lost", reason });
  }
  return { ...free, status: "claimed", owner: actor, attempt: data.attempt, expiresAt: data.expiresAt };
}

function released(task: TaskRecord, setback: Omit<Setback, "actor">): TaskRecord {
  const failures = task.failures + (setback.outcome === "released" ? 0 : 1);
  const status = failures >= task.maxAttempts ? "failed" : "pending";
  return {
    ...withSetback(task, { actor: task.owner as string, ...setback }),
    ...UNCLAIMED,
    status,
    failures,
  };
}

function withSetback(task: TaskRecord, setback: Setback): TaskRecord {
  return { ...task, setbacks: [...task.setbacks, setback].slice(-MAX_SETBACKS) };
}
