// A runtime's steps in time: each attempt, and the waits around them.
import type { Question } from "../decisions/state.js";
import type { EventOf, RecordedEvent } from "../kernel/event.js";
import { append, compareText } from "../kernel/lists.js";
import type { StepCompleted, StepFailed, StepStarted, StepThrew } from "../runtime/events.js";
import { type Step, type StepRecord, stepsIn } from "../runtime/records.js";
import { approvalOf, approvalSubject } from "../shared/approvals.js";
import type { Index } from "../shared/rows.js";
import { type Offer, questionOffers, unknownStepOffers } from "./offers.js";
import { runningSessions } from "./stuck.js";

export interface Span {
  readonly kind: Step["status"] | "running" | "waiting";
  readonly text: string;
  readonly from: string;
  /** Null if it goes on, or nobody knows when it ended. */
  readonly to: string | null;
}

export interface StepLane {
  readonly key: string;
  /** The event that began the step, or that asked for its approval. */
  readonly id: string;
  readonly status: Span["kind"] | "denied";
  /** Oldest first. */
  readonly spans: readonly Span[];
  readonly offers: readonly Offer[];
}

interface SessionFacts {
  readonly session: string;
  /** The session's own, decoded and in order. */
  readonly events: readonly RecordedEvent[];
  /** Every question. An approval names its session only in its evidence. */
  readonly questions: readonly Question[];
  readonly now: string;
}

type StepEvent = EventOf<typeof StepStarted | typeof StepCompleted | typeof StepFailed | typeof StepThrew>;

/** In the order in which they began. */
export function stepLanes(rows: Index, { session, events, questions, now }: SessionFacts): StepLane[] {
  const isRunning = runningSessions(rows, now).has(session);
  const byKey = new Map<string, StepEvent[]>();
  for (const event of events as readonly StepEvent[])
    if (/^_?step\./.test(event.type) && !event.undecoded) append(byKey, event.data.key, event);
  const approvals = new Map(questions.flatMap((question) => approvalIn(question, session)));
  const records = [...stepsIn(rows, session)];
  const lanes = records.map((record, index): StepLane => {
    const { key, startedBy: id, at } = record.step;
    const status = record.step.status === "unknown" && isRunning ? "running" : record.step.status;
    const own = attemptsIn(byKey.get(key) ?? [], status);
    // A fork has its source's steps, and not their events.
    const attempts: Span[] = own.length > 0 ? own : [{ kind: status, text: "Recorded", from: at, to: at }];
    const approval = approvals.get(key);
    approvals.delete(key);
    const spans = [approval ? waitFor(approval) : [], attempts, sleepIn(record, records[index + 1]?.step)];
    return {
      key,
      id,
      status,
      spans: spans.flat(),
      offers: status === "unknown" ? unknownStepOffers(session, key) : [],
    };
  });
  const unstarted = [...approvals].map(([key, question]): StepLane => {
    const status = approvalOf(question) === "denied" ? "denied" : "waiting";
    return { key, id: question.id, status, spans: [waitFor(question)], offers: questionOffers(question) };
  });
  const startOf = ({ spans }: StepLane): string => spans[0]?.from ?? "";
  return [...lanes, ...unstarted].sort((one, other) => compareText(startOf(one), startOf(other)));
}

/** `last` is the step's status now, which an attempt with no result has only if it is the last. */
function attemptsIn(events: readonly StepEvent[], last: Span["kind"]): Span[] {
  const spans: Span[] = [];
  const attempts = new Map<number, number>();
  for (const { type, at, data } of events) {
    const text = `Attempt ${data.attempt}`;
    if (!attempts.has(data.attempt)) {
      const before = spans.at(-1);
      if (before?.kind === "waiting") spans[spans.length - 1] = { ...before, to: at };
      attempts.set(data.attempt, spans.push({ kind: "unknown", text, from: at, to: null }) - 1);
    }
    const index = attempts.get(data.attempt) as number;
    const { from } = spans[index] as Span;
    if (type === "step.completed") spans[index] = { kind: "completed", text, from, to: at };
    if (type === "step.failed")
      spans[index] = { kind: "failed", text: `${text}: ${data.error}`, from, to: at };
    if (type === "_step.threw" && data.retry !== null)
      spans.push({ kind: "waiting", text: `Before retry ${data.retry}`, from: at, to: null });
  }
  return spans.map((span, index) =>
    span.kind === "unknown" && index === spans.length - 1 ? { ...span, kind: last } : span,
  );
}

function approvalIn(question: Question, session: string): [key: string, Question][] {
  const [evidence = ""] = question.evidence;
  const ending = approvalSubject(session);
  return evidence.endsWith(ending)
    ? [[evidence.slice(evidence.indexOf('"') + 1, -ending.length), question]]
    : [];
}

function waitFor({ question, at, resolution }: Question): Span {
  return { kind: "waiting", text: `For approval: ${question}`, from: at, to: resolution?.at ?? null };
}

/** `sleep` records its end as a step's result. A step is taken for one if no other began before that time. */
function sleepIn({ step, input, result }: StepRecord, next: Step | undefined): Span[] {
  const until = input === null && /^\d{13}(?:\.\d+)?$/.test(result?.json ?? "") ? Number(result?.json) : 0;
  const to = new Date(until).toISOString();
  const isSleep = to > step.at && (next === undefined || next.at >= to);
  return isSleep ? [{ kind: "waiting", text: "Until a recorded time", from: step.at, to }] : [];
}
