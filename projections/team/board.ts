// Every task, and sorted sets that answer common queries without a scan of all tasks.
import type { Projection } from "../kernel/projection.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { addMember, membersOf, removeMember } from "../shared/sorted.js";
import { HIGHEST_PRIORITY, TASK_EVENTS } from "./events.js";
import { evolveTask, isOnLastAttempt, newTask, type TaskRecord } from "./task.js";

export const TASKS = rowKind<TaskRecord>("task");

/** A member is a sort key, a space, and a task's id. */
export const TASK_SETS = {
  withStatus: (status: string): string => `status/${status}`,
  /** Pending tasks that wait for nothing, the most urgent first. */
  ready: (lane: string): string => `ready/${lane}`,
  /** Claimed tasks that another could take over, the first to lapse first. */
  retryable: (lane: string): string => `retryable/${lane}`,
  leases: "leases",
  holdingFiles: "holding",
  ownedBy: (actor: string): string => `owned/${actor}`,
  /** Tasks where the actor's claim lost to another clone's, by the time of that claim. */
  lostBy: (actor: string): string => `lost/${actor}`,
  withWorktree: "worktrees",
  inWorktree: (worktree: string): string => `worktree/${worktree}`,
  dependents: (task: string): string => `dependents/${task}`,
} as const;

/** Who a task is for. Each task is in `all`, and in one other. */
export const LANES = {
  all: "all",
  anyone: "anyone",
  role: (role: string): string => `role/${role}`,
  assignee: (name: string): string => `assignee/${name}`,
} as const;

export function* tasksIn(rows: Index, members: Iterable<string>): Generator<TaskRecord> {
  for (const member of members) yield TASKS.get(rows, member.slice(member.indexOf(" ") + 1)) as TaskRecord;
}

/** Sorts by priority, the highest first, and then by age. */
export function rankOf({ priority, addedBy }: TaskRecord): string {
  return String(HIGHEST_PRIORITY - priority).padStart(4, "0") + addedBy;
}

/** The sets that a task belongs to, and its member in each. */
function placesOf(task: TaskRecord): Map<string, string> {
  const { id, status, assignee, role, owner, expiresAt, worktree } = task;
  const places = new Map<string, string>();
  // Only a forged time could hold a space, which would cut the member in the wrong place.
  const place = (set: string, order = ""): unknown => places.set(set, `${order.replaceAll(" ", "T")} ${id}`);
  const own = assignee !== null ? LANES.assignee(assignee) : role !== null ? LANES.role(role) : LANES.anyone;
  const lanes = task.waitsFor.length > 0 ? [] : [LANES.all, own];

  place(TASK_SETS.withStatus(status), task.addedBy);
  for (const dependency of task.dependsOn) place(TASK_SETS.dependents(dependency));
  if (status === "pending") for (const lane of lanes) place(TASK_SETS.ready(lane), rankOf(task));
  if (expiresAt !== null) {
    for (const set of [TASK_SETS.leases, TASK_SETS.ownedBy(owner as string)]) place(set, expiresAt);
    if (task.files.length > 0) place(TASK_SETS.holdingFiles, expiresAt);
    if (!isOnLastAttempt(task)) for (const lane of lanes) place(TASK_SETS.retryable(lane), expiresAt);
  }
  for (const { actor, at, outcome } of task.setbacks)
    if (outcome === "lost") place(TASK_SETS.lostBy(actor), at);
  if (worktree !== null) {
    for (const set of [TASK_SETS.withWorktree, TASK_SETS.inWorktree(worktree.id)]) place(set, task.addedBy);
  }
  return places;
}

function save(rows: IndexRows, before: TaskRecord | undefined, after: TaskRecord): void {
  const [left, taken] = [before ? placesOf(before) : new Map<string, string>(), placesOf(after)];
  for (const [set, member] of left) if (taken.get(set) !== member) removeMember(rows, set, member);
  for (const [set, member] of taken) if (left.get(set) !== member) addMember(rows, set, member);
  TASKS.set(rows, after.id, after);
}

function withWaits(rows: Index, task: TaskRecord): TaskRecord {
  return { ...task, waitsFor: task.dependsOn.filter((id) => TASKS.get(rows, id)?.status !== "completed") };
}

export const board: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.board",
  entities: [TASKS],
  events: TASK_EVENTS,
  apply: (rows, event) => {
    if (event.data.task === null) return;
    const before = TASKS.get(rows, event.data.task);
    const after = before ? evolveTask(before, event) : event.type === "task.added" && newTask(event);
    if (!after || after === before) return;
    save(rows, before, after.dependsOn === before?.dependsOn ? after : withWaits(rows, after));
    if ((after.status === "completed") === (before?.status === "completed")) return;
    for (const dependent of [...tasksIn(rows, membersOf(rows, TASK_SETS.dependents(after.id)))]) {
      const others = dependent.waitsFor.filter((id) => id !== after.id);
      const waitsFor = after.status === "completed" ? others : [...others, after.id];
      save(rows, dependent, { ...dependent, waitsFor });
    }
  },
});
