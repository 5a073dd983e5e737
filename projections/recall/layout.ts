// The rows of a search index. Documents are numbered from 0, and no row grows with their number.
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import type { DocumentKind } from "./documents.js";

/** One passage of one event. */
export interface IndexedDocument {
  readonly eventId: string;
  readonly kind: DocumentKind;
  readonly at: string;
  readonly actor: string;
  readonly text: string;
  readonly files: readonly string[];
  readonly series: string | null;
}

interface Totals {
  readonly documents: number;
  readonly terms: number;
  readonly actors: number;
  readonly threads: number;
}

/** What ranking needs of every document, as whole numbers. `previous` is in the same thread, and -1 if there is none. */
export const COLUMNS = { length: 0, day: 1, actor: 2, thread: 3, previous: 4, marks: 5 } as const;
export const WIDTH = 6;
type Traits = Record<keyof typeof COLUMNS, number>;

/** A posting is a document's number times this, plus how often it has the term. */
export const COUNT_LIMIT = 8;
const BLOCK = 1024;
const POSTINGS_PER_ROW = 4096;

export const documents = rowKind<IndexedDocument>("d");
export const totals = rowKind<Totals>("totals");
/** The numbers of the actors whose name has a term. */
export const actorsNamed = rowKind<number[]>("named");
/** The newest event of each series. */
export const seriesEnds = rowKind<string>("series");
const traitBlocks = rowKind<Int32Array>("traits");
/** A term's newest postings, and how many full rows came before them. */
const heads = rowKind<{ full: number; postings: number[] }>("t");
const fullRows = rowKind<Uint32Array>("p");

export function totalsOf(index: Index): Totals {
  return totals.get(index, "") ?? { documents: 0, terms: 0, actors: 0, threads: 0 };
}

export function addPosting(rows: IndexRows, term: string, document: number, count: number): void {
  const head = heads.get(rows, term) ?? { full: 0, postings: [] };
  if (head.postings.push(document * COUNT_LIMIT + Math.min(count, COUNT_LIMIT - 1)) === POSTINGS_PER_ROW) {
    fullRows.set(rows, `${head.full++} ${term}`, Uint32Array.from(head.postings));
    head.postings = [];
  }
  heads.set(rows, term, head);
}

export function postingCount(index: Index, term: string): number {
  const head = heads.get(index, term);
  return head === undefined ? 0 : head.full * POSTINGS_PER_ROW + head.postings.length;
}

/** Oldest first. */
export function postingsOf(index: Index, term: string): Uint32Array {
  const { full = 0, postings = [] } = heads.get(index, term) ?? {};
  const all = new Uint32Array(full * POSTINGS_PER_ROW + postings.length);
  for (let row = 0; row < full; row++)
    all.set(fullRows.get(index, `${row} ${term}`) as Uint32Array, row * POSTINGS_PER_ROW);
  all.set(postings, full * POSTINGS_PER_ROW);
  return all;
}

export function addTraits(rows: IndexRows, document: number, traits: Traits): void {
  const key = String(Math.floor(document / BLOCK));
  const block = traitBlocks.get(rows, key) ?? new Int32Array(BLOCK * WIDTH);
  const { length, day, actor, thread, previous, marks } = traits;
  block.set([length, day, actor, thread, previous, marks], (document % BLOCK) * WIDTH);
  traitBlocks.set(rows, key, block);
}

/** `WIDTH` numbers for each document. */
export function allTraits(index: Index): Int32Array {
  const blocks = Math.ceil(totalsOf(index).documents / BLOCK);
  const all = new Int32Array(blocks * BLOCK * WIDTH);
  for (let block = 0; block < blocks; block++)
    all.set(traitBlocks.get(index, String(block)) as Int32Array, block * BLOCK * WIDTH);
  return all;
}
