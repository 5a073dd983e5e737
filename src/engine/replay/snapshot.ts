// A snapshot is a manifest, replaced atomically, that names a position and the segments that hold its rows.

import { type Host, SYSTEM_HOST } from "../host.js";
import { isCorrectionChain } from "../log/corrections.js";
import { sha256Hex } from "../log/digest.js";
import { firstIdAfter, lastIdAt, NO_ID } from "../log/ids.js";
import type { Store } from "../stores/store.js";
import type { Fold } from "./folds.js";
import { filesOf, type Manifest, SnapshotFolder } from "./manifest.js";
import {
  bytesAt,
  type FoldProgress,
  type Listing,
  type LogPosition,
  lastIdOf,
  type Rest,
} from "./position.js";
import { CacheLost, Segment } from "./segment.js";
import { Table } from "./table.js";

/** An unnamed segment that is younger than this may belong to a manifest that is about to be written. */
const ORPHAN_AGE_MS = 60_000;
const MAX_HEADS_IN_MANIFEST = 128;
/** Between half this many and this many snapshots are kept at even distances along a log. */
const MILESTONES = 96;
/** A milestone keeps old segments on disk, so a short log gets few. */
const MIN_SNAPSHOTS_PER_MILESTONE = 64;
/** Each milestone may hold a head for each chain, so many chains mean fewer milestones. */
const MILESTONE_BYTES_PER_CHAIN = 4096;
const LARGE = { rows: 256, ratio: 4 };

/** A power of two, so that as the log grows, every second milestone stays one. */
export function milestoneBytes({ bytes, all }: Listing, host: Host): number {
  const least = Math.max(
    MIN_SNAPSHOTS_PER_MILESTONE * host.snapshotEveryBytes,
    all.length * MILESTONE_BYTES_PER_CHAIN,
  );
  return 2 ** Math.ceil(Math.log2(Math.max(least, bytes / MILESTONES)));
}

export class Snapshots {
  readonly #folder: SnapshotFolder;
  readonly #host: Host;
  readonly #fold: Fold;
  readonly #listing: Listing;

  /** A snapshot is valid only for the same revision of the fold's code, and the same corrections. */
  constructor({ cache, host = SYSTEM_HOST }: Store, fold: Fold, listing: Listing) {
    const { correctionBytes } = listing;
    const name = { log: fold.log, correctionBytes, fold: sha256Hex(fold.name).slice(0, 16) };
    this.#folder = new SnapshotFolder(cache, name);
    this.#host = host;
    this.#fold = fold;
    this.#listing = listing;
  }

  get isSetBack(): boolean {
    return this.#folder.read("manifest")?.isSetBack === true;
  }

  load(): FoldProgress | null {
    const manifest = this.#folder.read("manifest");
    return manifest?.revision === this.#fold.revision ? this.#progressOf(manifest) : null;
  }

  /** Oldest first. */
  earlier(): FoldProgress[] {
    return this.#folder.earlier(this.#fold.revision).map((manifest) => this.#progressOf(manifest));
  }

