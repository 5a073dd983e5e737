// Each decider returns the events for a request, or none if it is already met. It throws to refuse.

import type { Decided } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import { counted } from "../kernel/text.js";
import type { Index } from "../shared/rows.js";
import {
  BoundaryPassed,
  GoalChanged,
  type GoalStatus,
  QueueEdited,
  QueueSwitched,
  QueueTrimmed,
  SessionOpened,
  SessionResumed,
  SessionSteered,
  StepCompleted,
  StepFailed,
  TurnQueued,
  TurnRetried,
  TurnStarted,
} from "./events.js";
import {
  type Prompt,
  SESSIONS,
  type SessionRecord,
  STEPS,
  type StepRecord,
  sessionNamed,
  type Turn,
} from "./records.js";
import { differs, reusedKey } from "./steps.js";
import type { Stored } from "./stored.js";

/** A session with its newest turn. */
export interface SessionState {
  readonly session: SessionRecord;
  readonly turn: Turn | null;
}

/** Why no turn can begin. `paused` ends when the queue is resumed or cleared, or the turn is retried. */
export type Idleness = "running" | "paused" | "nothing to do";

const MAX_WAITING = 1000;

function requireRoom(waiting: readonly Prompt[], what: string): void {
  if (waiting.length < MAX_WAITING) return;
  const problem = `The session already has ${counted(MAX_WAITING, what)} waiting.`;
  throw new CairnError("TOO_LARGE", problem, "Let it work through some first.");
}

/** `worktree` is a function because finding it reads the disk, and most sessions are open already. */
export function openIfNew(rows: Index, session: string, worktree: () => string): Draft[] {
  if (SESSIONS.get(rows, session) !== undefined) return [];
  return [
    draft(SessionOpened, { worktree: worktree(), parent: null, forkOf: null, title: null }, { session }),
  ];
}

export type SessionOrigin = (rows: Index) => Pick<SessionRecord, "parent" | "forkOf" | "title">;

export function openSession(rows: Index, session: string, worktree: string, origin: SessionOrigin): Draft[] {
  if (SESSIONS.get(rows, session) === undefined)
    return [draft(SessionOpened, { worktree, ...origin(rows) }, { session })];
  const hint = "Resume it, or choose another id.";
  throw new CairnError("CONFLICT", `There is already a session "${session}".`, hint);
}

export function forkOrigin(name: string, lastTurn: number | undefined, title: string | null): SessionOrigin {
  return (rows) => {
    const { parent, turns } = sessionNamed(rows, name);
    const turn = lastTurn ?? turns;
    if (turn <= turns) return { title, parent, forkOf: { session: name, turn } };
    const problem = `Session ${name} has only ${counted(turns, "turn")}.`;
    throw new CairnError("NOT_FOUND", problem, "See them: cairn turn list");
  };
}

export function resumeSession(rows: Index, session: string, worktree: string): Draft[] {
  return SESSIONS.get(rows, session)
    ? [draft(SessionResumed, { worktree }, { session })]
    : openIfNew(rows, session, () => worktree);
}

export function steerSession({ session }: SessionState, text: string): Draft[] {
  requireRoom(session.steering, "steering message");
  return [draft(SessionSteered, { text })];
}

export function startTurn({ session, turn }: SessionState, prompt: string): Draft[] {
  if (turn?.status !== "running")
    return [draft(TurnStarted, { turn: session.turns + 1, source: "prompt", from: null, prompt })];
  throw new CairnError(
    "CONFLICT",
    `Turn ${turn.number} of session ${session.id} is still running.`,
    "Use `cairn session steer` or `cairn queue add`. If its process died: cairn session resume",
  );
}

/** Steering that came too late for its turn goes first, then the queue, then the goal. */
export function nextTurn({ session, turn }: SessionState): Decided<Idleness | null> {
  const { steering, queue, goal, isQueuePaused } = session;
  const idle = (result: Idleness): Decided<Idleness> => ({ events: [], result });
  const start = (source: Turn["source"], { id }: Prompt): Decided<null> => ({
    events: [draft(TurnStarted, { turn: session.turns + 1, source, from: id, prompt: null })],
    result: null,
  });
  if (turn?.status === "running") return idle("running");
  // After a failure the goal waits too, or a model that is down would be called for ever.
  if (isQueuePaused && (queue.length > 0 || turn?.status === "failed")) return idle("paused");
  if (steering[0] !== undefined) return start("steering", steering[0]);
  if (queue[0] !== undefined) return start("queue", queue[0]);
  return goal?.status === "active" ? start("goal", goal) : idle("nothing to do");
}

