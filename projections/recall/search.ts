// From scores to hits: the best documents that this reader may see, each with how far it can be trusted.

import * as Numbers from "fp-ts/lib/number.js";
import * as Ord from "fp-ts/lib/Ord.js";
import { asOf, decisions, questions } from "../decisions/state.js";
import { compareText } from "../kernel/lists.js";
import { isCurrent, isRetracted, memories } from "../memory/state.js";
import {
  type Doubt,
  type Doubted,
  type DoubtedDecision,
  doubted,
  doubtsAbout,
  isFor,
  isWithheld,
  type Knowledge,
  type Reader,
} from "../memory/trust.js";
import type { Index } from "../shared/rows.js";
import type { DocumentKind } from "./documents.js";
import { documents, type IndexedDocument, seriesEnds } from "./layout.js";
import type { RecallQuery } from "./query.js";
import { scoresFor } from "./rank.js";

export type HitStatus = "approved" | "unreviewed" | "stale" | "superseded";

interface HitTrust {
  readonly standing: HitStatus;
  readonly supersededBy?: string | null;
  readonly doubts?: readonly Doubt[];
  /** Whether its files have changed is for the caller to find out. */
  readonly memory?: Doubted;
}

export type SearchMatch = IndexedDocument & HitTrust & { readonly score: number };

interface Search {
  readonly query: RecallQuery;
  readonly limit: number;
  readonly kinds: readonly DocumentKind[];
  readonly reader: Reader;
  readonly now: string;
}

const WEIGHTS: Readonly<Record<HitStatus, number>> = {
  approved: 1.2,
  unreviewed: 1,
  stale: 0.8,
  superseded: 0.5,
};

const bestFirst = Ord.reverse(Ord.contramap(({ score }: { readonly score: number }) => score)(Numbers.Ord));

function latestFirst(one: IndexedDocument, other: IndexedDocument): number {
  return compareText(other.at, one.at);
}

/** The `count` best documents. Of two that score the same, the newer comes first. */
function best(
  indexes: readonly Index[],
  scores: readonly Float32Array[],
  count: number,
): (IndexedDocument & { readonly score: number })[] {
  const top: { index: Index; number: number; score: number }[] = [];
  let floor = 0;
  for (const [place, index] of indexes.entries()) {
    const own = scores[place] as Float32Array;
    for (let number = own.length - 1; number >= 0; number--) {
      const score = own[number] as number;
      if (score <= floor || top.push({ index, number, score }) < 2 * count) continue;
      top.sort(bestFirst.compare).length = count;
      floor = top.at(-1)?.score ?? 0;
    }
  }
  return top
    .sort(bestFirst.compare)
    .slice(0, count)
    .map(({ index, number, score }) => ({
      ...(documents.get(index, String(number)) as IndexedDocument),
      score,
    }));
}

/** `indexes` begins with the work log's. */
export function search(
  indexes: readonly [Index, Index],
  knowledge: Knowledge,
  request: Search,
): SearchMatch[] {
  const { query, limit, kinds } = request;
  const scores = scoresFor(indexes, query);
  // Takes extra documents, since some will be hidden and their status changes the order.
  for (let count = 2 * limit + 10; ; count *= 8) {
    const found = best(indexes, scores, count);
    const matches = new Map<string, SearchMatch>();
    for (const document of found) {
      if (matches.has(document.eventId) || !kinds.includes(document.kind)) continue;
      const trust = trustIn(document, indexes[0], knowledge, request);
      // A superseded next step must not be followed.
      if (trust === null || (query.facet === "next" && trust.standing === "superseded")) continue;
      const isInOrderOfTime = query.facet === "changes" && query.terms.length === 0;
      const score = document.score * (isInOrderOfTime ? 1 : WEIGHTS[trust.standing]);
      matches.set(document.eventId, { ...document, ...trust, score });
    }
    if (matches.size >= limit || found.length < count)
      return [...matches.values()].sort(latestFirst).sort(bestFirst.compare).slice(0, limit);
  }
}

/** Null if it is not to be shown. */
function trustIn(
  { eventId, kind, series }: IndexedDocument,
  work: Index,
  knowledge: Knowledge,
  { reader, now }: Search,
): HitTrust | null {
  if (isRetracted(knowledge.memory, eventId)) return null;
  if (kind === "memory") {
    const found = memories.get(knowledge.memory, eventId);
    if (!found || !isFor(found, reader) || !(isCurrent(found) || found.status === "superseded")) return null;
    const memory = doubted(knowledge, found);
    return isWithheld(memory) ? null : { ...reviewed(memory), memory };
  }
  if (kind === "decision") {
    const decision = decisions.get(knowledge.decisionIndex, eventId);
    // With no decision of that id, the document is an answer to a question. Only the first answer counts.
    if (decision === undefined) {
      const isFirst = questions.get(knowledge.decisionIndex, series ?? "")?.resolution?.id === eventId;
      return { standing: isFirst ? "approved" : "superseded" };
    }
    const judged = { ...decision, doubts: doubtsAbout(knowledge, decision.sources) };
    return decision.status === "rejected" || isWithheld(judged) ? null : reviewed(judged);
  }
  if (kind === "question") {
    const question = questions.get(knowledge.decisionIndex, eventId);
    const status = question && asOf(question, now).status;
    if (status === "open") return { standing: "unreviewed" };
    return status === "expired" ? { standing: "stale" } : null;
  }
  const newest =
    kind === "handoff" || (kind === "plan" && series !== null) ? seriesEnds.get(work, series ?? "") : eventId;
  // Each edit of a plan stores its rules again.
  if (kind === "plan" && newest !== eventId) return null;
  return newest === eventId
    ? { standing: "unreviewed" }
    : { standing: "superseded", supersededBy: newest ?? null };
}

function reviewed({ status, supersededBy, doubts }: Doubted | DoubtedDecision): HitTrust {
  if (status === "superseded") return { standing: status, supersededBy };
  if (doubts.length > 0) return { standing: "stale", doubts };
  return { standing: status === "approved" ? status : "unreviewed" };
}