  /**
   * Returns the same rows with none of them unsaved, or the table as it was if the cache cannot be written.
   * The fold continued from `since`, so snapshots up to that position are still valid earlier states.
   */
  save(progress: FoldProgress, since: LogPosition): Table {
    const { table, order } = progress;
    const folder = this.#folder;
    const kept = table.segments.slice(0, segmentsToKeep(table));
    const present = folder.list();
    // Another process merged them away, or the cache was deleted. A manifest must not name them.
    if (!kept.every(({ info }) => present.includes(info.name))) throw new CacheLost();

    const rows = table.rows(kept.length);
    if (rows.size > 0) {
      const segment = Segment.write(folder, this.#newName(), rows);
      if (segment === null) return table;
      kept.push(segment);
    }
    const heads = this.#savedHeads(progress, present);
    if (heads === null) return table;
    const manifest: Manifest = { ...heads, order, segments: kept.map(({ info }) => info) };

    const revision = this.#fold.revision as string;
    const [stored, newest] = [folder.read("earlier"), folder.read("manifest")];
    const replaced = [...(stored?.manifests ?? []), ...(newest ? [newest] : [])];
    const valid = replaced.filter(
      (one) => (one === newest ? newest : stored)?.revision === revision && one.order <= since.order,
    );
    const earlier = thinned(valid, bytesAt(progress), milestoneBytes(this.#listing, this.#host));
    if (replaced.length > 0) folder.write("earlier", { revision, manifests: earlier });
    const corrections = this.#listing.awake.filter(({ chain }) => isCorrectionChain(chain));
    if (!folder.write("manifest", { ...manifest, revision, corrections, wordsOf: this.#fold.wordsOf }))
      return table;

    const old = lastIdAt(this.#host.now() - ORPHAN_AGE_MS);
    const [named, unnamed] = [new Set(filesOf([...earlier, manifest])), new Set(filesOf(replaced))];
    for (const name of present)
      if (!named.has(name) && (unnamed.has(name) || name < old)) folder.remove(name);
    return new Table(kept);
  }

  /** Their segments go at a later save. */
  discardEarlier(): void {
    this.#folder.remove("earlier");
  }

  discard(): void {
    for (const name of this.#folder.list()) this.#folder.remove(name);
  }

  #newName(): string {
    return firstIdAfter(NO_ID, this.#host);
  }

  #savedHeads(position: LogPosition, present: readonly string[]): Pick<Manifest, "cursor" | "rest"> | null {
    const { cursor, rest } = position;
    if (rest === undefined && Object.keys(cursor).length <= MAX_HEADS_IN_MANIFEST) return { cursor };
    const whole = (): Rest => ({
      name: `heads-${this.#newName()}`,
      bytes: bytesAt(position),
      lastId: lastIdOf(position),
      heads: () => cursor,
    });
    const { heads, ...apart } = rest ?? whole();
    const content = present.includes(apart.name) ? undefined : heads();
    if (content === null || (content && !this.#folder.write(apart.name, content))) return null;
    return { cursor: rest ? cursor : {}, rest: apart };
  }

  #progressOf({ segments, cursor, rest, order }: Manifest): FoldProgress {
    const table = new Table(segments.map((info) => new Segment(this.#folder, info)));
    return { table, cursor, order, rest: rest && { ...rest, heads: () => this.#folder.read(rest.name) } };
  }
}

/**
 * Keeps the first manifest after each milestone, so that any point of the past is near one. It also keeps the oldest
 * at each doubling of the distance from the end, so that a late commit replays only a few times its lateness.
 */
function thinned(manifests: readonly Manifest[], end: number, milestone: number): Manifest[] {
  const marks = manifests.map(bytesAt).map((bytes) => ({
    scale: Math.floor(Math.log2(end - bytes)),
    milestone: Math.floor(bytes / milestone),
  }));
  return manifests
    .filter((_, index) => {
      const [mark, previous] = [marks[index] as (typeof marks)[number], marks[index - 1]];
      return mark.scale > 0 && (mark.scale !== previous?.scale || mark.milestone !== previous.milestone);
    })
    .map(({ cursor, rest, order, segments }) => ({ cursor, rest, order, segments }));
}

/**
 * A segment is merged with all after it once they hold as many rows. A large one waits for several times as many,
 * since rewriting it costs more than a few more lookups do.
 */
function segmentsToKeep({ segments, changed }: Table): number {
  let kept = segments.length;
  let newer = changed.size;
  for (let index = kept - 1; index >= 0; index--) {
    const { rows } = (segments[index] as Segment).info;
    if (newer >= rows * (rows > LARGE.rows ? LARGE.ratio : 1)) kept = index;
    newer += rows;
  }
  return kept;
}
