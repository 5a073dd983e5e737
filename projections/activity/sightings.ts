// Every observation that a hook or a transcript has recorded. There are millions, so they are kept as digests in
// a fixed number of rows: a row for each would cost ten times the memory, and now and then stall a hook to merge them.

import type { Lookup, Projection } from "../kernel/projection.js";
import { builtInProjection } from "../shared/projections.js";
import type { CallOutcome } from "./events.js";
import { OBSERVED_EVENTS } from "./state.js";

const ROWS = 2 ** 14;
/** An entry of a row is one of these marks and a digest in base 36. An event that is not a call counts as `ok`. */
const MARKS: Readonly<Record<CallOutcome, string>> = { ok: "+", failed: "-", unknown: "?" };
const OUTCOMES: Readonly<Record<string, CallOutcome>> = { "+": "ok", "-": "failed", "?": "unknown" };
const DIGITS_PER_HALF = 7;

/** A 32-bit multiplicative hash. Three of them, with different odd factors, give a row and 64 bits within it. */
function hash(text: string, factor: number): number {
  let state = factor;
  for (let index = 0; index < text.length; index++) {
    state = Math.imul(state ^ text.charCodeAt(index), factor);
    state ^= state >>> 15;
  }
  return state >>> 0;
}

function rowOf(sighting: string): string {
  return String(hash(sighting, 0x9e3779b1) % ROWS);
}

function digestOf(sighting: string): string {
  const half = (factor: number): string => hash(sighting, factor).toString(36).padStart(DIGITS_PER_HALF, "0");
  return half(0x85ebca6b) + half(0xc2b2ae35);
}

/** A later entry overrides an earlier one. */
function outcomeIn(row: string, digest: string): CallOutcome | undefined {
  return OUTCOMES[row.charAt(row.lastIndexOf(digest) - 1)];
}

/** Undefined if it has not been recorded. */
export function outcomeOf(rows: Lookup<string>, sighting: string): CallOutcome | undefined {
  return outcomeIn(rows.get(rowOf(sighting)) ?? "", digestOf(sighting));
}

/** Adds an observation to rows that are kept outside the projection. */
export function addObservation(rows: Map<string, string>, sighting: string): void {
  const row = rowOf(sighting);
  rows.set(row, (rows.get(row) ?? "") + MARKS.ok + digestOf(sighting));
}

export const sightings: Projection<string, "keyed"> = builtInProjection({
  name: "cairn.index.sightings",
  events: OBSERVED_EVENTS,
  initial: "",
  key: ({ data }) => (data.sighting === null ? [] : rowOf(data.sighting)),
  evolve: (row, { data }) => {
    const digest = digestOf(data.sighting as string);
    const isOpen = (outcomeIn(row, digest) ?? "unknown") === "unknown";
    return isOpen ? row + MARKS["outcome" in data ? data.outcome : "ok"] + digest : row;
  },
});
