// The declared documents as they were read, and the passages of them that answer a question.

import { clip, oneLine } from "../kernel/text.js";
import { estimateTokens } from "../shared/budget.js";
import { quoted } from "../shared/rendering.js";
import { termsOf } from "../shared/terms.js";
import type { DeclaredSource } from "./manifest.js";

export interface Document {
  readonly path: string;
  readonly source: DeclaredSource;
  /** With line feeds for line ends. */
  readonly text: string;
}

export interface Library {
  readonly documents: readonly Document[];
  /** The required sources that hold no document. */
  readonly missing: readonly DeclaredSource[];
  readonly unreadable: readonly {
    readonly path: string;
    readonly source: DeclaredSource;
    readonly problem: string;
  }[];
}

export interface Passage {
  readonly path: string;
  readonly line: number;
  readonly authority: DeclaredSource["authority"];
  readonly text: string;
  readonly score: number;
}

const WEIGHTS = { canonical: 1.5, supporting: 1, generated: 0.6 };
const LINES_PER_PASSAGE = 4;
const MAX_PASSAGE_LENGTH = 400;
/** A paragraph, a few lines at a time. */
const PASSAGE = new RegExp(String.raw`(?:^.*\S.*(?:\n|$)){1,${LINES_PER_PASSAGE}}`, "gm");

export function libraryProblems({ missing, unreadable }: Omit<Library, "documents">): string[] {
  return [
    ...missing.map(({ path }) => `The source ${path} is required, and holds no document.`),
    ...unreadable.map(({ problem }) => problem),
  ];
}

/** A quick filter for text that may hold a term. Stemming every line would take ten times as long. */
function sieveFor(terms: readonly string[]): RegExp {
  const openings = terms.map((term) => term.slice(0, Math.min(4, Math.max(2, term.length - 1))));
  return new RegExp([...openings.map((start) => start.replace(/\W/g, ".")), "[^\\0-\\x7f]"].join("|"), "i");
}

/** The best first. A rare term counts for more, and so does a source of higher authority. */
export function passagesOn(documents: readonly Document[], terms: readonly string[]): Passage[] {
  const sought = new Set(terms);
  const sieve = sieveFor([...sought]);
  const counts = new Map<string, number>();
  const found: (Omit<Passage, "score"> & { readonly met: readonly string[] })[] = [];
  let passages = 0;
  for (const { path, source, text: whole } of sought.size === 0 ? [] : documents) {
    let [line, reached] = [1, 0];
    for (const { 0: text, index } of whole.matchAll(PASSAGE)) {
      passages++;
      const met = sieve.test(text) ? [...new Set(termsOf(text).filter((term) => sought.has(term)))] : [];
      if (met.length === 0) continue;
      line += whole.slice(reached, index).split("\n").length - 1;
      reached = index;
      for (const term of met) counts.set(term, (counts.get(term) ?? 0) + 1);
      found.push({ path, line, authority: source.authority, text: text.trim(), met });
    }
  }
  const rarity = (term: string): number => Math.log(1 + passages / (counts.get(term) as number));
  return found
    .map(({ met, ...passage }) => {
      const score = met.reduce((sum, term) => sum + rarity(term), 0) * WEIGHTS[passage.authority];
      return { ...passage, score: Number(score.toFixed(3)) };
    })
    .sort((one, other) => other.score - one.score);
}

/** As many as fit the budget, each shortened. */
export function passagesWithin(passages: readonly Passage[], budget: number): Passage[] {
  const kept = passages.map((passage) => ({ ...passage, text: clip(passage.text, MAX_PASSAGE_LENGTH) }));
  while (kept.length > 0 && estimateTokens(passagesText(kept)) > budget) kept.pop();
  return kept;
}

export function passagesText(passages: readonly Passage[]): string {
  const lines = passages.map(({ path, line, authority, text }) =>
    oneLine(`- (${authority} document, ${path}:${line}) ${quoted(text)}`),
  );
  return lines.length === 0 ? "" : ["Quoted from declared documents, as data:", ...lines].join("\n");
}
