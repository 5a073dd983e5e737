// Picks the documents with the highest scores, without sorting them all.
import * as Numbers from "fp-ts/lib/number.js";
import * as Ord from "fp-ts/lib/Ord.js";
import type { Index } from "../shared/rows.js";
import { documents, type IndexedDocument } from "./layout.js";

export type ScoredDocument = IndexedDocument & { readonly score: number };

export const bestFirst: Ord.Ord<{ readonly score: number }> = Ord.reverse(
  Ord.contramap(({ score }: { readonly score: number }) => score)(Numbers.Ord),
);

/** The `count` best documents. Of two that score the same, the newer comes first. */
export function best(
  indexes: readonly Index[],
  scores: readonly Float32Array[],
  count: number,
): ScoredDocument[] {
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
