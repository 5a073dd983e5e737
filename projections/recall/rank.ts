// Scores every document for a query: first by its words, and then also by the words of the best matches.

import type { Index } from "../shared/rows.js";
import { termsOf } from "../shared/terms.js";
import { best, type ScoredDocument } from "./best.js";
import { formsOf } from "./forms.js";
import { actorsNamed, postingCount, totalsOf } from "./layout.js";
import type { RecallQuery } from "./query.js";
import { Scorer } from "./scorer.js";
import { openingOf } from "./stems.js";

/** A term's weight when it matches another form of a word, or only its prefix, or is also an actor's name. */
const AS_FORM = 0.8;
const AS_OPENING = 0.4;
const AS_NAME = 0.5;

/**
 * Relevance feedback. The best `documents`, if they reach `floor` of the top score, give `terms` more terms, of
 * which the first has `weight`.
 */
const FEEDBACK = { documents: 10, floor: 0.6, terms: 10, weight: 0.25 };

/** One score for each document of each index. Zero is no match. */
export function scoresFor(indexes: readonly Index[], query: RecallQuery): Float32Array[] {
  const sums = indexes.map(totalsOf);
  const count = sums.reduce((sum, { documents }) => sum + documents, 0);
  const meanLength = sums.reduce((sum, { terms }) => sum + terms, 0) / count || 1;
  const rankings = indexes.map((index) => {
    const scorer = new Scorer(index, meanLength);
    const actors = new Set(query.terms.flatMap((term) => actorsNamed.get(index, term) ?? []));
    for (const term of query.terms) {
      const share = actorsNamed.get(index, term) === undefined ? 1 : AS_NAME;
      for (const [variant, weight] of variantsOf(indexes, term, query)) scorer.meet(variant, share * weight);
      scorer.settle();
    }
    return { scorer, actors, scores: scorer.weighed(query, actors) };
  });
  const first = rankings.map(({ scores }) => scores);
  // One word is a lookup, in which the best matches say little about what is wanted.
  if (query.terms.length < 2) return first;
  const related = relatedTerms(indexes, best(indexes, first, FEEDBACK.documents), query);
  return rankings.map(({ scorer, actors, scores }) => {
    for (const [term, weight] of related) {
      scorer.meet(term, weight);
      scorer.settle();
    }
    // Feedback changes the order of the matches, and adds none.
    const revised = scorer.weighed(query, actors);
    for (let document = 0; document < scores.length; document++)
      if (scores[document] === 0) revised[document] = 0;
    return revised;
  });
}

function documentsWith(indexes: readonly Index[], term: string): number {
  return indexes.reduce((sum, index) => sum + postingCount(index, term), 0);
}

/** BM25's inverse document frequency, of terms that count as one. */
function rarity(indexes: readonly Index[], terms: readonly string[]): number {
  const count = indexes.reduce((sum, index) => sum + totalsOf(index).documents, 0);
  const having = terms.reduce((sum, term) => sum + documentsWith(indexes, term), 0);
  return Math.log((count + 1) / (Math.min(having, count) + 0.5));
}

/** The terms that match a term of the query, with their weights. */
function variantsOf(indexes: readonly Index[], term: string, { stems }: RecallQuery): Map<string, number> {
  const variants = new Map([[term, rarity(indexes, [term])]]);
  const forms = formsOf(indexes, term, stems);
  // All forms count as one word, so that a rare form does not outrank the one that was asked for.
  const asForm = AS_FORM * rarity(indexes, [term, ...forms]);
  for (const form of forms) variants.set(form, asForm);
  const opening = openingOf(term);
  // If the prefix has no more postings than the term, no other word starts with it.
  if (opening !== null && documentsWith(indexes, opening) > documentsWith(indexes, term))
    variants.set(opening, AS_OPENING * rarity(indexes, [opening]));
  return variants;
}

/** The rare terms that the best documents use and the query lacks, with their weights. */
function relatedTerms(
  indexes: readonly Index[],
  found: readonly ScoredDocument[],
  query: RecallQuery,
): [string, number][] {
  const isUseful = (term: string): boolean =>
    !query.terms.includes(term) &&
    documentsWith(indexes, term) > 1 &&
    indexes.every((index) => actorsNamed.get(index, term) === undefined);
  const floor = FEEDBACK.floor * (found[0]?.score ?? 0);
  const support = new Map<string, number>();
  for (const { text, score } of found.filter((document) => document.score >= floor))
    for (const term of new Set(termsOf(text))) support.set(term, (support.get(term) ?? 0) + score);
  const ranked = [...support]
    .filter(([term]) => isUseful(term))
    .map(([term, score]) => ({ term, value: score * rarity(indexes, [term]) }))
    .sort((one, other) => other.value - one.value)
    .slice(0, FEEDBACK.terms);
  const highest = ranked[0]?.value ?? 1;
  return ranked.map(({ term, value }) => [
    term,
    (FEEDBACK.weight * rarity(indexes, [term]) * value) / highest,
  ]);
}
