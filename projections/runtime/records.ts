// The rows of the sessions' index, and the ways to read them.
import { CairnError } from "../kernel/errors.js";
import { type Index, rowKind } from "../shared/rows.js";
import { membersBackwards, membersOf, take } from "../shared/sorted.js";
import type { GoalStatus, TurnOutcome } from "./events.js";
import type { Stored } from "./stored.js";

/** A queued turn, or a steering message. */
export interface Prompt {
  readonly id: string;
  readonly actor: string;
  readonly text: string;
}

export interface Goal extends Prompt {
  readonly status: GoalStatus;
  readonly reason: string | null;
}

export interface SessionRecord {
  readonly id: string;
  /** The id of the event that opened it. */
  readonly openedBy: string;
  readonly at: string;
  readonly actor: string;
  readonly title: string | null;
  /** The session of which this is a sub-agent. */
  readonly parent: string | null;
  readonly forkOf: { readonly session: string; readonly turn: number } | null;
  /** How many turns have begun. */
  readonly turns: number;
  readonly goal: Goal | null;
  readonly queue: readonly Prompt[];
  readonly isQueuePaused: boolean;
  /** The messages that have not been delivered yet. */
  readonly steering: readonly Prompt[];
}

export interface Turn {
  readonly session: string;
  /** Counts from 1, and stays the same through retries. */
  readonly number: number;
  readonly attempt: number;
  readonly source: "prompt" | "steering" | "queue" | "goal";
  readonly prompt: string;
  readonly status: "running" | TurnOutcome;
  readonly reason: string | null;
  /** The messages delivered during the turn. */
  readonly steering: readonly Prompt[];
}

export interface TurnRecord {
  readonly turn: Turn;
  readonly output: Stored | null;
  /** The goal when the turn began. A fork from before this turn gets that goal. */
  readonly goal: Goal | null;
}

export interface Step {
  readonly key: string;
  readonly kind: "step" | "boundary";
  /** `unknown` has begun and has no result: it is running, or its process died. */
  readonly status: "unknown" | "completed" | "failed";
  readonly attempt: number;
  /** The session's newest turn when the step began. */
  readonly turn: number;
  readonly at: string;
  /** The ids of its first event, and of the one that ended it. */
  readonly startedBy: string;
  readonly endedBy: string | null;
  /** Whether it ran inside another step. */
  readonly isNested: boolean;
  readonly error: string | null;
}

export interface StepRecord {
  readonly step: Step;
  readonly input: string | null;
  readonly result: Stored | null;
  /** Only if its function threw, and nobody has asked for a rerun since. */
  readonly thrown?: { readonly retry: number | null; readonly json: string | null };
}

export interface CheckpointSummary {
  readonly id: string;
  readonly at: string;
  readonly turn: number;
  readonly summary: string | null;
}

export interface CheckpointRecord {
  readonly checkpoint: CheckpointSummary;
  readonly state: Stored;
}

/** Used when a call names no session. */
export const DEFAULT_SESSION = "default";

export const SESSIONS = rowKind<SessionRecord>("session");
export const TURNS = rowKind<TurnRecord, [session: string, number: number]>("turn");
export const STEPS = rowKind<StepRecord, [session: string, key: string]>("step");
export const CHECKPOINTS = rowKind<CheckpointRecord>("checkpoint");
/** The session that was last opened or resumed in a worktree, sub-agents aside. */
export const LATEST = rowKind<string>("latest");

/** A member is an event's id, a space and a name. For a checkpoint it is the id alone. */
export const SESSION_SETS = {
  sessions: "sessions",
  children: (session: string): string => `children/${session}`,
  steps: (session: string): string => `steps/${session}`,
  unknownSteps: (session: string): string => `unknown/${session}`,
  checkpoints: (session: string): string => `checkpoints/${session}`,
} as const;

export function nameIn(member: string): string {
  return member.slice(member.indexOf(" ") + 1);
}

export function blankSession(id: string): SessionRecord {
  const origin = { openedBy: "", at: "", actor: "", title: null, parent: null, forkOf: null };
  return { id, ...origin, turns: 0, goal: null, queue: [], isQueuePaused: false, steering: [] };
}

export function sessionNamed(rows: Index, id: string): SessionRecord {
  const session = SESSIONS.get(rows, id);
  if (session !== undefined) return session;
  const hint = "See which there are with `cairn session list`, or start one with `cairn session start`.";
  throw new CairnError("NOT_FOUND", `There is no session "${id}".`, hint);
}

export function lastTurn(rows: Index, { id, turns }: SessionRecord): Turn | null {
  return TURNS.get(rows, [id, turns])?.turn ?? null;
}

export function turnsOf(rows: Index, { id, turns }: SessionRecord, limit = turns): TurnRecord[] {
  const length = Math.min(limit, turns);
  return Array.from(
    { length },
    (_, index) => TURNS.get(rows, [id, turns - length + index + 1]) as TurnRecord,
  );
}

/** In the order in which they began. */
export function* stepsIn(
  rows: Index,
  session: string,
  set = SESSION_SETS.steps(session),
): Generator<StepRecord> {
  for (const member of membersOf(rows, set)) yield STEPS.get(rows, [session, nameIn(member)]) as StepRecord;
}

/** Newest first. */
export function checkpointsOf(rows: Index, session: string, limit: number): CheckpointRecord[] {
  const ids = take(membersBackwards(rows, SESSION_SETS.checkpoints(session)), limit);
  return ids.map((id) => CHECKPOINTS.get(rows, id) as CheckpointRecord);
}
