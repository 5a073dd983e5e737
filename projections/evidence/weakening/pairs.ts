// Finds what became of each test between two trees, through moves and renames.

import { append } from "../../kernel/lists.js";
import { isAssertionWord } from "./bodies.js";
import { type DeclaredTest, fullName, testsIn } from "./declared.js";
import { mayHoldTests, type Side } from "./files.js";
import { spelling, wordsOf } from "./tokens.js";

export interface Pairing {
  /** Each earlier test, with what it became. */
  readonly pairs: ReadonlyMap<DeclaredTest, DeclaredTest>;
  readonly gone: readonly DeclaredTest[];
  readonly added: readonly DeclaredTest[];
}

/** The share of words that a test must keep to be the same test under another name. */
const LEAST_LIKENESS = 0.7;
/** Bounds the search for a test that was both renamed and edited. */
const MAX_CANDIDATES = 200;
const SYNTAX = /^(?:\W+|const|let|var|async|await|function|func|self|if|err|nil|t|testing|T)$/;

export function contentOf({ body, rows }: DeclaredTest): string[] {
  return wordsOf([...rows.flat(), ...body]);
}

/** A file that either side cannot give is left out, since nothing can be said of it. */
export async function pairTests(one: Side, other: Side, paths: readonly string[]): Promise<Pairing> {
  const [earlier, later] = [new Set<DeclaredTest>(), new Set<DeclaredTest>()];
  for (const path of paths.filter(mayHoldTests)) {
    const [before, after] = [await one.read(path), await other.read(path)];
    if (before === undefined || after === undefined) continue;
    const tests = testsIn(path, after ?? "");
    for (const test of tests) later.add(test);
    const isRewritten = (test: DeclaredTest): boolean => test.title === path && tests[0]?.title !== path;
    for (const test of testsIn(path, before ?? ""))
      if (tests.length === 0 || !isRewritten(test)) earlier.add(test);
  }

  const pairs = new Map<DeclaredTest, DeclaredTest>();
  const pairBy = (keyOf: (test: DeclaredTest) => string, least = 0): void => {
    const waiting = new Map<string, DeclaredTest[]>();
    for (const test of [...later].reverse()) append(waiting, keyOf(test), test);
    for (const test of earlier) {
      const candidates = waiting.get(keyOf(test)) ?? [];
      const place = least === 0 ? candidates.length - 1 : likest(test, candidates, least);
      const [match] = place === -1 ? [] : candidates.splice(place, 1);
      if (match === undefined) continue;
      pairs.set(test, match);
      earlier.delete(test);
      later.delete(match);
    }
  };
  pairBy((test) => `${test.file} ${fullName(test)} ${spelling(test.body)}`);
  pairBy((test) => `${test.title} ${spelling(test.body)}`);
  pairBy((test) => `${test.file} ${fullName(test)}`);
  pairBy((test) => spelling(test.body));
  pairBy(fullName);
  pairBy((test) => test.title, LEAST_LIKENESS / 2);
  pairBy((test) => test.file, LEAST_LIKENESS);
  pairBy(() => "", LEAST_LIKENESS);
  return { pairs, gone: [...earlier], added: [...later] };
}

const vocabularies = new WeakMap<DeclaredTest, ReadonlySet<string>>();

function vocabularyOf(test: DeclaredTest): ReadonlySet<string> {
  const words =
    vocabularies.get(test) ??
    new Set(contentOf(test).filter((word) => !SYNTAX.test(word) && !isAssertionWord(word)));
  vocabularies.set(test, words);
  return words;
}

function likest(test: DeclaredTest, candidates: readonly DeclaredTest[], least: number): number {
  const own = vocabularyOf(test);
  let [best, place] = [least, -1];
  for (let at = Math.max(0, candidates.length - MAX_CANDIDATES); at < candidates.length; at++) {
    const theirs = vocabularyOf(candidates[at] as DeclaredTest);
    const likeness = (2 * [...own].filter((word) => theirs.has(word)).length) / (own.size + theirs.size);
    if (likeness >= best) [best, place] = [likeness, at];
  }
  return place;
}
