// The fold of every session. An event that does not fit the session's state changes nothing.

import type { EventOf } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { ERASED } from "../kernel/text.js";
import { defineIndex } from "../shared/projections.js";
import type { IndexRows } from "../shared/rows.js";
import { addMember } from "../shared/sorted.js";
import { SESSION_EVENTS, type SessionOpened, type TurnStarted } from "./events.js";
import { applyLease } from "./leases.js";
import {
  blankSession,
  CHECKPOINTS,
  checkpointsOf,
  LATEST,
  lastTurn,
  type Prompt,
  SESSION_SETS,
  SESSIONS,
  type SessionRecord,
  stepsIn,
  TURNS,
  type Turn,
  type TurnRecord,
  turnsOf,
} from "./records.js";
import { applyBoundary, applyStep, applyThrown, type StepEvent, saveStep } from "./steps.js";
import { type Stored, storedOf } from "./stored.js";

type SessionEvent = EventOf<(typeof SESSION_EVENTS)[number]>;
type Changes = Partial<SessionRecord> | null;

export const sessions: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.sessions",
  entities: [SESSIONS],
  events: SESSION_EVENTS,
  apply: (rows, event) => {
    const { session: id = "" } = event;
    const session = SESSIONS.get(rows, id);
    if (session === undefined) {
      if (event.type === "session.opened") SESSIONS.set(rows, id, open(rows, id, event));
      return;
    }
    if (isOfStep(event)) return applyStep(rows, session, event);
    const changes = evolve(rows, session, event);
    if (changes !== null) SESSIONS.set(rows, id, { ...session, ...changes });
  },
});

function isOfStep(event: SessionEvent): event is StepEvent {
  return event.type.startsWith("step.");
}

function evolve(rows: IndexRows, session: SessionRecord, event: Exclude<SessionEvent, StepEvent>): Changes {
  const { id, actor, at } = event;
  const { goal, queue, steering } = session;
  const turn = lastTurn(rows, session);
  const isRunning = turn?.status === "running";
  switch (event.type) {
    case "session.opened":
      return null;
    case "session.resumed":
      if (session.parent === null) LATEST.set(rows, event.data.worktree, session.id);
      if (isRunning) changeTurn(rows, turn, { status: "interrupted" });
      return { isQueuePaused: session.isQueuePaused || queue.length > 0 };
    case "session.steered":
      return { steering: [...steering, { id, actor, text: event.data.text }] };
    case "turn.started":
      return isRunning || event.data.turn !== session.turns + 1 ? null : startTurn(rows, session, event);
    case "turn.ended": {
      const { outcome: status, reason } = event.data;
      if (!isRunning || turn.number !== event.data.turn) return null;
      changeTurn(rows, turn, { status, reason }, storedOf(event));
      return status === "completed" ? null : { isQueuePaused: true };
    }
    case "turn.retried":
      if (turn?.number !== event.data.turn || isRunning || turn.status === "completed") return null;
      changeTurn(rows, turn, { status: "running", reason: null, attempt: turn.attempt + 1 });
      return { isQueuePaused: session.isQueuePaused && queue.length > 0 };
    case "turn.boundary_passed": {
      const delivered = steering.filter((message) => event.data.messages.includes(message.id));
      applyBoundary(rows, session, event, delivered);
      if (turn !== null) changeTurn(rows, turn, { steering: [...turn.steering, ...delivered] });
      return { steering: without(steering, event.data.messages) };
    }
    case "queue.added":
      return { queue: [...queue, { id, actor, text: event.data.text }] };
    case "queue.edited":
      return {
        queue: queue.map((item) => (item.id === event.data.item ? { ...item, text: event.data.text } : item)),
      };
    case "queue.deleted":
      return { queue: without(queue, event.data.items) };
    case "queue.switched":
      return { isQueuePaused: event.data.isPaused };
    case "goal.set":
      return { goal: { id, actor, text: event.data.text, status: "active", reason: null } };
    case "goal.changed":
      return goal === null || goal.status === "complete" ? null : { goal: { ...goal, ...event.data } };
    case "checkpoint.saved": {
      const checkpoint = { id, at, turn: session.turns, summary: event.data.summary };
      CHECKPOINTS.set(rows, id, { checkpoint, state: storedOf(event) });
      addMember(rows, SESSION_SETS.checkpoints(session.id), id);
      return null;
    }
    case "_step.threw":
      applyThrown(rows, session.id, event);
      return null;
    case "_session.leased":
      applyLease(rows, session.id, event);
      return null;
  }
}

function without(prompts: readonly Prompt[], ids: readonly (string | null)[]): Prompt[] {
  return prompts.filter(({ id }) => !ids.includes(id));
}

function changeTurn(rows: IndexRows, turn: Turn, changes: Partial<Turn>, output: Stored | null = null): void {
  const before = TURNS.get(rows, [turn.session, turn.number]) as TurnRecord;
  TURNS.set(rows, [turn.session, turn.number], { ...before, turn: { ...turn, ...changes }, output });
}

function startTurn(rows: IndexRows, session: SessionRecord, { data }: EventOf<typeof TurnStarted>): Changes {
  const { id, goal, queue, steering } = session;
  const { turn: number, source, from } = data;
  const origin = [goal, ...queue, ...steering].find((prompt) => prompt?.id === from);
  const prompt = data.prompt ?? origin?.text ?? ERASED;
  const turn: Turn = {
    session: id,
    number,
    attempt: 1,
    source,
    prompt,
    status: "running",
    reason: null,
    steering: [],
  };
  TURNS.set(rows, [id, number], { turn, output: null, goal });
  // The pause ends when the queue is empty, or it would hold back the next turn that is queued.
  const isQueuePaused = session.isQueuePaused && queue.length > 0;
  return { turns: number, queue: without(queue, [from]), steering: without(steering, [from]), isQueuePaused };
}

function open(rows: IndexRows, id: string, event: EventOf<typeof SessionOpened>): SessionRecord {
  const { worktree, ...origin } = event.data;
  const member = `${event.id} ${id}`;
  addMember(rows, SESSION_SETS.sessions, member);
  if (origin.parent === null) LATEST.set(rows, worktree, id);
  else addMember(rows, SESSION_SETS.children(origin.parent), member);
  const session = { ...blankSession(id), openedBy: event.id, at: event.at, actor: event.actor, ...origin };
  const { forkOf } = origin;
  const source = forkOf && SESSIONS.get(rows, forkOf.session);
  return forkOf && source ? { ...session, ...inherit(rows, source, id, forkOf.turn) } : session;
}

/** Gives a fork the turns up to `last`, with their steps and checkpoints. */
function inherit(rows: IndexRows, source: SessionRecord, id: string, last: number): Changes {
  const turns = Math.max(0, Math.min(last, source.turns));
  for (const { turn, ...rest } of turnsOf(rows, { ...source, turns })) {
    const status = turn.status === "running" ? "interrupted" : turn.status;
    TURNS.set(rows, [id, turn.number], { ...rest, turn: { ...turn, session: id, status } });
  }
  for (const record of stepsIn(rows, source.id)) if (record.step.turn <= turns) saveStep(rows, id, record);
  for (const { checkpoint } of checkpointsOf(rows, source.id, Number.POSITIVE_INFINITY))
    if (checkpoint.turn <= turns) addMember(rows, SESSION_SETS.checkpoints(id), checkpoint.id);
  return { turns, goal: (TURNS.get(rows, [source.id, turns + 1]) ?? source).goal };
}
