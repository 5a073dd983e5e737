// Deciders that add and change tasks. Each returns no events if the request is already met, and throws to refuse.
import { requireCheckName } from "../evidence/checks.js";
import type { Moment } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import { distinct } from "../kernel/lists.js";
import type { Index } from "../shared/rows.js";
import { TASKS } from "./board.js";
import { TaskAdded, TaskCancelled, TaskEdited, TaskReopened } from "./events.js";
import { heldByAnother } from "./leases.js";
import { addressOf, requireName } from "./names.js";
import { taskNamed } from "./queue.js";
import { hasLapsed, type TaskRecord } from "./task.js";

interface TaskFields {
  readonly description?: string | undefined;
  readonly dependsOn?: readonly string[] | undefined;
  readonly priority?: number | undefined;
  readonly role?: string | undefined;
  readonly assignee?: string | undefined;
}

interface NewTask extends TaskFields {
  readonly id: string;
  readonly title: string;
  readonly checks?: readonly string[] | undefined;
  readonly files: readonly string[];
  readonly maxAttempts: number;
}

interface TaskChanges extends TaskFields {
  readonly title?: string | undefined;
  readonly without?: readonly string[] | undefined;
}

const MAX_DEPENDENCIES = 1000;
/** Given as a role or an assignee, this clears the field. */
export const ANYONE = "anyone";

export function addTask(rows: Index, { id, title, files, maxAttempts, ...terms }: NewTask): Draft[] {
  if (TASKS.get(rows, id) !== undefined) {
    const hint = `Give the new one another id, or change this one: cairn task edit ${id}`;
    throw new CairnError("CONFLICT", `There is already a task ${id}.`, hint);
  }
  return [
    draft(TaskAdded, {
      task: id,
      title,
      description: terms.description ?? null,
      files,
      dependsOn: dependencies(rows, terms.dependsOn ?? []),
      priority: terms.priority ?? 0,
      role: roleOf(terms.role ?? ANYONE),
      assignee: assigneeOf(terms.assignee ?? ANYONE),
      checks: (terms.checks ?? []).map(requireCheckName),
      maxAttempts,
    }),
  ];
}

export function editTask(rows: Index, task: TaskRecord, changes: TaskChanges): Draft[] {
  const added = dependencies(rows, changes.dependsOn ?? []);
  requireNoCycle(rows, task.id, added);
  const dropped = dependencies(rows, changes.without ?? []);
  const wanted = {
    title: changes.title,
    description: changes.description,
    priority: changes.priority,
    role: changes.role && roleOf(changes.role),
    assignee: changes.assignee && assigneeOf(changes.assignee),
    dependsOn: dependencies(rows, [...task.dependsOn, ...added]).filter((id) => !dropped.includes(id)),
  };
  const differing = Object.entries(wanted).filter(
    ([name, value]) =>
      value !== undefined && JSON.stringify(value) !== JSON.stringify(task[name as keyof typeof wanted]),
  );
  return differing.length === 0
    ? []
    : [draft(TaskEdited, { task: task.id, ...Object.fromEntries(differing) })];
}

export function cancelTask(task: TaskRecord, reason: string): Draft[] {
  if (task.status === "cancelled") return [];
  if (task.status !== "completed") return [draft(TaskCancelled, { task: task.id, reason })];
  const hint = `Reopen it first: cairn task reopen ${task.id} --reason "…"`;
  throw new CairnError("INVALID_TRANSITION", `Task ${task.id} is completed.`, hint);
}

export function reopenTask(task: TaskRecord, reason: string, { now }: Moment): Draft[] {
  if (task.status === "pending") return [];
  if (task.status === "claimed" && !hasLapsed(task, now)) throw heldByAnother(task);
  return [draft(TaskReopened, { task: task.id, reason }, { at: now })];
}

function roleOf(text: string): string | null {
  const role = requireName(text, "role");
  return role === ANYONE ? null : role;
}

function assigneeOf(actor: string): string | null {
  return addressOf(actor) === ANYONE ? null : addressOf(actor);
}

function dependencies(rows: Index, typed: readonly string[]): string[] {
  const ids = distinct(typed.flatMap((list) => list.split(",")));
  if (ids.length <= MAX_DEPENDENCIES) return distinct(ids.map((id) => taskNamed(rows, id).id));
  const problem = `A task can depend on at most ${MAX_DEPENDENCIES} others.`;
  throw new CairnError("TOO_LARGE", problem, "Put a task between them that gathers some.");
}

function requireNoCycle(rows: Index, id: string, added: readonly string[]): void {
  // Maps each reachable task to the new dependency that leads to it. The loop also visits the entries that it adds.
  const reached = new Map(added.map((dependency) => [dependency, dependency]));
  for (const [task, through] of reached) {
    if (task === id) {
      const problem = `Task ${id} cannot depend on ${through}, since it would then wait for itself.`;
      throw new CairnError("INVALID_INPUT", problem, `See what that depends on: cairn task show ${through}`);
    }
    for (const next of TASKS.get(rows, task)?.dependsOn ?? [])
      if (!reached.has(next)) reached.set(next, through);
  }
}
