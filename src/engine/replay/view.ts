// Chooses where a fold's replay begins (memory, else a snapshot, else the start), and saves its progress.
import { uncopyableState } from "../../../projections/kernel/projection.js";
import { correctionBytes } from "../log/corrections.js";
import { ID_LENGTH } from "../log/ids.js";
import { bytesUnder } from "../log/merge.js";
import { holdsHead } from "../log/rewind.js";
import type { Head } from "../log/seal.js";
import { bytesOf, type ChainInfo } from "../log/source.js";
import { survived } from "../log/tip.js";
import type { CorrectedStore } from "./corrected.js";
import type { Fold } from "./folds.js";
import { type FoldRun, isLate } from "./replay.js";
import { CacheLost } from "./segment.js";
import { type FoldProgress, type LogPosition, Snapshots } from "./snapshot.js";
import { Table } from "./table.js";
import { Waypoints } from "./waypoints.js";

/** Snapshots early in a new process, which replays ten times slower. The next process would pay that cost again. */
const FIRST_SNAPSHOT_AFTER_BYTES = 8 * 1024;
/** The most that a long replay has to do again if it is stopped, as a hook is when its time is up. */
const MAX_UNSAVED_BYTES = 128 * 1024 * 1024;

/** The best starting point that may be used. Each loss of the cache moves a read one step down. */
export type StartingPoint = "memory" | "snapshot" | "log";

type Chains = readonly ChainInfo[];

/** The head that a listed chain was found to hold, so that the folds of one read look only once. */
const confirmed = new WeakMap<ChainInfo, Head>();

/** Its runs must not overlap. They may throw `CacheLost`, as may the lookups of their tables. */
export class View {
  readonly #store: CorrectedStore;
  readonly #fold: Fold;
  #progress: FoldProgress | null = null;
  /** Where the rows were last loaded or saved. */
  #saved: LogPosition = nothingYet();
  #correctionBytes = 0;
  #visited: { readonly waypoints: Waypoints; readonly correctionBytes: number } | null = null;

  constructor(store: CorrectedStore, fold: Fold) {
    this.#store = store;
    this.#fold = fold;
  }

  /** A run that ends with the rows as of `chains`. */
  async current(chains: Chains, trust: StartingPoint): Promise<FoldRun> {
    const isSameLog = this.#correctionBytes === correctionBytes(chains);
    const kept = trust === "memory" && isSameLog ? this.#progress : null;
    this.#correctionBytes = correctionBytes(chains);
    // A fold that fails halfway through a commit must leave nothing behind.
    this.#progress = null;
    const live = await this.#ifStillValid(kept, chains);
    if (live !== null) return this.#keeping(live, chains, this.#store.host.snapshotEveryBytes);
    return this.#restored(trust === "log" ? null : await this.snapshot(chains), chains);
  }

