// Chooses where a fold's replay begins (memory, else a snapshot, else the start), and saves its progress.
import { uncopyableState } from "../../../projections/kernel/projection.js";
import { correctionBytes } from "../log/corrections.js";
import { ID_LENGTH } from "../log/ids.js";
import { holdsHead } from "../log/rewind.js";
import type { Head } from "../log/seal.js";
import type { ChainInfo } from "../log/source.js";
import { survived } from "../log/tip.js";
import type { CorrectedStore } from "./corrected.js";
import type { Fold } from "./folds.js";
import { bytesAt, type FoldProgress, type Listing, type LogPosition } from "./position.js";
import { type FoldRun, isLate } from "./replay.js";
import { CacheLost } from "./segment.js";
import { milestoneBytes, Snapshots } from "./snapshot.js";
import { Table } from "./table.js";
import { Waypoints } from "./waypoints.js";

/** Snapshots early in a new process, which replays ten times slower. The next process would pay that cost again. */
const FIRST_SNAPSHOT_AFTER_BYTES = 8 * 1024;

/** A process that keeps reading saves at most this often, or after this many times the usual tail. It saves at its close. */
const BUSY = { everyMs: 1000, tails: 64 };

/** The best starting point that may be used. Each loss of the cache moves a read one step down. */
export type StartingPoint = "memory" | "snapshot" | "log";

/** The head that a listed chain was found to hold, so that the folds of one read look only once. */
const confirmed = new WeakMap<ChainInfo, Head>();

/** Its runs must not overlap. They may throw `CacheLost`, as may the lookups of their tables. */
export class View {
  readonly #store: CorrectedStore;
  readonly #fold: Fold;
  #progress: FoldProgress | null = null;
  /** Where the rows were last loaded or saved. */
  #saved: LogPosition = nothingYet();
  #savedAt = Number.NEGATIVE_INFINITY;
  #correctionBytes = 0;
  #visited: { readonly waypoints: Waypoints; readonly correctionBytes: number } | null = null;

  constructor(store: CorrectedStore, fold: Fold) {
    this.#store = store;
    this.#fold = fold;
  }

  /** Whether it has put off a save. */
  get isUnsaved(): boolean {
    const unsavedBytes = this.#progress === null ? 0 : bytesAt(this.#progress) - bytesAt(this.#saved);
    return unsavedBytes >= this.#store.host.snapshotEveryBytes;
  }

  /** A run that ends with the rows as of `listing`. */
  async current(listing: Listing, trust: StartingPoint, isLast = false): Promise<FoldRun> {
    const isSameLog = this.#correctionBytes === listing.correctionBytes;
    const kept = trust === "memory" && isSameLog ? this.#progress : null;
    this.#correctionBytes = listing.correctionBytes;
    // A fold that fails halfway through a commit must leave nothing behind.
    this.#progress = null;
    const live = await this.#ifStillValid(kept, listing);
    const { snapshotEveryBytes, steadyNow } = this.#store.host;
    const isBusy = !isLast && steadyNow() - this.#savedAt < BUSY.everyMs;
    if (live !== null) return this.#keeping(live, listing, snapshotEveryBytes * (isBusy ? BUSY.tails : 1));
    return this.#restored(trust === "log" ? null : await this.snapshot(listing), listing);
  }

