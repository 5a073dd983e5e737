import { compareText, distinct } from "../kernel/lists.js";
import { foldersAbove, stemOf } from "./paths.js";
import type { Index, IndexRows } from "./rows.js";
import { addMember, membersBackwards, removeMember, sizeOf, take } from "./sorted.js";
import { termsOf } from "./terms.js";

/** What a record, or the current work, is about. */
export interface Subject {
  readonly text: string;
  readonly files: readonly string[];
  readonly workflow: string | null;
}

export const EVERYTHING = "everything";
const GENERAL = "general";
const MAX_TERMS = 40;
const MAX_FILES = 100;
const WEIGHTS = { file: 8, workflow: 4, general: 0.5 };

/** The newest ids, oldest first. */
export function postedUnder(index: Index, key: string, most = Number.POSITIVE_INFINITY): string[] {
  return take(membersBackwards(index, key), most).reverse();
}

export function addPostings(rows: IndexRows, id: string, names: readonly string[]): void {
  for (const name of names) addMember(rows, name, id);
}

export function removePostings(rows: IndexRows, id: string, names: readonly string[]): void {
  for (const name of names) removeMember(rows, name, id);
}

/** A path, and the folders that hold it. */
function lineage(path: string): string[] {
  return [path, ...foldersAbove(path)].reverse().slice(1, 33);
}

export function distinctTerms(text: string): string[] {
  return distinct(termsOf(text)).slice(0, MAX_TERMS);
}

function termKeys(text: string): string[] {
  return distinctTerms(text).map((word) => `word ${word}`);
}

export function postingKeys({ text, files, workflow }: Subject): string[] {
  const ofFiles = files
    .slice(0, MAX_FILES)
    .flatMap((file) => [`file ${file}`, ...lineage(file).map((path) => `within ${path}`)]);
  return [
    EVERYTHING,
    ...(files.length === 0 ? [GENERAL] : ofFiles),
    ...(workflow === null ? [] : [`workflow ${workflow}`]),
    ...termKeys(text),
  ];
}

/**
 * The ids that are relevant to the work, best match first and then newest. A record that names no file is
 * relevant to all work. If the work names no file, every record is a candidate.
 */
export function relevantTo(index: Index, { text, files, workflow }: Subject, most: number): string[] {
  const scores = new Map<string, number>();
  const credit = (ids: Iterable<string>, weight: number): void => {
    for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + weight);
  };
  const newest = (key: string): readonly string[] => postedUnder(index, key, most);
  // A planned file may be a pattern. Its fixed folder is used instead.
  const paths = files.slice(0, MAX_FILES).map(stemOf);
  const ofFiles = paths.flatMap((path) => [`within ${path}`, ...lineage(path).map((step) => `file ${step}`)]);
  credit(new Set(distinct(ofFiles).flatMap(newest)), WEIGHTS.file);
  if (workflow !== null) credit(newest(`workflow ${workflow}`), WEIGHTS.workflow);
  credit(newest(files.length === 0 ? EVERYTHING : GENERAL), WEIGHTS.general);
  // A common term gets less weight.
  for (const key of termKeys(text)) credit(newest(key), 1 / Math.sqrt(sizeOf(index, key)));
  return [...scores]
    .filter(([, score]) => score >= WEIGHTS.general)
    .sort(([one, first], [other, second]) => second - first || compareText(other, one))
    .slice(0, most)
    .map(([id]) => id);
}
