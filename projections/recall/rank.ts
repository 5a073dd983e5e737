// Scores every document for a query: BM25, in which a term may also be met nearby in the same session.

import type { Index } from "../shared/rows.js";
import { formsOf } from "./forms.js";
import {
  actorsNamed,
  allTraits,
  COLUMNS,
  COUNT_LIMIT,
  postingCount,
  postingsOf,
  totalsOf,
  WIDTH,
} from "./layout.js";
import { MARKS } from "./marks.js";
import type { RecallQuery } from "./query.js";
import { openingOf } from "./stems.js";

/** BM25's k1 and b. Passages are short, so a repeat and a length both say little. */
const SATURATION = 0.8;
const BY_LENGTH = 0.3;

/** A term's weight when it matches another form of a word, or only its prefix, or is also an actor's name. */
const AS_FORM = 0.8;
const AS_OPENING = 0.4;
const AS_NAME = 0.5;

/** What a term is worth to the documents around the one that has it, and to the rest of its session. */
const NEARBY = { answer: 0.7, after: 0.5, before: 0.35, fade: 0.7, reach: 3, session: 0.2 };

/** Factors within a session. Its first document says what it is about, and one that asks is seldom the answer. */
const IN_SESSION = { first: 1.2, asks: 0.85 };

/** A term this common is near nearly everything, so spreading it would only cost time. */
const EVERYWHERE = { documents: 2000, share: 0.1 };

/** Factors for a document that is by the actor, of the period, or of the sort that the query names. */
const BOOSTS = { actor: 1.6, period: 2, wanted: 1.4, facet: 3, knowledge: 1.25 };

/** In a query with no terms, newer documents score slightly higher. */
const DAYS_TO_DOUBLE = 100_000;

const { length: LENGTH, day: DAY, actor: ACTOR, thread: THREAD, previous: PREVIOUS, marks: MARKED } = COLUMNS;

/** One score for each document of each index. Zero is no match. */
export function scoresFor(indexes: readonly Index[], query: RecallQuery): Float32Array[] {
  const sums = indexes.map(totalsOf);
  const count = sums.reduce((sum, { documents }) => sum + documents, 0);
  const meanLength = sums.reduce((sum, { terms }) => sum + terms, 0) / count || 1;
  const rarity = (...terms: string[]): number => {
    let having = 0;
    for (const term of terms) for (const index of indexes) having += postingCount(index, term);
    return Math.log((count + 1) / (Math.min(having, count) + 0.5));
  };
  return indexes.map((index) => {
    const scorer = new Scorer(index, meanLength);
    const actors = new Set<number>();
    for (const term of query.terms) {
      const named = actorsNamed.get(index, term) ?? [];
      for (const actor of named) actors.add(actor);
      const weight = named.length === 0 ? 1 : AS_NAME;
      const opening = openingOf(term);
      scorer.meet(term, weight * rarity(term));
      // All forms count as one word, so that a rare form does not outrank the one that was asked for.
      const forms = formsOf(indexes, term, query.stems);
      const asForm = weight * AS_FORM * rarity(term, ...forms);
      for (const form of forms) scorer.meet(form, asForm);
      // If the prefix has no more postings than the term, no other word starts with it.
      if (opening !== null && postingCount(index, opening) > postingCount(index, term))
        scorer.meet(opening, weight * AS_OPENING * rarity(opening));
      scorer.settle();
    }
    return scorer.finish(query, actors);
  });
}

class Scorer {
  readonly #index: Index;
  readonly #meanLength: number;
  readonly #traits: Int32Array;
  readonly #next: Int32Array;
  readonly #scores: Float32Array;
  readonly #threadScores: Float32Array;
  /** For the current term: the highest gain of each document and each thread. */
  readonly #gains: Float32Array;
  readonly #threadGains: Float32Array;

  constructor(index: Index, meanLength: number) {
    const { documents, threads } = totalsOf(index);
    this.#index = index;
    this.#meanLength = meanLength;
    this.#traits = allTraits(index);
    this.#next = new Int32Array(documents).fill(-1);
    this.#scores = new Float32Array(documents);
    this.#gains = new Float32Array(documents);
    this.#threadScores = new Float32Array(threads);
    this.#threadGains = new Float32Array(threads);
    for (let document = 0; threads > 0 && document < documents; document++) {
      const previous = this.#traits[document * WIDTH + PREVIOUS] as number;
      if (previous !== -1) this.#next[previous] = document;
    }
  }