export function runningTurn({ session, turn }: SessionState): Turn {
  if (turn?.status === "running") return turn;
  const last = turn === null ? "" : ` Turn ${turn.number} is ${turn.status}.`;
  const hint = "Begin one with `cairn turn start`, `cairn turn next` or `cairn turn retry`.";
  throw new CairnError("INVALID_TRANSITION", `No turn of session ${session.id} is running.${last}`, hint);
}

export function retryTurn({ session, turn }: SessionState): Draft[] {
  if (turn?.status === "failed" || turn?.status === "interrupted")
    return [draft(TurnRetried, { turn: turn.number })];
  throw new CairnError(
    "INVALID_TRANSITION",
    `Session ${session.id} has no turn to retry${turn === null ? "" : `: turn ${turn.number} is ${turn.status}`}.`,
    "Only the newest turn can be, if it failed or was interrupted. After a crash: cairn session resume",
  );
}

/** By its id, its position from 1, or "last". */
function queuedAt({ queue }: SessionRecord, name: string | number): Prompt {
  const position = name === "last" ? queue.length : Number(name);
  const item = queue.find(({ id }) => id === String(name).toUpperCase()) ?? queue[position - 1];
  if (item !== undefined) return item;
  const problem = `The queue has no turn "${name}". It holds ${counted(queue.length, "turn")}.`;
  throw new CairnError("NOT_FOUND", problem, "It may have begun already. See: cairn queue list");
}

export function clearQueue(session: SessionRecord): Draft[] {
  const items = session.queue.map(({ id }) => id);
  return [...(items.length === 0 ? [] : [draft(QueueTrimmed, { items })]), ...switchQueue(session, false)];
}

export function switchQueue({ isQueuePaused }: SessionRecord, isPaused: boolean): Draft[] {
  return isQueuePaused === isPaused ? [] : [draft(QueueSwitched, { isPaused })];
}

export function changeGoal({ id, goal }: SessionRecord, status: GoalStatus, reason: string | null): Draft[] {
  const hint = 'Set one: cairn goal set "…"';
  if (goal === null) throw new CairnError("NOT_FOUND", `Session ${id} has no goal.`, hint);
  if (goal.status === status && (status === "complete" || goal.reason === reason)) return [];
  if (goal.status !== "complete") return [draft(GoalChanged, { status, reason })];
  throw new CairnError("INVALID_TRANSITION", `The goal of session ${id} is complete.`, hint);
}

/** The result is the waiting messages. If this key was passed before, it is the messages of that time, as JSON. */
export function reachBoundary(
  current: SessionState,
  rows: Index,
  key: string | null,
): Decided<readonly Prompt[] | string> {
  const { id, steering } = current.session;
  const passed = key === null ? undefined : STEPS.get(rows, [id, key]);
  if (passed === undefined) {
    runningTurn(current);
    const messages = steering.map((message) => message.id);
    // With a key, even an empty boundary is recorded, so that a retry does not deliver new messages there.
    const events = key === null && messages.length === 0 ? [] : [draft(BoundaryPassed, { key, messages })];
    return { events, result: steering };
  }
  if (differs(passed, "boundary", null)) throw reusedKey(id, passed.step.key);
  return { events: [], result: passed.result?.json as string };
}

export function queueTurn({ queue }: SessionRecord, text: string): Draft[] {
  requireRoom(queue, "queued turn");
  return [draft(TurnQueued, { text })];
}

/** Null takes the turn out of the queue. */
export function editQueued(session: SessionRecord, position: string | number, text: string | null): Draft[] {
  const { id } = queuedAt(session, position);
  return [text === null ? draft(QueueTrimmed, { items: [id] }) : draft(QueueEdited, { item: id, text })];
}

/** With no result, the step took no effect and may run again. */
export function resolveStep({ step, thrown }: StepRecord, result: Stored | null): Draft[] {
  const { key, attempt, isNested, status } = step;
  if (status === "completed")
    throw new CairnError(
      "INVALID_TRANSITION",
      `Step "${key}" has a result.`,
      "To run it again, use a new key.",
    );
  const same = { key, attempt, isNested, input: null };
  if (result !== null) return [draft(StepCompleted, { ...same, ...result })];
  return status === "failed" && thrown === undefined
    ? []
    : [draft(StepFailed, { ...same, error: "It was found not to have taken effect" })];
}