  /** A run that ends after the last commit that began at or before the id `at`. Nothing is kept or saved. */
  async past(chains: Chains, at: string, trust: StartingPoint): Promise<FoldRun> {
    const snapshot = trust === "log" ? null : await this.snapshot(chains);
    const fromStart: FoldRun = { fold: this.#fold, from: nothingYet(), before: async () => fromStart };
    const isEarlyEnough = snapshot !== null && snapshot.order.slice(0, ID_LENGTH) <= at;
    return isEarlyEnough ? { ...fromStart, from: snapshot } : fromStart;
  }

  /** Like `past`, for a reader that will come again. */
  async revisit(chains: Chains, at: string, trust: StartingPoint): Promise<FoldRun> {
    if (trust !== "memory" || this.#fold.revision === null) return this.past(chains, at, trust);
    const through = (waypoints: Waypoints, from: FoldProgress): FoldRun => ({
      fold: this.#fold,
      from,
      before: afresh,
      passed: (progress) => waypoints.passed(progress, bytesOf(chains)),
    });
    const afresh = async (): Promise<FoldRun> => {
      const waypoints = new Waypoints();
      this.#visited = { waypoints, correctionBytes: correctionBytes(chains) };
      return through(waypoints, waypoints.before(at));
    };
    const kept =
      this.#visited?.correctionBytes === correctionBytes(chains) ? this.#visited.waypoints : undefined;
    const start = await this.#ifStillValid(kept?.before(at) ?? null, chains);
    return kept && start ? through(kept, start) : afresh();
  }

  /** The stored snapshot, if it would be used. */
  async snapshot(chains: Chains): Promise<FoldProgress | null> {
    return this.#fold.revision === null ? null : this.#ifUsable(this.#snapshots(chains).load(), chains);
  }

  #restored(snapshot: FoldProgress | null, chains: Chains): FoldRun {
    const from = snapshot ?? nothingYet();
    this.#saved = { cursor: from.cursor, order: from.order };
    const dueBytes = snapshot === null ? this.#store.host.snapshotEveryBytes : FIRST_SNAPSHOT_AFTER_BYTES;
    return this.#keeping(from, chains, dueBytes);
  }

  #keeping(from: FoldProgress, chains: Chains, dueBytes: number): FoldRun {
    return {
      fold: this.#fold,
      from,
      before: async (id) => this.#restored(await this.#snapshotBefore(id, chains), chains),
      // Saves each time three quarters of the remaining bytes are done, so that a late commit finds a nearby snapshot.
      passed: (progress) => {
        const left = bytesOf(chains) - bytesUnder(progress.cursor);
        if (left < this.#store.host.snapshotEveryBytes) return progress.table;
        return this.#savedIfDue(progress, chains, Math.min(3 * left, MAX_UNSAVED_BYTES));
      },
      ended: async (progress) => {
        const table = await this.#savedIfDue(progress, chains, dueBytes);
        this.#progress = { ...progress, table };
        return table;
      },
    };
  }

  /** Earlier snapshots are used only while the newest is usable. `verify` checks the newest, and removes the rest. */
  async #snapshotBefore(id: string, chains: Chains): Promise<FoldProgress | null> {
    const newest = await this.snapshot(chains);
    if (newest === null || !isLate(id, newest)) return newest;
    const earlier = this.#snapshots(chains).earlier();
    return this.#ifUsable(earlier.findLast((one) => !isLate(id, one)) ?? null, chains);
  }

  #snapshots(chains: Chains): Snapshots {
    return new Snapshots(this.#store.raw, this.#fold, chains);
  }

  async #ifUsable(stored: FoldProgress | null, chains: Chains): Promise<FoldProgress | null> {
    const snapshot = await this.#ifStillValid(stored, chains);
    for (const info of chains) {
      const head = snapshot?.cursor[info.chain];
      if (head !== undefined && !(await survived(this.#store, info, head))) return null;
    }
    return snapshot;
  }

  /** Progress is valid only while every chain still holds the head that the fold reached. */
  async #ifStillValid(progress: FoldProgress | null, chains: Chains): Promise<FoldProgress | null> {
    if (progress === null) return null;
    const listed = new Map(chains.map((info) => [info.chain, info]));
    for (const [chain, head] of Object.entries(progress.cursor)) {
      const info = listed.get(chain);
      if (info === undefined) return null;
      if (confirmed.get(info)?.seal === head.seal && confirmed.get(info)?.end === head.end) continue;
      if (!(await holdsHead(this.#store, chain, head))) return null;
      confirmed.set(info, head);
    }
    return progress;
  }

  async #savedIfDue(progress: FoldProgress, chains: Chains, dueBytes: number): Promise<Table> {
    const since = this.#saved;
    const unsavedBytes = bytesUnder(progress.cursor) - bytesUnder(since.cursor);
    if (this.#fold.revision === null || unsavedBytes < dueBytes) return progress.table;
    this.#saved = { cursor: progress.cursor, order: progress.order };
    let table: Table;
    try {
      table = this.#snapshots(chains).save(progress, since);
    } catch (error) {
      throw error instanceof CacheLost ? error : uncopyableState(this.#fold.name, error);
    }
    if (correctionBytes(await this.#store.chains([this.#fold.log])) !== correctionBytes(chains))
      this.#snapshots(chains).discard();
    return table;
  }
}

function nothingYet(): FoldProgress {
  return { table: new Table(), cursor: {}, order: "" };
}
