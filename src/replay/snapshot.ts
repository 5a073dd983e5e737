// A snapshot is a manifest, replaced atomically, that names a cursor and the segments that hold its rows.
import type { LogName } from "../../projections/kernel/event.js";
import { sha256Hex } from "../log/digest.js";
import { firstIdAfter, lastIdAt, NO_ID } from "../log/ids.js";
import { mendedBytes } from "../log/mends.js";
import type { Cursor } from "../log/merge.js";
import type { ChainInfo } from "../log/source.js";
import type { Cache } from "../stores/store.js";
import type { Fold } from "./folds.js";
import { CacheLost, pack, Segment, type SegmentInfo, unpack } from "./segment.js";
import { Table } from "./table.js";

/** A projection's state and how far into the log it reaches. */
export interface Progress {
  readonly table: Table;
  readonly cursor: Cursor;
  /** The order of the last commit that was folded. One that sorts before it has arrived late. */
  readonly order: string;
}

interface Manifest {
  readonly cursor: Cursor;
  readonly order: string;
  readonly segments: readonly SegmentInfo[];
}

const MANIFEST = "manifest";
/** An unnamed segment that is younger than this may belong to a manifest that is about to be written. */
const ORPHAN_AGE_MS = 60_000;

export class Snapshots {
  readonly #cache: Cache;
  readonly #folder: string;
  readonly #revision: string;

  /** A snapshot counts only for the same revision of the fold's code, and the same mends among `chains`. */
  constructor(cache: Cache, { name, log, revision }: Fold, chains: readonly ChainInfo[]) {
    this.#cache = cache;
    this.#folder = `${log}.${mendedBytes(chains)}.${sha256Hex(name).slice(0, 16)}`;
    this.#revision = `snapshot 1\n${name}\n${revision}`;
  }

  load(): Progress | null {
    const manifest = this.#manifest();
    if (manifest === null) return null;
    const table = new Table(manifest.segments.map((info) => new Segment(this.#cache, info)));
    return { table, cursor: manifest.cursor, order: manifest.order };
  }

  /** Returns the same rows with none of them unsaved, or the table as it was if the cache cannot be written. */
  save({ table, cursor, order }: Progress): Table {
    const kept = table.segments.slice(0, segmentsToKeep(table));
    const present = this.#cache.list(this.#folder).map((file) => `${this.#folder}/${file}`);
    // Another process merged them away, or the cache was deleted. A manifest must not name them.
    if (!kept.every(({ info }) => present.includes(info.name))) throw new CacheLost();

    const rows = table.rows(kept.length);
    if (rows.size > 0) {
      const segment = Segment.write(this.#cache, `${this.#folder}/${firstIdAfter(NO_ID, Date.now())}`, rows);
      if (segment === null) return table;
      kept.push(segment);
    }
    const replaced = this.#manifest()?.segments.map(({ name }) => name) ?? [];
    const manifest: Manifest = { cursor, order, segments: kept.map(({ info }) => info) };
    if (!this.#cache.write(`${this.#folder}/${MANIFEST}`, pack(this.#revision, manifest))) return table;

    const old = `${this.#folder}/${lastIdAt(Date.now() - ORPHAN_AGE_MS)}`;
    for (const name of present) {
      const isNamed = manifest.segments.some((segment) => segment.name === name);
      if (!isNamed && (replaced.includes(name) || name < old)) this.#cache.remove(name);
    }
    return new Table(kept);
  }

  discard(): void {
    for (const file of this.#cache.list(this.#folder)) this.#cache.remove(`${this.#folder}/${file}`);
  }

  #manifest(): Manifest | null {
    try {
      return unpack(this.#revision, this.#cache.read(`${this.#folder}/${MANIFEST}`)) as Manifest;
    } catch {
      return null;
    }
  }
}

/** A reader that began before an erasure can write the erased words back, after the cache was cleared. */
export function clearIfOutdated(cache: Cache, log: LogName, chains: readonly ChainInfo[]): void {
  const current = mendedBytes(chains);
  const isOutdated = ([owner, bytes]: readonly string[]): boolean => owner === log && Number(bytes) < current;
  if (cache.folders().some((folder) => isOutdated(folder.split(".")))) cache.clear();
}

/** Each kept segment is over twice the size of all after it, so there are few and rows are rarely rewritten. */
function segmentsToKeep({ segments, changed }: Table): number {
  let count = segments.length;
  for (let rows = changed.size; count > 0; count--) {
    const { info } = segments[count - 1] as Segment;
    if (info.rows > 2 * rows) break;
    rows += info.rows;
  }
  return count;
}