  /** A run that ends after the last commit that began at or before the id `at`. Nothing is kept or saved. */
  async past(listing: Listing, at: string, trust: StartingPoint): Promise<FoldRun> {
    const runFrom = async (isEarlyEnough: (position: LogPosition) => boolean): Promise<FoldRun> => ({
      fold: this.#fold,
      from: (trust === "log" ? null : await this.#lastSnapshot(listing, isEarlyEnough)) ?? nothingYet(),
      before: (id) => runFrom((position) => !isLate(id, position)),
    });
    return runFrom(({ order }) => order.slice(0, ID_LENGTH) <= at);
  }

  /** Like `past`, for a reader that will come again. */
  async revisit(listing: Listing, at: string, trust: StartingPoint): Promise<FoldRun> {
    if (trust !== "memory" || this.#fold.revision === null) return this.past(listing, at, trust);
    const through = (waypoints: Waypoints, from: FoldProgress): FoldRun => ({
      fold: this.#fold,
      from,
      before: afresh,
      passed: (progress) => waypoints.passed(progress, listing.bytes),
    });
    const afresh = async (): Promise<FoldRun> => {
      const waypoints = new Waypoints();
      this.#visited = { waypoints, correctionBytes: listing.correctionBytes };
      return through(waypoints, waypoints.before(at));
    };
    const kept =
      this.#visited?.correctionBytes === listing.correctionBytes ? this.#visited.waypoints : undefined;
    const start = await this.#ifStillValid(kept?.before(at) ?? null, listing);
    return kept && start ? through(kept, start) : afresh();
  }

  /** The stored snapshot, if it would be used. */
  async snapshot(listing: Listing): Promise<FoldProgress | null> {
    return this.#fold.revision === null ? null : this.#ifUsable(this.#snapshots(listing).load(), listing);
  }

  #restored(snapshot: FoldProgress | null, listing: Listing): FoldRun {
    const from = snapshot ?? nothingYet();
    this.#saved = { cursor: from.cursor, rest: from.rest, order: from.order };
    const dueBytes = snapshot === null ? this.#store.host.snapshotEveryBytes : FIRST_SNAPSHOT_AFTER_BYTES;
    return this.#keeping(from, listing, dueBytes);
  }

  #keeping(from: FoldProgress, listing: Listing, dueBytes: number): FoldRun {
    const { host } = this.#store;
    return {
      fold: this.#fold,
      from,
      before: async (id) =>
        this.#restored(await this.#lastSnapshot(listing, (position) => !isLate(id, position)), listing),
      // Saves at each milestone, and each time three quarters of the remaining bytes are done.
      passed: (progress) => {
        const left = listing.bytes - bytesAt(progress);
        if (left < Math.max(dueBytes, host.snapshotEveryBytes)) return progress.table;
        const milestone = milestoneBytes(listing, host);
        return this.#savedIfDue(
          progress,
          listing,
          Math.min(3 * left, milestone - (bytesAt(this.#saved) % milestone)),
        );
      },
      ended: async (reached) => {
        const progress = listing.shortened(reached);
        const table = await this.#savedIfDue(progress, listing, progress === reached ? dueBytes : 0);
        this.#progress = { ...progress, table };
        return table;
      },
    };
  }

  /** Earlier snapshots are used only while the newest is usable, since `verify` checks them on its way to that one. */
  async #lastSnapshot(
    listing: Listing,
    fits: (position: LogPosition) => boolean,
  ): Promise<FoldProgress | null> {
    const newest = await this.snapshot(listing);
    if (newest === null || fits(newest)) return newest;
    return this.#ifUsable(this.#snapshots(listing).earlier().findLast(fits) ?? null, listing);
  }

  #snapshots(listing: Listing): Snapshots {
    return new Snapshots(this.#store.raw, this.#fold, listing);
  }

  async #ifUsable(stored: FoldProgress | null, listing: Listing): Promise<FoldProgress | null> {
    const snapshot = await this.#ifStillValid(stored, listing);
    for (const info of snapshot ? listing.chainsAfter(snapshot) : []) {
      const head = snapshot?.cursor[info.chain];
      if (head !== undefined && !(await survived(this.#store, info, head))) return null;
    }
    return snapshot;
  }

  /** Progress is valid only while every chain still holds the head that the fold reached. */
  async #ifStillValid(kept: FoldProgress | null, listing: Listing): Promise<FoldProgress | null> {
    const progress = kept && listing.adapted(kept);
    if (progress === null) return null;
    const listed = new Map(listing.chainsAfter(progress).map((info) => [info.chain, info]));
    for (const [chain, head] of Object.entries(progress.cursor)) {
      const info = listed.get(chain);
      if (info === undefined) return null;
      const known = info.dormant ? info.witness : confirmed.get(info);
      if (known?.seal === head.seal && known.end === head.end) continue;
      if (!(await holdsHead(this.#store, chain, head))) return null;
      confirmed.set(info, head);
    }
    return progress;
  }

  async #savedIfDue(progress: FoldProgress, listing: Listing, dueBytes: number): Promise<Table> {
    const since = this.#saved;
    const isDue = this.#fold.revision !== null && bytesAt(progress) - bytesAt(since) >= dueBytes;
    // A mended fold must meet the events that failed again.
    if (!isDue || progress.table.hasFailures) return progress.table;
    this.#saved = { cursor: progress.cursor, rest: progress.rest, order: progress.order };
    this.#savedAt = this.#store.host.steadyNow();
    let table: Table;
    try {
      table = this.#snapshots(listing).save(progress, since);
    } catch (error) {
      throw error instanceof CacheLost ? error : uncopyableState(this.#fold.name, error);
    }
    if (correctionBytes(await this.#store.chains([this.#fold.log])) !== listing.correctionBytes)
      this.#snapshots(listing).discard();
    return table;
  }
}

function nothingYet(): FoldProgress {
  return { table: new Table(), cursor: {}, order: "" };
}
