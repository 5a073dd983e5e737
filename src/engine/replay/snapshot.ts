// A snapshot is a manifest, replaced atomically, that names a cursor and the segments that hold its rows.

import type { LogName } from "../../../projections/kernel/event.js";
import { type Host, SYSTEM_HOST } from "../host.js";
import { correctionBytes } from "../log/corrections.js";
import { sha256Hex } from "../log/digest.js";
import { firstIdAfter, lastIdAt, NO_ID } from "../log/ids.js";
import { bytesUnder, type Cursor } from "../log/merge.js";
import type { ChainInfo } from "../log/source.js";
import type { Cache, Store } from "../stores/store.js";
import type { Fold } from "./folds.js";
import { CacheLost, pack, Segment, type SegmentInfo, unpack } from "./segment.js";
import { Table } from "./table.js";

/** How far into the log a fold has got. */
export interface LogPosition {
  readonly cursor: Cursor;
  /** The order of the last commit that was folded. One that sorts before it has arrived late. */
  readonly order: string;
}

export interface FoldProgress extends LogPosition {
  readonly table: Table;
}

interface Manifest extends LogPosition {
  readonly segments: readonly SegmentInfo[];
}

const MANIFEST = "manifest";
/** A file with some of the replaced manifests, oldest first, for when another clone's commits arrive late. */
const EARLIER = "earlier";
/** An unnamed segment that is younger than this may belong to a manifest that is about to be written. */
const ORPHAN_AGE_MS = 60_000;

export class Snapshots {
  readonly #cache: Cache;
  readonly #host: Host;
  readonly #folder: string;
  readonly #revision: string;
  readonly #isShared: boolean;

  /** A snapshot is valid only for the same revision of the fold's code, and the same corrections in `chains`. */
  constructor(
    { cache, host = SYSTEM_HOST }: Store,
    { name, log, revision }: Fold,
    chains: readonly ChainInfo[],
  ) {
    this.#cache = cache;
    this.#host = host;
    this.#folder = `${log}.${correctionBytes(chains)}.${sha256Hex(name).slice(0, 16)}`;
    this.#revision = `snapshot 1\n${name}\n${revision}`;
    this.#isShared = log === "work";
  }

  load(): FoldProgress | null {
    const manifest = this.#read<Manifest>(MANIFEST);
    return manifest && this.#progressOf(manifest);
  }

  /** Oldest first. */
  earlier(): FoldProgress[] {
    const present = this.#present();
    return (this.#read<Manifest[]>(EARLIER) ?? [])
      .filter(({ segments }) => segments.every(({ name }) => present.includes(name)))
      .map((manifest) => this.#progressOf(manifest));
  }

  /**
   * Returns the same rows with none of them unsaved, or the table as it was if the cache cannot be written.
   * The fold continued from `since`, so snapshots up to that position are still valid earlier states.
   */
  save({ table, cursor, order }: FoldProgress, since: LogPosition): Table {
    const kept = table.segments.slice(0, segmentsToKeep(table));
    const present = this.#present();
    // Another process merged them away, or the cache was deleted. A manifest must not name them.
    if (!kept.every(({ info }) => present.includes(info.name))) throw new CacheLost();

    const rows = table.rows(kept.length);
    if (rows.size > 0) {
      const segment = Segment.write(this.#cache, `${this.#folder}/${firstIdAfter(NO_ID, this.#host)}`, rows);
      if (segment === null) return table;
      kept.push(segment);
    }
    const manifest: Manifest = { cursor, order, segments: kept.map(({ info }) => info) };
    const replaced = [this.#read<Manifest[]>(EARLIER) ?? [], this.#read<Manifest>(MANIFEST) ?? []].flat();
    const past = replaced.filter((one) => this.#isShared && one.order <= since.order);
    const earlier = thinned(past, bytesUnder(cursor));
    if (this.#isShared && replaced.length > 0) this.#write(EARLIER, earlier);
    if (!this.#write(MANIFEST, manifest)) return table;

    const old = `${this.#folder}/${lastIdAt(this.#host.now() - ORPHAN_AGE_MS)}`;
    const [named, unnamed] = [segmentsOf([...earlier, manifest]), segmentsOf(replaced)];
    for (const name of present)
      if (!named.has(name) && (unnamed.has(name) || name < old)) this.#cache.remove(name);
    return new Table(kept);
  }

  /** Their segments go at a later save. */
  discardEarlier(): void {
    this.#cache.remove(`${this.#folder}/${EARLIER}`);
  }

  discard(): void {
    for (const name of this.#present()) this.#cache.remove(name);
  }

  #present(): string[] {
    return this.#cache.list(this.#folder).map((file) => `${this.#folder}/${file}`);
  }

  #progressOf({ segments, cursor, order }: Manifest): FoldProgress {
    return { table: new Table(segments.map((info) => new Segment(this.#cache, info))), cursor, order };
  }

  #read<Content>(file: string): Content | null {
    try {
      return unpack(`${this.#revision}\n${file}`, this.#cache.read(`${this.#folder}/${file}`)) as Content;
    } catch {
      return null;
    }
  }

  #write(file: string, content: unknown): boolean {
    return this.#cache.write(`${this.#folder}/${file}`, pack(`${this.#revision}\n${file}`, content));
  }
}

function segmentsOf(manifests: readonly Manifest[]): Set<string> {
  return new Set(manifests.flatMap(({ segments }) => segments.map(({ name }) => name)));
}

/** Keeps the oldest manifest at each doubling of distance, so a late commit replays only a few times its lateness. */
function thinned(manifests: readonly Manifest[], bytes: number): Manifest[] {
  const scales = manifests.map(({ cursor }) => Math.floor(Math.log2(bytes - bytesUnder(cursor))));
  return manifests.filter((_, index) => (scales[index] as number) > 0 && scales[index] !== scales[index - 1]);
}

/** A reader that began before an erasure can write the erased fields back, after the cache was cleared. */
export function clearIfOutdated(cache: Cache, log: LogName, chains: readonly ChainInfo[]): void {
  const current = correctionBytes(chains);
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
