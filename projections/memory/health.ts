// What needs attention among the memories, and the tidying that follows from it.

import type { Reviewer } from "../decisions/review.js";
import { type Draft, draft } from "../kernel/event.js";
import { append } from "../kernel/lists.js";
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
  /** They, or a source of theirs, were erased or no longer stand. */
  readonly flagged: readonly JudgedMemory[];
  /** Approved long ago, and not again since. */
  readonly aged: readonly JudgedMemory[];
}

const MAX_COMPARED = 50;

export function isDiscredited({ isErased, doubts }: JudgedMemory): boolean {
  return isErased || doubts.length > 0;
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

/** Nothing is lost if `kept` stands for `extra`: no reader, no file, no warning and no pending replacement. */
function canStandFor(kept: JudgedMemory, extra: JudgedMemory): boolean {
  const strength = ["fact", "gotcha", "guard"];
  return (
    (kept.scope === "project" || (kept.scope === extra.scope && kept.audience === extra.audience)) &&
    strength.indexOf(kept.kind) >= strength.indexOf(extra.kind) &&
    extra.files.every((path) => kept.files.includes(path)) &&
    (extra.supersedes === null || extra.status === "approved")
  );
}

/** Those that are better kept come first, and each is compared only with the few that share its rarest term. */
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
    const [rivals = []] = terms
      .map((term) => keptWith.get(term) ?? [])
      .sort((one, other) => one.length - other.length);
    const kept = rivals
      .slice(-MAX_COMPARED)
      .find(({ found, gist }) => covers(gist, entry.gist) && canStandFor(found, entry.found));
    if (kept !== undefined) return [{ kept: kept.found, extra: entry.found }];
    for (const term of terms) append(keptWith, term, entry);
    return [];
  });
}

/** A memory that is to be put away, and its state when that was planned. */
export interface Retirement {
  readonly id: string;
  readonly text: string;
  readonly from: MemoryStatus;
  readonly to: "superseded" | "invalidated" | "expired";
  readonly reason: string;
  readonly successor: string | null;
}

export function retirementsFor({ duplicates, flagged }: Health): Retirement[] {
  const away = ({ id, text, status }: JudgedMemory): Pick<Retirement, "id" | "text" | "from"> => ({
    id,
    text,
    from: status,
  });
  return [
    ...duplicates.map(({ kept, extra }) => ({
      ...away(extra),
      to: "superseded" as const,
      reason: `${kept.id} says the same`,
      successor: kept.id,
    })),
    ...flagged.map((found) => {
      const reason = found.doubts.map(describeDoubt)[0] ?? "it was erased";
      return { ...away(found), to: "invalidated" as const, reason, successor: null };
    }),
  ];
}

/** Leaves alone any memory that was reviewed since the plan was made, or whose successor was put away. */
export function retire(
  { memory }: Knowledge,
  planned: readonly Retirement[],
  { by, via }: Reviewer,
): Draft[] {
  return planned.flatMap(({ id, from, to, reason, successor }) => {
    const heir = successor === null ? undefined : memories.get(memory, successor);
    const isDue = memories.get(memory, id)?.status === from && (heir === undefined || isCurrent(heir));
    return isDue
      ? [draft(MemoryReviewed, { memory: id, from, to, successor, via, by, reason, digests: [] })]
      : [];
  });
}
