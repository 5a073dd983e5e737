// The fold of durable steps, and the errors that a recorded step can cause for a call.
import { CairnError } from "../kernel/errors.js";
import type { EventOf, RecordedEvent } from "../kernel/event.js";
import { shellWords } from "../kernel/text.js";
import type { Index, IndexRows } from "../shared/rows.js";
import { addMember, membersOf, removeMember } from "../shared/sorted.js";
import type { BoundaryPassed, StepCompleted, StepFailed, StepStarted, StepThrew } from "./events.js";
import {
  nameIn,
  type Prompt,
  SESSION_SETS,
  type SessionRecord,
  STEPS,
  type Step,
  type StepRecord,
} from "./records.js";
import { storedOf } from "./stored.js";

export type StepEvent = EventOf<typeof StepStarted | typeof StepCompleted | typeof StepFailed>;

export function saveStep(rows: IndexRows, session: string, record: StepRecord, before?: Step): void {
  const { key, status, startedBy } = record.step;
  STEPS.set(rows, [session, key], record);
  if (before?.status === "unknown")
    removeMember(rows, SESSION_SETS.unknownSteps(session), `${before.startedBy} ${key}`);
  if (status === "unknown") addMember(rows, SESSION_SETS.unknownSteps(session), `${startedBy} ${key}`);
  if (before?.startedBy === startedBy) return;
  if (before !== undefined) removeMember(rows, SESSION_SETS.steps(session), `${before.startedBy} ${key}`);
  addMember(rows, SESSION_SETS.steps(session), `${startedBy} ${key}`);
}

function begun({ turns }: SessionRecord, { id, at }: RecordedEvent, key: string): Step {
  const progress = { status: "unknown", attempt: 1, startedBy: id, endedBy: null, error: null } as const;
  return { key, kind: "step", ...progress, turn: turns, at, isNested: false };
}

/** If two processes start the same attempt, the first wins. The first result of a step is final. */
export function takesEffect(last: Step | undefined, type: string, attempt: number): boolean {
  if (last?.status === "completed") return false;
  const ahead = attempt - (last?.attempt ?? 0);
  return type === "step.completed" || ahead > 0 || (ahead === 0 && type === "step.failed");
}

export function applyStep(rows: IndexRows, session: SessionRecord, event: StepEvent): void {
  const { key, attempt, isNested } = event.data;
  const before = STEPS.get(rows, [session.id, key]);
  const last = before?.step;
  if (!takesEffect(last, event.type, attempt)) return;
  const isNew = attempt > (last?.attempt ?? 0);
  const step = isNew || !last ? { ...begun(session, event, key), attempt, isNested } : last;
  const input = event.data.input ?? (isNew ? null : (before?.input ?? null));
  const save = (changes: Partial<Step>, result: StepRecord["result"] = null): void =>
    saveStep(rows, session.id, { step: { ...step, ...changes }, input, result }, last);

  if (event.type === "step.completed")
    save({ status: "completed", endedBy: event.id, error: null }, storedOf(event));
  else if (event.type === "step.started") save({});
  else save({ status: "failed", endedBy: event.id, error: event.data.error });
}

export function applyThrown(rows: IndexRows, session: string, { data }: EventOf<typeof StepThrew>): void {
  const { key, attempt, retry, json } = data;
  const record = STEPS.get(rows, [session, key]);
  if (record?.step.status === "failed" && record.step.attempt === attempt)
    STEPS.set(rows, [session, key], { ...record, thrown: { retry, json } });
}

/** Whether this call failed for good, and another step began afterwards. The steps `around` it do not count. */
export function wasHandled(
  rows: Index,
  session: string,
  record: StepRecord,
  input: string | null,
  around: readonly string[],
): boolean {
  const { step, thrown } = record;
  if (thrown?.retry !== null || differs(record, "step", input)) return false;
  for (const member of membersOf(rows, SESSION_SETS.steps(session), step.endedBy as string))
    if (![step.key, ...around].includes(nameIn(member))) return true;
  return false;
}

/** A boundary with a key is a step, whose result is the messages that it delivered. */
export function applyBoundary(
  rows: IndexRows,
  session: SessionRecord,
  event: EventOf<typeof BoundaryPassed>,
  delivered: readonly Prompt[],
): void {
  const { key } = event.data;
  if (key === null || STEPS.get(rows, [session.id, key]) !== undefined) return;
  const step: Step = {
    ...begun(session, event, key),
    kind: "boundary",
    status: "completed",
    endedBy: event.id,
  };
  saveStep(rows, session.id, {
    step,
    input: null,
    result: { json: JSON.stringify(delivered), blob: null },
  });
}

/** Whether the call differs from the one recorded under its key. A missing input matches any input. */
export function differs({ step, input }: StepRecord, kind: Step["kind"], given: string | null): boolean {
  return step.kind !== kind || (input !== null && given !== null && input !== given);
}

export function reusedKey(session: string, key: string): CairnError {
  return new CairnError(
    "RUN_DIVERGED",
    `Step "${key}" of session ${session} was recorded with other input, so its result would be wrong here.`,
    "Give this call a key of its own, or fork the session from before that step.",
  );
}

/** Refuses a call whose key was used with other input, or whose last attempt may have taken effect. */
export function requireCallable(
  session: string,
  record: StepRecord,
  input: string | null,
  isIdempotent = false,
): void {
  const { key, at, status } = record.step;
  if (status !== "failed" && differs(record, "step", input)) throw reusedKey(session, key);
  if (status !== "unknown" || isIdempotent) return;
  const resolve = shellWords(["cairn", "step", "resolve", key, "--session", session]);
  throw new CairnError(
    "STEP_UNKNOWN",
    `Step "${key}" began at ${at} and has no result. It is still running, or its process died.`,
    `Find out whether it took effect. If so: ${resolve} --result JSON. If not: ${resolve} --rerun`,
  );
}
