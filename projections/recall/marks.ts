// Flags for the sort of thing that a document says. Each is one bit.
import type { Facet } from "./documents.js";

export const MARKS = { changes: 1, next: 2, traps: 4, reason: 8, time: 16, asks: 32, knowledge: 64 } as const;

/** Words that introduce a reason. */
export const REASON =
  /\b(?:because|so that|otherwise|due to|caused by|in order to|to (?:avoid|prevent|stop)|since (?:it|they|the|we|an?|this)|(?:why|reasons?|rationale):)|, (?:so|since) |因为|原因/i;
const TIME =
  /\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this) (?:night|week|weekend|month|year|sprint|release|[a-z]{3,6}day)|(?:19|20)\d\d)\b/i;
const TRAP = /\b(?:gotcha|beware|pitfall|trap|watch out|be careful|flaky)\b/i;

export function marksOf(text: string, facets: readonly Facet[], isKnowledge: boolean): number {
  return (
    facets.reduce((marks, facet) => marks | MARKS[facet], 0) |
    (TRAP.test(text) ? MARKS.traps : 0) |
    (REASON.test(text) ? MARKS.reason : 0) |
    (TIME.test(text) ? MARKS.time : 0) |
    (/[?？]/.test(text) ? MARKS.asks : 0) |
    (isKnowledge ? MARKS.knowledge : 0)
  );
}
