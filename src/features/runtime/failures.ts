// What a step threw, kept well enough that code which told errors apart does the same after a restart.
import { messageOf } from "../../../projections/kernel/errors.js";
import { type Draft, draft, type EventOf } from "../../../projections/kernel/event.js";
import { clip } from "../../../projections/kernel/text.js";
import { StepFailed, type StepStarted, StepThrew } from "../../../projections/runtime/events.js";
import type { StepRecord } from "../../../projections/runtime/records.js";

/** The fields that all events of one attempt share. */
export type AttemptFields = EventOf<typeof StepStarted>["data"];

const MAX_ERROR_LENGTH = 4000;
const MAX_FIELDS = 16;
const MAX_FIELD_LENGTH = 200;
const MAX_REMEMBERED = 10_000;

/** `retry` is the number of the retry that is to follow, if one is. */
export function failureEvents(
  session: string,
  own: AttemptFields,
  thrown: unknown,
  retry: number | null,
): Draft[] {
  const error = clip(messageOf(thrown).toWellFormed(), MAX_ERROR_LENGTH);
  const named = thrown instanceof Error ? { name: thrown.name, ...(thrown as object) } : Object(thrown);
  const fields = Object.entries(typeof thrown === "object" ? named : {}).filter(([, value]) =>
    isSmall(value),
  );
  const json = JSON.stringify(isSmall(thrown) ? thrown : Object.fromEntries(fields.slice(0, MAX_FIELDS)));
  const { key, attempt } = own;
  return [
    draft(StepFailed, { ...own, error }, { session }),
    draft(StepThrew, { key, attempt, retry, json }, { session }),
  ];
}

function isSmall(value: unknown): boolean {
  return typeof value === "string"
    ? value.length <= MAX_FIELD_LENGTH
    : ["number", "boolean"].includes(typeof value);
}

/** A plain `Error` with the recorded message, name and simple fields, such as `code`. */
export function recordedFailure({ step, thrown }: StepRecord): unknown {
  const details: unknown = JSON.parse(thrown?.json ?? "{}");
  return typeof details === "object" ? Object.assign(new Error(step.error ?? ""), details) : details;
}

/** For each open ledger or run, the failures that it has been given, by their event's id. */
const given = new WeakMap<object, Set<string>>();

/** Notes that a caller is given this failure, and says whether that is news to it. */
export function isFirstSight(caller: object, failure: string): boolean {
  const ids = given.get(caller) ?? new Set<string>();
  given.set(caller, ids);
  if (ids.has(failure)) return false;
  if (ids.add(failure).size > MAX_REMEMBERED) ids.delete(ids.values().next().value as string);
  return true;
}
