import { clip, counted, minute, oneLine, shellWords } from "../kernel/text.js";
import type { Index } from "../shared/rows.js";
import { membersBackwards, take } from "../shared/sorted.js";
import type { Contribution } from "../shared/topics.js";
import {
  type CheckpointSummary,
  checkpointsOf,
  type Goal,
  lastTurn,
  nameIn,
  SESSION_SETS,
  type SessionRecord,
  type Step,
  stepsIn,
  type Turn,
} from "./records.js";

/** Everything that a runtime needs to continue, except the stored values. */
export interface SessionView extends SessionRecord {
  /** The newest. */
  readonly turn: Turn | null;
  /** The steps that began and have no result. */
  readonly unknownSteps: readonly Step[];
  /** The newest. */
  readonly checkpoint: CheckpointSummary | null;
  /** The ids of its newest sub-agents, newest first. */
  readonly children: readonly string[];
}

/** Redacts a runtime's text, which is stored unredacted. Apply it before clipping, which could split a secret. */
type Redact = (text: string) => string;

const MAX_LISTED = 100;
const asGiven: Redact = (text) => text;

export function viewOf(rows: Index, session: SessionRecord): SessionView {
  const { id } = session;
  return {
    ...session,
    turn: lastTurn(rows, session),
    unknownSteps: take(stepsIn(rows, id, SESSION_SETS.unknownSteps(id)), MAX_LISTED).map(({ step }) => step),
    checkpoint: checkpointsOf(rows, id, 1)[0]?.checkpoint ?? null,
    children: take(membersBackwards(rows, SESSION_SETS.children(id)), MAX_LISTED).map(nameIn),
  };
}

function excerpt(text: string | null, redact: Redact, prefix = ": "): string {
  return text === null ? "" : prefix + clip(oneLine(redact(text)), 160);
}

export function sessionLine({ id, title, turns, parent, forkOf }: SessionRecord, redact = asGiven): string {
  const remarks = [
    counted(turns, "turn"),
    ...(parent === null ? [] : [`a sub-agent of ${parent}`]),
    ...(forkOf === null ? [] : [`forked from ${forkOf.session} after turn ${forkOf.turn}`]),
  ];
  return oneLine(`Session ${id} (${remarks.join(", ")})${excerpt(title, redact)}`);
}

export function turnLine({ number, status, reason, prompt }: Turn, redact = asGiven): string {
  return `Turn ${number} (${status}${excerpt(reason, redact)})${excerpt(prompt, redact)}`;
}

export function goalLine({ status, reason, text }: Goal, redact = asGiven): string {
  return `Goal (${status}${excerpt(reason, redact)})${excerpt(text, redact)}`;
}

export function stepLine({ key, status, turn, error }: Step, redact = asGiven): string {
  return `Step ${excerpt(key, redact, "")} (${turn === 0 ? "" : `turn ${turn}, `}${status}${excerpt(error, redact)})`;
}

export function checkpointLine({ id, at, turn, summary }: CheckpointSummary, redact = asGiven): string {
  return `Checkpoint ${id} (${minute(at)}, turn ${turn})${excerpt(summary, redact)}`;
}

export function queueLine({ queue, isQueuePaused }: Pick<SessionRecord, "queue" | "isQueuePaused">): string {
  return `${counted(queue.length, "turn")} queued${isQueuePaused ? ", and the queue is paused" : ""}`;
}

/** The most important first. */
export function sessionLines(view: SessionView, redact = asGiven): string[] {
  const { goal, turn, checkpoint, queue, steering, children } = view;
  return [
    sessionLine(view, redact),
    ...(goal ? [goalLine(goal, redact)] : []),
    ...(turn ? [turnLine(turn, redact)] : []),
    ...(checkpoint ? [checkpointLine(checkpoint, redact)] : []),
    ...(queue.length > 0
      ? [`${queueLine(view)}${excerpt(queue[0]?.text ?? null, redact, ". First: ")}`]
      : []),
    ...steering.slice(0, 3).map(({ text }) => `Steering to deliver${excerpt(text, redact)}`),
    ...(children.length > 0 ? [oneLine(`Sub-agents: ${children.slice(0, 8).join(", ")}`)] : []),
  ];
}

export function sessionTopics(view: SessionView, redact: Redact): Contribution {
  const flag = shellWords(["--session", view.id]);
  const unknown = view.unknownSteps.slice(0, 3).map((step) => stepLine(step, redact));
  const state = view.checkpoint ? [`The state to rehydrate: cairn checkpoint show ${flag}`] : [];
  const lines = [...sessionLines(view, redact), ...state];
  const { goal, turn, queue, steering } = view;
  const isOver =
    (goal?.status ?? "complete") === "complete" &&
    turn?.status === "completed" &&
    queue.length + steering.length === 0;
  return {
    topics: [
      {
        title: "Steps that began and have no result (see `cairn step resolve`)",
        lines: unknown,
        weight: "essential",
      },
      { title: "Runtime session", lines, weight: isOver ? "background" : "important" },
    ],
    step: null,
  };
}
