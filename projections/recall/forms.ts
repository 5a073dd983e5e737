// Finds the other forms of a query's words, in languages other than English.
import { distinct } from "../kernel/lists.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { termsOf, withoutAccents } from "../shared/terms.js";
import { foreignWordsIn, stemsOf } from "./stems.js";

/** For each term of a query, the stems of the words that it came from. */
export type Stems = ReadonlyMap<string, readonly string[]>;

/** The terms of the words that have a stem. */
const termsByStem = rowKind<readonly string[]>("stem");
const stemmedWords = rowKind<true>("stemmed");

const MAX_FORMS = 64;
const SIEVE_LENGTH = 3;

/** Each word is stemmed once, when the index first meets it. */
export function addForms(rows: IndexRows, text: string): void {
  for (const word of foreignWordsIn(text)) {
    if (stemmedWords.get(rows, word)) continue;
    stemmedWords.set(rows, word, true);
    const [term] = termsOf(word);
    if (term === undefined) continue;
    for (const stem of stemsOf(word)) {
      const terms = termsByStem.get(rows, stem) ?? [];
      if (terms.length < MAX_FORMS && !terms.includes(term)) termsByStem.set(rows, stem, [...terms, term]);
    }
  }
}

export function stemsFor(query: string, terms: readonly string[]): Stems {
  const stems = new Map<string, string[]>();
  for (const word of foreignWordsIn(query)) {
    const [term = ""] = termsOf(word);
    if (terms.includes(term)) stems.set(term, distinct([...(stems.get(term) ?? []), ...stemsOf(word)]));
  }
  return stems;
}

/** The indexed terms that share a stem with `term`, apart from itself. */
export function formsOf(indexes: readonly Index[], term: string, stems: Stems): string[] {
  const forms = indexes.flatMap((index) =>
    (stems.get(term) ?? []).flatMap((stem) => termsByStem.get(index, stem) ?? []),
  );
  return distinct(forms).filter((form) => form !== term);
}

/** The terms of a text that share a stem with the query, for text that is in no index. */
export function formsIn(text: string, stems: Stems): string[] {
  const sought = new Set([...stems.values()].flat());
  if (sought.size === 0) return [];
  // Stemming is slow, and most words have no letters in common with a stem.
  const starts = distinct([...sought].map((stem) => stem.slice(0, SIEVE_LENGTH)));
  return foreignWordsIn(text)
    .filter((word) => {
      const plain = withoutAccents(word);
      return starts.some((start) => plain.includes(start)) && stemsOf(word).some((stem) => sought.has(stem));
    })
    .flatMap(termsOf);
}
