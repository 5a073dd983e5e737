// Lists of ids by file, word and workflow, so that a brief finds what bears on it without loading the rest.
import type { Rows } from "../kernel/projection.js";
import { type Index, rowKind } from "../kernel/rows.js";
import { termsOf } from "./terms.js";

/** What something is about, or what the work in hand is about. */
export interface Subject {
  readonly text: string;
  readonly files: readonly string[];
  readonly workflow: string | null;
}

const shelves = rowKind<string[]>("shelf");
const EVERYTHING = "everything";
const GENERAL = "general";
const MOST_TERMS = 40;
const MOST_FILES = 100;
const WEIGHTS = { file: 8, workflow: 4, general: 0.5 };

/** Oldest first. */
export function shelved(index: Index, shelf: string): readonly string[] {
  return shelves.get(index, shelf) ?? [];
}

export function shelve(rows: Rows<unknown>, id: string, names: readonly string[]): void {
  for (const name of new Set(names)) {
    const ids = shelves.get(rows, name) ?? [];
    ids.push(id);
    shelves.set(rows, name, ids);
  }
}

export function unshelve(rows: Rows<unknown>, id: string, names: readonly string[]): void {
  for (const name of new Set(names)) {
    const ids = shelves.get(rows, name) ?? [];
    const place = ids.lastIndexOf(id);
    if (place === -1) continue;
    ids.splice(place, 1);
    shelves.set(rows, name, ids.length === 0 ? null : ids);
  }
}

/** A path, and the folders that hold it. */
function lineage(path: string): string[] {
  const steps = path.split("/").slice(0, 32);
  return steps.map((_, index) => steps.slice(0, index + 1).join("/"));
}

export function wordsOf(text: string): string[] {
  return [...new Set(termsOf(text))].slice(0, MOST_TERMS);
}

function wordShelves(text: string): string[] {
  return wordsOf(text).map((word) => `word ${word}`);
}

export function shelvesOf({ text, files, workflow }: Subject): string[] {
  const ofFiles = files
    .slice(0, MOST_FILES)
    .flatMap((file) => [`file ${file}`, ...lineage(file).map((path) => `within ${path}`)]);
  return [
    EVERYTHING,
    ...(files.length === 0 ? [GENERAL] : ofFiles),
    ...(workflow === null ? [] : [`workflow ${workflow}`]),
    ...wordShelves(text),
  ];
}

/**
 * The ids that bear on the work, the closest first and then the newest. What names no file bears on all work,
 * and on work that names no file, anything may.
 */
export function bearingOn(index: Index, { text, files, workflow }: Subject, most: number): string[] {
  const scores = new Map<string, number>();
  const credit = (ids: Iterable<string>, weight: number): void => {
    for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + weight);
  };
  const newest = (shelf: string): readonly string[] => shelved(index, shelf).slice(-most);
  // A planned file may be a pattern, which stands for its folder.
  const paths = files.slice(0, MOST_FILES).map((file) => file.replace(/\/?[^/]*\*.*|\/$/s, ""));
  const ofFiles = paths.flatMap((path) => [`within ${path}`, ...lineage(path).map((step) => `file ${step}`)]);
  credit(new Set([...new Set(ofFiles)].flatMap(newest)), WEIGHTS.file);
  if (workflow !== null) credit(newest(`workflow ${workflow}`), WEIGHTS.workflow);
  credit(newest(files.length === 0 ? EVERYTHING : GENERAL), WEIGHTS.general);
  for (const shelf of wordShelves(text)) {
    const ids = shelved(index, shelf);
    // A word that many share says little.
    credit(ids.slice(-most), 1 / Math.sqrt(ids.length));
  }
  return [...scores]
    .filter(([, score]) => score >= WEIGHTS.general)
    .sort(([one, first], [other, second]) => second - first || (one < other ? 1 : -1))
    .slice(0, most)
    .map(([id]) => id);
}
