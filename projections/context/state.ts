import { type Authored, authoredOf } from "../decisions/state.js";
import { PROJECT } from "../handoff/state.js";
import type { EventOf } from "../kernel/event.js";
import { compareText } from "../kernel/lists.js";
import type { Projection } from "../kernel/projection.js";
import { addPostings, postedUnder, removePostings } from "../shared/postings.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { signatureOf } from "../shared/terms.js";
import { type ChangePlanned, CONTEXT_EVENTS, type ContextUsed, type SnapshotTaken } from "./events.js";

export type Snapshot = Authored & EventOf<typeof SnapshotTaken>["data"];

/** `receipt` is the event that applied it. */
export type DocumentChange = Authored &
  EventOf<typeof ChangePlanned>["data"] & { readonly receipt: string | null };

/** `regression` is the last run of the test for its leak. */
export type Use = Authored &
  EventOf<typeof ContextUsed>["data"] & {
    readonly regression: { readonly receipt: string; readonly hasPassed: boolean } | null;
  };

const snapshots = rowKind<Snapshot>("snapshot");
export const plannedChanges = rowKind<DocumentChange>("change");
export const uses = rowKind<Use>("use");
const useCount = rowKind<number>("uses");

const UNAPPLIED = "unapplied";

export function changeId(hash: string): string {
  return hash.slice(0, 12);
}

export const contextIndex: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.context",
  entities: [plannedChanges, uses],
  events: CONTEXT_EVENTS,
  apply: (rows, event) => {
    switch (event.type) {
      case "context.snapshot_taken":
        for (const place of [event.data.worktree, PROJECT])
          snapshots.set(rows, place, { ...authoredOf(event), ...event.data });
        return;
      case "context.change_planned":
        return putChange(rows, { ...authoredOf(event), ...event.data, receipt: null });
      case "context.change_applied": {
        const change = plannedChanges.get(rows, changeId(event.data.hash));
        return change?.receipt === null ? putChange(rows, { ...change, receipt: event.id }) : undefined;
      }
      case "context.used":
        uses.set(rows, event.id, { ...authoredOf(event), ...event.data, regression: null });
        useCount.set(rows, "", countOfUses(rows) + 1);
        return addPostings(rows, event.id, [`used under ${event.data.manifest}`, taskKey(event.data)]);
      case "context.leak_tested": {
        const { use: id, ...regression } = event.data;
        const use = uses.get(rows, id);
        return use && uses.set(rows, id, { ...use, regression });
      }
    }
  },
});

function putChange(rows: IndexRows, change: DocumentChange): void {
  const id = changeId(change.hash);
  plannedChanges.set(rows, id, change);
  removePostings(rows, id, [UNAPPLIED]);
  if (change.receipt === null) addPostings(rows, id, [UNAPPLIED]);
}

/** This worktree's last snapshot, else the project's. */
export function lastSnapshot(index: Index, worktree: string): Snapshot | null {
  return snapshots.get(index, worktree) ?? snapshots.get(index, PROJECT) ?? null;
}

/** The newest few, oldest first. */
export function unappliedChanges(index: Index): DocumentChange[] {
  return postedUnder(index, UNAPPLIED)
    .flatMap((id) => plannedChanges.get(index, id) ?? [])
    .sort((one, other) => compareText(one.id, other.id))
    .slice(-20);
}

export function usesUnder(index: Index, manifest: string): Use[] {
  return postedUnder(index, `used under ${manifest}`).flatMap((id) => uses.get(index, id) ?? []);
}

function taskKey({ manifest, task }: Pick<Use, "manifest" | "task">): string {
  return `task ${manifest} ${signatureOf(task)}`;
}

/** The id of the first use for the same task, under the same manifest. */
export function duplicateOfUse(index: Index, use: Pick<Use, "manifest" | "task">): string | undefined {
  return postedUnder(index, taskKey(use))[0];
}

export function countOfUses(index: Index): number {
  return useCount.get(index, "") ?? 0;
}
