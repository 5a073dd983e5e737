// Indexes from each session, or each value of a field, to the stretches of the log that hold its events.
// They are verified when they are read.

import { REVISIONS } from "../../../generated/revisions.js";
import type { EventDefinition, LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import type { Lookup, Rows } from "../../../projections/kernel/projection.js";
import { sha256Hex } from "../log/digest.js";
import { NO_ID } from "../log/ids.js";
import type { Line } from "../log/line.js";
import { firstIdOf } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import type { Head } from "../log/seal.js";
import type { Decoded } from "./decode.js";
import { decoded, storedEvent } from "./decode.js";
import type { Fold } from "./folds.js";
import { definitionText } from "./folds.js";

/** The commits of a chain after `from`, up to `to`. */
export interface Stretch {
  readonly chain: string;
  readonly from: Head;
  readonly to: Head;
  readonly firstId: string;
}

/** A stream's newest stretches, after `earlier` full pages of them. */
interface Page {
  readonly earlier: number;
  readonly stretches: readonly Stretch[];
}

const SESSION_FIELD = Buffer.from('"session":');
/** Each save rewrites the newest page of every stream that grew, so pages are short. */
const PAGE_LENGTH = 8;
const MAX_STRETCH_BYTES = 32 * 1024;
/** Verifying this much of other streams costs about as much as a second read of a file. */
const MAX_GAP_BYTES = 4 * 1024;

function streamIndex(log: LogName): Fold {
  return {
    name: `cairn.streams.${log}`,
    log,
    revision: REVISIONS.engine ?? null,
    wordsOf: [],
    step: (rows, commit, line) => {
      const session = line.facts.includes(SESSION_FIELD) ? storedEvent(commit, line).session : undefined;
      if (session !== undefined) note(rows, session, commit);
      return undefined;
    },
  };
}

export const STREAM_INDEXES: Readonly<Record<LogName, Fold>> = {
  work: streamIndex("work"),
  activity: streamIndex("activity"),
};

/** The stream of the events that cannot be decoded and do not show the field. Any read might want them. */
export const UNREADABLE = "";

export function streamOfValue(value: unknown): string {
  return sha256Hex(JSON.stringify(value)).slice(0, 24);
}

/** It covers every event, as `definitions` decode them, so a read finds by index what it would find without. */
export function fieldIndex(
  log: LogName,
  field: string,
  definitions: ReadonlyMap<string, EventDefinition>,
): Fold {
  const noteValue = (rows: Rows<unknown>, commit: Commit, event: RecordedEvent): void => {
    const value = (event.data as JsonRecord | null)?.[field];
    if (value === null || ["string", "number", "boolean"].includes(typeof value))
      note(rows, streamOfValue(value), commit);
  };
  return {
    name: `cairn.field.${log}.${field}`,
    log,
    revision: sha256Hex(
      [REVISIONS.engine, ...Array.from(definitions.values(), definitionText).sort()].join("\n"),
    ),
    wordsOf: "all",
    step: (rows, commit, line) => {
      const stored = storedEvent(commit, line);
      const noteDecoded = (event: RecordedEvent | null): void => noteValue(rows, commit, event ?? stored);
      const noteUnreadable = (): void =>
        field in (stored.data as JsonRecord) ? noteDecoded(null) : note(rows, UNREADABLE, commit);
      let event: Decoded;
      try {
        event = decoded(definitions.get(line.type), stored, line.block.source);
      } catch {
        return void noteUnreadable();
      }
      return event instanceof Promise ? event.then(noteDecoded, noteUnreadable) : void noteDecoded(event);
    },
  };
}

function note(rows: Rows<unknown>, stream: string, commit: Commit): void {
  const page = (rows.get(`:${stream}`) as Page | undefined) ?? { earlier: 0, stretches: [] };
  const last = page.stretches.at(-1);
  if (last?.to.seal === commit.seal) return;
  const stretches = extended(page.stretches, commit);
  const isFull = stretches.length > PAGE_LENGTH;
  if (isFull) rows.set(`${page.earlier}:${stream}`, stretches.splice(0, PAGE_LENGTH));
  rows.set(`:${stream}`, { earlier: page.earlier + Number(isFull), stretches });
}

function extended(stretches: readonly Stretch[], commit: Commit): Stretch[] {
  const { chain, number, seal, prev, end, lines } = commit;
  const to = { number, seal, end, lastId: (lines.at(-1) as Line).id };
  const last = stretches.at(-1);
  const { block, start } = lines[0] as Line;
  // A commit begins with a line feed.
  const from = { number: number - 1, seal: prev, end: block.offset + start - 1, lastId: NO_ID };
  const next = { chain, from, to, firstId: firstIdOf(commit) };
  return last !== undefined && canJoin(last, next, MAX_GAP_BYTES)
    ? stretches.with(-1, { ...last, to })
    : [...stretches, next];
}

function canJoin(one: Stretch, { chain, from, to }: Stretch, maxGap: number): boolean {
  if (one.chain !== chain) return false;
  return (
    one.to.end === to.end || (from.end - one.to.end <= maxGap && to.end - one.from.end <= MAX_STRETCH_BYTES)
  );
}

/** Fewer and longer stretches, for a store where each read is a round trip. */
export function joined(stretches: readonly Stretch[]): Stretch[] {
  const longer: Stretch[] = [];
  for (const next of stretches) {
    const last = longer.at(-1);
    if (last !== undefined && canJoin(last, next, MAX_STRETCH_BYTES))
      longer[longer.length - 1] = { ...last, to: next.to };
    else longer.push(next);
  }
  return longer;
}

/** Oldest first. */
export function stretchesOf(rows: Lookup<unknown>, stream: string): Stretch[] {
  const { earlier = 0, stretches = [] } = (rows.get(`:${stream}`) as Page | undefined) ?? {};
  const pages = Array.from({ length: earlier }, (_, page) => rows.get(`${page}:${stream}`) as Stretch[]);
  return [...pages.flat(), ...stretches];
}