  meet(term: string, weight: number): void {
    const [traits, next, gains] = [this.#traits, this.#next, this.#gains];
    const postings = postingsOf(this.#index, term);
    const isEverywhere = postings.length > Math.max(EVERYWHERE.documents, gains.length * EVERYWHERE.share);
    for (let place = 0; place < postings.length; place++) {
      const count = (postings[place] as number) % COUNT_LIMIT;
      const document = ((postings[place] as number) - count) / COUNT_LIMIT;
      const row = document * WIDTH;
      const bulk = 1 - BY_LENGTH + (BY_LENGTH * (traits[row + LENGTH] as number)) / this.#meanLength;
      const gain = (weight * count * (SATURATION + 1)) / (count + SATURATION * bulk);
      raise(gains, document, gain);
      const thread = traits[row + THREAD] as number;
      if (thread === -1 || isEverywhere) continue;
      raise(this.#threadGains, thread, gain);
      let [later, earlier] = [next[document] as number, traits[row + PREVIOUS] as number];
      if (later !== -1 && (traits[row + MARKED] as number) & MARKS.asks)
        raise(gains, later, gain * NEARBY.answer);
      for (let step = 0, share = gain; step < NEARBY.reach; step++, share *= NEARBY.fade) {
        if (later !== -1) {
          raise(gains, later, share * NEARBY.after);
          later = next[later] as number;
        }
        if (earlier !== -1) {
          raise(gains, earlier, share * NEARBY.before);
          earlier = traits[earlier * WIDTH + PREVIOUS] as number;
        }
      }
    }
  }

  /** Adds the current term's gains. A document counts a term once, however many of its neighbours have it. */
  settle(): void {
    moveInto(this.#scores, this.#gains);
    moveInto(this.#threadScores, this.#threadGains);
  }

  finish({ terms, facet, wanted, period }: RecallQuery, actors: ReadonlySet<number>): Float32Array {
    const [traits, scores] = [this.#traits, this.#scores];
    const facetMark = facet === null ? 0 : MARKS[facet];
    for (let document = 0, row = 0; document < scores.length; document++, row += WIDTH) {
      const marks = traits[row + MARKED] as number;
      const isInPeriod = period?.(traits[row + DAY] as number) ?? false;
      const boost = marks & MARKS.knowledge && facet !== "changes" ? BOOSTS.knowledge : 1;
      if (terms.length === 0 && facet !== null) {
        const recency = 1 + (traits[row + DAY] as number) / DAYS_TO_DOUBLE;
        scores[document] = marks & facetMark && (period === null || isInPeriod) ? boost * recency : 0;
        continue;
      }
      // Being in the period counts as much as a common word.
      let score = (scores[document] as number) + (isInPeriod ? 1 : 0);
      if (score === 0) continue;
      const thread = traits[row + THREAD] as number;
      // A document outside any session counts as its own session.
      score += NEARBY.session * (thread === -1 ? score : (this.#threadScores[thread] as number));
      if (thread !== -1 && traits[row + PREVIOUS] === -1) score *= IN_SESSION.first;
      if (thread !== -1 && marks & MARKS.asks) score *= IN_SESSION.asks;
      if (actors.size > 0 && actors.has(traits[row + ACTOR] as number)) score *= BOOSTS.actor;
      if (isInPeriod) score *= BOOSTS.period;
      if (marks & facetMark) score *= BOOSTS.facet;
      if (marks & wanted) score *= BOOSTS.wanted;
      scores[document] = score * boost;
    }
    return scores;
  }
}

function raise(values: Float32Array, place: number, value: number): void {
  if (value > (values[place] as number)) values[place] = value;
}

function moveInto(sums: Float32Array, gains: Float32Array): void {
  for (let place = 0; place < gains.length; place++) (sums[place] as number) += gains[place] as number;
  gains.fill(0);
}
