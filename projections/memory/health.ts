// Finds the memories that need attention, and plans which to retire.

import type { Reviewer } from "../decisions/review.js";
import { type Draft, draft } from "../kernel/event.js";
import { append } from "../kernel/lists.js";
import { counted } from "../kernel/text.js";
import { daysBefore } from "../kernel/time.js";
import { MemoryReviewed, type MemoryStatus } from "./events.js";
import { covers, type Gist, gistOf } from "./likeness.js";
import { isCurrent, memories } from "./state.js";
import type { JudgedMemory, Knowledge } from "./trust.js";
import { describeDoubt } from "./views.js";

/** `extra` says nothing that `kept` does not. */
export interface Duplicate {
  readonly kept: JudgedMemory;
  readonly extra: JudgedMemory;
}

export interface Health {
  readonly approved: number;
  /** Candidates, oldest first, as are the lists below. */
  readonly backlog: readonly JudgedMemory[];
  readonly duplicates: readonly Duplicate[];
  /** Approved, and their files have changed since. */
  readonly stale: readonly JudgedMemory[];
  /** Erased, or with a source that was erased, retracted or retired. */
  readonly flagged: readonly JudgedMemory[];
  /** Approved long ago, and not again since. */
  readonly aged: readonly JudgedMemory[];
}

const MAX_COMPARED = 50;

export function isDiscredited({ isErased, doubts }: JudgedMemory): boolean {
  return isErased || doubts.length > 0;
}

/** Whether `--all` includes this memory when it approves, rejects or invalidates. */
export function isInBulkReview(found: JudgedMemory, to: MemoryStatus): boolean {
  if (to === "invalidated") return isDiscredited(found) || found.staleFiles.length > 0;
  return to === "rejected" || !isDiscredited(found);
}

/** `agedBefore` is a time in ISO 8601. */
export function healthOf(all: readonly JudgedMemory[], agedBefore: string): Health {
  const current = all.filter(isCurrent);
  const approved = current.filter(({ status }) => status === "approved");
  return {
    approved: approved.length,
    backlog: current.filter(({ status }) => status === "candidate"),
    duplicates: duplicatesAmong(current.filter((found) => !isDiscredited(found))),
    stale: approved.filter(({ staleFiles }) => staleFiles.length > 0),
    flagged: current.filter(isDiscredited),
    aged: approved.filter(({ review, at }) => (review?.at ?? at) < agedBefore),
  };
}

/** Whether `kept` can replace `extra` without losing a reader, a file, a warning or a pending replacement. */
function canReplace(kept: JudgedMemory, extra: JudgedMemory): boolean {
  const strength = ["fact", "gotcha", "guard"];
  return (
    (kept.scope === "project" || (kept.scope === extra.scope && kept.audience === extra.audience)) &&
    strength.indexOf(kept.kind) >= strength.indexOf(extra.kind) &&
    extra.files.every((path) => kept.files.includes(path)) &&
    (extra.supersedes === null || extra.status === "approved")
  );
}

/** The memories most worth keeping come first. Each is compared only with a few that share its rarest term. */
function duplicatesAmong(current: readonly JudgedMemory[]): Duplicate[] {
  const worth = ({ status, staleFiles }: JudgedMemory): number =>
    (status === "approved" ? 2 : 0) + (staleFiles.length === 0 ? 1 : 0);
  const entries = current
    .map((found) => ({ found, gist: gistOf(found.text) }))
    .sort(
      (one, other) =>
        worth(other.found) - worth(one.found) || other.gist.terms.length - one.gist.terms.length,
    );
  const keptWith = new Map<string, { found: JudgedMemory; gist: Gist }[]>();
  return entries.flatMap((entry) => {
    const terms = [...new Set(entry.gist.terms)];
    const [similar = []] = terms
      .map((term) => keptWith.get(term) ?? [])
      .sort((one, other) => one.length - other.length);
    const kept = similar
      .slice(-MAX_COMPARED)
      .find(({ found, gist }) => covers(gist, entry.gist) && canReplace(found, entry.found));
    if (kept !== undefined) return [{ kept: kept.found, extra: entry.found }];
    for (const term of terms) append(keptWith, term, entry);
    return [];
  });
}

/** A memory that is to be retired, and its status when that was planned. */
export interface Retirement {
  readonly id: string;
  readonly text: string;
  readonly from: MemoryStatus;
  readonly to: "superseded" | "invalidated" | "expired";
  readonly reason: string;
  readonly successor: string | null;
}

function retirement(found: JudgedMemory, to: Retirement["to"], reason: string, kept?: string): Retirement {
  return { id: found.id, text: found.text, from: found.status, to, reason, successor: kept ?? null };
}

export function retirementsFor({ duplicates, flagged }: Health): Retirement[] {
  return [
    ...duplicates.map(({ kept, extra }) =>
      retirement(extra, "superseded", `${kept.id} says the same`, kept.id),
    ),
    ...flagged.map((found) =>
      retirement(found, "invalidated", found.doubts.map(describeDoubt)[0] ?? "it was erased"),
    ),
  ];
}

/** Candidates expire if nobody reviews them within `days`. */
export function expiriesFor(candidates: readonly JudgedMemory[], days: number, now: string): Retirement[] {
  const oldest = daysBefore(now, days);
  const reason = `Nobody reviewed it in ${counted(days, "day")}.`;
  return candidates.filter(({ at }) => at < oldest).map((found) => retirement(found, "expired", reason));
}

/** Skips any memory that was reviewed since the plan was made, or whose successor was retired. */
export function retire(
  { memory }: Knowledge,
  planned: readonly Retirement[],
  { by, via }: Reviewer,
): Draft[] {
  return planned.flatMap(({ id, from, to, reason, successor }) => {
    const replacement = successor === null ? undefined : memories.get(memory, successor);
    const isDue =
      memories.get(memory, id)?.status === from && (replacement === undefined || isCurrent(replacement));
    return isDue
      ? [draft(MemoryReviewed, { memory: id, from, to, successor, via, by, reason, digests: [] })]
      : [];
  });
}
