import { type Review, reviewOf } from "../decisions/review.js";
import { type Entry, entryOf } from "../decisions/state.js";
import type { EventOf } from "../kernel/event.js";
import { defineIndex, type Projection, type Rows } from "../kernel/projection.js";
import { type Index, rowKind } from "../kernel/rows.js";
import { shelve, shelved, shelvesOf, unshelve, wordsOf } from "../recall/shelves.js";
import { MemoryProposed, MemoryReviewed, type MemoryStatus, SourceRetracted, SourcesRead } from "./events.js";

export type Memory = Entry &
  EventOf<typeof MemoryProposed>["data"] & {
    readonly status: MemoryStatus;
    /** The last one. */
    readonly review: Review | null;
    readonly supersededBy: string | null;
  };

export const memories = rowKind<Memory>("memory");
/** The reason, by the id of the event that was retracted. */
export const retractions = rowKind<string>("retracted");
/** By worktree. */
export const bookmarks = rowKind<EventOf<typeof SourcesRead>["data"]>("bookmark");
/** How many memories have each status. */
export const tallies = rowKind<number>("tally");

const GUARDS = "guards";
const RAREST_WORDS = 4;
const MOST_PER_WORD = 25;

/** Memories by id, and shelves that lead to them. */
export const memory: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.memory",
  version: 1,
  entities: [memories],
  events: [MemoryProposed, MemoryReviewed, SourceRetracted, SourcesRead],
  apply: (rows, event) => {
    if (event.type === "memory.proposed") propose(rows, event);
    else if (event.type === "memory.reviewed") review(rows, event);
    else if (event.type === "memory.sources_read") bookmarks.set(rows, event.data.worktree, event.data);
    else if (retractions.get(rows, event.data.source) === undefined)
      retractions.set(rows, event.data.source, event.data.reason);
  },
});

export function isCurrent({ status }: Memory): boolean {
  return status === "candidate" || status === "approved";
}

function propose(rows: Rows<unknown>, event: EventOf<typeof MemoryProposed>): void {
  const { id, data } = event;
  put(rows, { ...entryOf(event), ...data, status: "candidate", review: null, supersededBy: null });
  shelve(rows, id, [`proposed in ${data.workflow}`, ...wordsOf(data.text).map((word) => `said ${word}`)]);
}

function review(rows: Rows<unknown>, event: EventOf<typeof MemoryReviewed>): void {
  const { from, to, successor, digests } = event.data;
  const found = memories.get(rows, event.data.memory);
  if (found?.status !== from) return;
  const vouched = to === "approved" ? { digests } : {};
  put(rows, { ...found, ...vouched, status: to, review: reviewOf(event), supersededBy: successor });
  const older = to === "approved" ? memories.get(rows, found.supersedes ?? "") : undefined;
  if (older !== undefined && older.id !== found.id && isCurrent(older))
    put(rows, { ...older, status: "superseded", supersededBy: found.id });
}

function put(rows: Rows<unknown>, next: Memory): void {
  const { id, text, files, workflow, kind } = next;
  const before = memories.get(rows, id)?.status;
  memories.set(rows, id, next);
  if (before !== undefined) tallies.set(rows, before, (tallies.get(rows, before) ?? 0) - 1);
  tallies.set(rows, next.status, (tallies.get(rows, next.status) ?? 0) + 1);
  if ((before === "approved") === (next.status === "approved")) return;
  const names = [...shelvesOf({ text, files, workflow }), ...(kind === "guard" ? [GUARDS] : [])];
  (before === "approved" ? unshelve : shelve)(rows, id, names);
}

export function memoriesWith(index: Index, ids: Iterable<string>): Memory[] {
  return [...ids].flatMap((id) => memories.get(index, id) ?? []);
}

/** The approved ones. */
export function guardMemories(index: Index): Memory[] {
  return memoriesWith(index, shelved(index, GUARDS));
}

export function memoriesOf(index: Index, workflow: string): Memory[] {
  return memoriesWith(index, shelved(index, `proposed in ${workflow}`));
}

/** Memories of any status that could say the same as a text: those that share its rarest words. */
export function memoriesLike(index: Index, text: string): Memory[] {
  const rarest = wordsOf(text)
    .map((word) => shelved(index, `said ${word}`))
    .filter((ids) => ids.length > 0)
    .sort((one, other) => one.length - other.length)
    .slice(0, RAREST_WORDS);
  return memoriesWith(index, new Set(rarest.flatMap((ids) => ids.slice(-MOST_PER_WORD))));
}
