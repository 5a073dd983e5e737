// Deciders for task leases. Their events carry the time of the decision, which the fold uses to judge a lease.

import type { Evidence } from "../evidence/decide.js";
import type { Decided, Moment } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import { firstFew, oneLine } from "../kernel/text.js";
import type { Index } from "../shared/rows.js";
import { type ClosingRequest, passGate } from "../workflow/gate.js";
import { TaskClaimed, TaskCompleted, TaskReleased, TaskRenewed } from "./events.js";
import { addressOf } from "./names.js";
import { type Claimant, lapsedTasks, readyTasks } from "./queue.js";
import { hasLapsed, isOnLastAttempt, type TaskRecord } from "./task.js";

/** `attempt` tells apart two processes that share a name. */
interface Holder extends Moment {
  readonly attempt?: number | undefined;
}

export function secondsAfter(now: string, seconds: number): string {
  return new Date(Date.parse(now) + seconds * 1000).toISOString();
}

/** A second claim by the holder is refused too: it may be a second process under the same name. */
export function claimTask(task: TaskRecord, { actor, now }: Moment, seconds: number): Draft[] {
  const { id, status, assignee } = task;
  if (status === "claimed" && !hasLapsed(task, now)) throw heldByAnother(task, actor);
  if (status === "claimed" ? isOnLastAttempt(task) : status !== "pending") throw notOpen(task);
  if (assignee !== null && assignee !== addressOf(actor)) {
    const hint = `Take another, or reassign it: cairn task assign ${id} NAME`;
    throw new CairnError("NOT_ALLOWED", `Task ${id} is assigned to ${oneLine(assignee)}.`, hint);
  }
  requireDependencies(task);
  const claim = { task: id, attempt: task.attempt + 1, expiresAt: secondsAfter(now, seconds) };
  return [draft(TaskClaimed, claim, { at: now })];
}

export function renewTask(task: TaskRecord, holder: Holder, seconds: number): Draft[] {
  const expiresAt = secondsAfter(holder.now, seconds);
  return [draft(TaskRenewed, { ...heldBy(task, holder), expiresAt }, { at: holder.now })];
}

export function releaseTask(
  task: TaskRecord,
  holder: Holder,
  outcome: "released" | "failed",
  reason: string | null,
): Draft[] {
  return [draft(TaskReleased, { ...heldBy(task, holder), outcome, reason }, { at: holder.now })];
}

/** Claims the most urgent task that is ready for the worker. The result is its id. */
export function claimNext(
  rows: Index,
  worker: Claimant,
  moment: Moment,
  seconds: number,
): Decided<string | null> {
  const [task] = readyTasks(rows, worker, moment.now, 1);
  return { events: task ? claimTask(task, moment, seconds) : [], result: task?.id ?? null };
}

/** The result is the tasks as they were before. */
export function releaseLapsed(rows: Index, { now }: Moment): Decided<TaskRecord[]> {
  const result = lapsedTasks(rows, now);
  const events = result.map(({ id, attempt }) =>
    draft(TaskReleased, { task: id, attempt, outcome: "lapsed", reason: null }, { at: now }),
  );
  return { events, result };
}

function isOwnedBy({ owner, attempt }: TaskRecord, holder: Holder): boolean {
  return owner === holder.actor && attempt === (holder.attempt ?? attempt);
}

/** `place` says where the checks are to be run, if that is not here. */
export function completeTask(
  task: TaskRecord,
  holder: Holder,
  evidence: Evidence,
  request: ClosingRequest,
  place: string | null,
): Draft[] {
  if (task.status === "completed" && isOwnedBy(task, holder)) return [];
  const held = heldBy(task, holder);
  requireDependencies(task);
  const subject = `Task ${task.id}${place === null ? "" : `, whose checks run in ${oneLine(place)},`}`;
  const gate = { subject, checks: task.checks, unfinished: [], questions: [], flag: "" };
  const owner = { workflow: null, phase: null, task: task.id };
  return passGate({ ...gate, owner, earlier: [] }, evidence, request, holder.idAt(0), (closing) =>
    draft(TaskCompleted, { ...held, ...closing }, { at: holder.now }),
  );
}

/** The attempt that the holder may act on. */
function heldBy(task: TaskRecord, holder: Holder): { task: string; attempt: number } {
  const { id, status, owner, attempt } = task;
  const isOwn = status === "claimed" && isOwnedBy(task, holder);
  if (isOwn && !hasLapsed(task, holder.now)) return { task: id, attempt };

  const lastOwn = task.setbacks.findLast(({ actor }) => actor === holder.actor);
  if (isOwn || lastOwn?.outcome === "lapsed") {
    const since = isOwn || owner === null ? "" : `, and ${oneLine(owner)} has taken it since`;
    const hint = since === "" ? `Claim it again: cairn task claim ${id}` : "Take another: cairn task next";
    throw new CairnError("LEASE_EXPIRED", `Your lease on task ${id} has passed${since}.`, hint);
  }
  if (status === "claimed") throw heldByAnother(task);
  if (status !== "pending") throw notOpen(task);
  throw new CairnError("NOT_ALLOWED", `Task ${id} is not claimed.`, `Claim it first: cairn task claim ${id}`);
}

export function heldByAnother({ id, owner, attempt, expiresAt }: TaskRecord, actor?: string): CairnError {
  const renewal = owner === actor ? ` If that claim is your own, extend it: cairn task renew ${id}` : "";
  return new CairnError(
    "CLAIM_HELD",
    `Task ${id} is claimed by ${oneLine(owner as string)} until ${expiresAt} (attempt ${attempt}).`,
    `Take another with \`cairn task next\`.${renewal}`,
  );
}

function notOpen({ id, status, owner }: TaskRecord): CairnError {
  const ending = status === "completed" ? `was completed by ${oneLine(owner as string)}` : "is cancelled";
  const problem = status === "claimed" || status === "failed" ? "has used up its attempts" : ending;
  const hint = `To have it done again: cairn task reopen ${id} --reason "…"`;
  return new CairnError("NOT_ALLOWED", `Task ${id} ${problem}.`, hint);
}

function requireDependencies({ id, waitsFor }: TaskRecord): void {
  if (waitsFor.length === 0) return;
  const hint = "Complete those first. See what can be done now: cairn task ready";
  throw new CairnError("DEPENDENCY_OPEN", `Task ${id} waits for ${firstFew(waitsFor, 8)}.`, hint);
}
