import { type Review, reviewOf } from "../decisions/review.js";
import { type Authored, authoredOf } from "../decisions/state.js";
import type { EventOf } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { addPostings, distinctTerms, postedUnder, postingKeys, removePostings } from "../shared/postings.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { sizeOf } from "../shared/sorted.js";
import { MemoryProposed, MemoryReviewed, type MemoryStatus, SourceRetracted, SourcesRead } from "./events.js";

export type Memory = Authored &
  EventOf<typeof MemoryProposed>["data"] & {
    readonly status: MemoryStatus;
    /** The last review. */
    readonly review: Review | null;
    readonly supersededBy: string | null;
  };

export const memories = rowKind<Memory>("memory");
/** The reason, by the id of the event that was retracted. */
const retractions = rowKind<string>("retracted");
/** By worktree. */
export const bookmarks = rowKind<EventOf<typeof SourcesRead>["data"]>("bookmark");
export const CURRENT: readonly MemoryStatus[] = ["candidate", "approved"];

const withStatus = (status: MemoryStatus): string => `status ${status}`;
const saying = (word: string): string => `said ${word}`;
const GUARDS = "guards";
const SOURCED = "sourced";
const MAX_RARE_WORDS = 4;
const MAX_PER_WORD = 25;

/** Memories by id, and the posting lists that find them. */
export const memory: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.memory",
  entities: [memories],
  events: [MemoryProposed, MemoryReviewed, SourceRetracted, SourcesRead],
  apply: (rows, event) => {
    if (event.type === "memory.proposed") propose(rows, event);
    else if (event.type === "memory.reviewed") review(rows, event);
    else if (event.type === "memory.sources_read") bookmarks.set(rows, event.data.worktree, event.data);
    else if (!isRetracted(rows, event.data.source))
      retractions.set(rows, event.data.source, event.data.reason);
  },
});

export function isRetracted(index: Index, event: string): boolean {
  return retractions.get(index, event) !== undefined;
}

export function isCurrent({ status }: Memory): boolean {
  return CURRENT.includes(status);
}

function propose(rows: IndexRows, event: EventOf<typeof MemoryProposed>): void {
  const { id, data } = event;
  put(rows, { ...authoredOf(event), ...data, status: "candidate", review: null, supersededBy: null });
  addPostings(rows, id, [`proposed in ${data.workflow}`, ...distinctTerms(data.text).map(saying)]);
}

function review(rows: IndexRows, event: EventOf<typeof MemoryReviewed>): void {
  const { from, to, successor, digests } = event.data;
  const found = memories.get(rows, event.data.memory);
  if (found?.status !== from) return;
  const vouched = to === "approved" ? { digests } : {};
  put(rows, { ...found, ...vouched, status: to, review: reviewOf(event), supersededBy: successor });
  const older = to === "approved" ? memories.get(rows, found.supersedes ?? "") : undefined;
  if (older !== undefined && older.id !== found.id && isCurrent(older))
    put(rows, { ...older, status: "superseded", supersededBy: found.id });
}

function put(rows: IndexRows, next: Memory): void {
  const { id, text, files, workflow, kind } = next;
  const before = memories.get(rows, id)?.status;
  memories.set(rows, id, next);
  if (before !== undefined) removePostings(rows, id, [withStatus(before)]);
  addPostings(rows, id, [withStatus(next.status)]);
  if (next.sources.length > 0) (isCurrent(next) ? addPostings : removePostings)(rows, id, [SOURCED]);
  if ((before === "approved") === (next.status === "approved")) return;
  const names = [...postingKeys({ text, files, workflow }), ...(kind === "guard" ? [GUARDS] : [])];
  (before === "approved" ? removePostings : addPostings)(rows, id, names);
}

export function memoriesWith(index: Index, ids: Iterable<string>): Memory[] {
  return [...ids].flatMap((id) => memories.get(index, id) ?? []);
}

/** Oldest first. */
export function memoriesThatAre(index: Index, statuses: readonly MemoryStatus[]): Memory[] {
  return memoriesWith(index, statuses.flatMap((status) => postedUnder(index, withStatus(status))).sort());
}

/** The current memories that were drawn from events. */
export function sourcedMemories(index: Index): Memory[] {
  return memoriesWith(index, postedUnder(index, SOURCED));
}

export function candidateCount(index: Index): number {
  return sizeOf(index, withStatus("candidate"));
}

/** Only the approved ones. */
export function guardMemories(index: Index): Memory[] {
  return memoriesWith(index, postedUnder(index, GUARDS));
}

export function memoriesOf(index: Index, workflow: string): Memory[] {
  return memoriesWith(index, postedUnder(index, `proposed in ${workflow}`));
}

/** Memories of any status that could say the same as a text: those that share its rarest words. */
export function memoriesLike(index: Index, text: string): Memory[] {
  const rarest = distinctTerms(text)
    .map((word) => ({ key: saying(word), size: sizeOf(index, saying(word)) }))
    .filter(({ size }) => size > 0)
    .sort((one, other) => one.size - other.size)
    .slice(0, MAX_RARE_WORDS);
  return memoriesWith(index, new Set(rarest.flatMap(({ key }) => postedUnder(index, key, MAX_PER_WORD))));
}
