// Keeps one fold up to date with its log: from memory, else from a snapshot, else from the start.
import { uncopyableState } from "../../projections/kernel/projection.js";
import { ID_LENGTH } from "../log/ids.js";
import { mendedBytes } from "../log/mends.js";
import { bytesUnder, firstIdOf, LogReader, orderOf } from "../log/merge.js";
import { holdsHead } from "../log/rewind.js";
import type { Commit } from "../log/scanner.js";
import type { ChainInfo } from "../log/source.js";
import { survived } from "../log/tip.js";
import type { Fold } from "./folds.js";
import type { MendedStore } from "./mended.js";
import { CacheLost } from "./segment.js";
import { type Progress, Snapshots } from "./snapshot.js";
import { Table } from "./table.js";
import { Waypoints } from "./waypoints.js";

/** A tail this long takes about as long to replay as a snapshot takes to write. */
const SNAPSHOT_EVERY_BYTES = 48 * 1024;
/** A process that has only just started replays ten times slower, and the next one would do so again. */
const FIRST_SNAPSHOT_AFTER_BYTES = 8 * 1024;

/** The best starting point that may be used. Each loss of the cache moves a read one step down. */
export type Trust = "memory" | "snapshot" | "log";

export class View {
  readonly #store: MendedStore;
  readonly #fold: Fold;
  #progress: Progress | null = null;
  #savedBytes = 0;
  #mendedBytes = 0;
  #visited: { readonly waypoints: Waypoints; readonly mendedBytes: number } | null = null;

  constructor(store: MendedStore, fold: Fold) {
    this.#store = store;
    this.#fold = fold;
  }

  /** The rows as of `chains`. Calls must not overlap. May throw `CacheLost`, as may the table's lookups. */
  async current(chains: readonly ChainInfo[], trust: Trust): Promise<Table> {
    const isSameLog = this.#mendedBytes === mendedBytes(chains);
    const live = trust === "memory" && isSameLog ? this.#progress : null;
    this.#mendedBytes = mendedBytes(chains);
    // A fold that fails halfway through a commit must leave nothing behind.
    this.#progress = null;
    const start = (await this.#ifStillValid(live, chains)) ?? (await this.#restore(chains, trust));
    const isCold = start !== live && start.order !== "";
    let progress = await this.#replay(start, chains, null);
    if (progress === null) {
      this.#savedBytes = 0;
      progress = await this.#replayFromStart(chains, null);
    }
    this.#progress = await this.#savedIfDue(
      progress,
      chains,
      isCold ? FIRST_SNAPSHOT_AFTER_BYTES : SNAPSHOT_EVERY_BYTES,
    );
    return this.#progress.table;
  }

  /** The rows after the last commit that began at or before the id `at`. Nothing is kept or saved. */
  async past(chains: readonly ChainInfo[], at: string, trust: Trust): Promise<Table> {
    const snapshot = await this.#usableSnapshot(chains, trust);
    const isEarlyEnough = snapshot !== null && snapshot.order.slice(0, ID_LENGTH) <= at;
    const resumed = isEarlyEnough ? await this.#replay(snapshot, chains, at) : null;
    return (resumed ?? (await this.#replayFromStart(chains, at))).table;
  }

  /** Like `past`, for a reader that will come again. Calls must not overlap. */
  async revisit(chains: readonly ChainInfo[], at: string, trust: Trust): Promise<Table> {
    if (trust !== "memory" || this.#fold.revision === null) return this.past(chains, at, trust);
    const kept = this.#visited?.mendedBytes === mendedBytes(chains) ? this.#visited.waypoints : undefined;
    const start = await this.#ifStillValid(kept?.before(at) ?? null, chains);
    const resumed = start && (await this.#replay(start, chains, at, kept));
    if (resumed !== null) return resumed.table;
    const waypoints = new Waypoints();
    this.#visited = { waypoints, mendedBytes: mendedBytes(chains) };
    return ((await this.#replay(waypoints.before(at), chains, at, waypoints)) as Progress).table;
  }

  async #restore(chains: readonly ChainInfo[], trust: Trust): Promise<Progress> {
    const progress = (await this.#usableSnapshot(chains, trust)) ?? nothingYet();
    this.#savedBytes = bytesUnder(progress.cursor);
    return progress;
  }

  /** The stored snapshot, if it would be used. */
  snapshot(chains: readonly ChainInfo[]): Promise<Progress | null> {
    return this.#usableSnapshot(chains, "snapshot");
  }

  #snapshots(chains: readonly ChainInfo[]): Snapshots {
    return new Snapshots(this.#store.raw.cache, this.#fold, chains);
  }

  async #usableSnapshot(chains: readonly ChainInfo[], trust: Trust): Promise<Progress | null> {
    if (trust === "log" || this.#fold.revision === null) return null;
    const snapshot = await this.#ifStillValid(this.#snapshots(chains).load(), chains);
    for (const info of chains) {
      const head = snapshot?.cursor[info.chain];
      if (head !== undefined && !(await survived(this.#store, info, head))) return null;
    }
    return snapshot;
  }

  /** Progress counts only while every chain still holds the head that it reached. */
  async #ifStillValid(progress: Progress | null, chains: readonly ChainInfo[]): Promise<Progress | null> {
    if (progress === null) return null;
    for (const [chain, head] of Object.entries(progress.cursor)) {
      const isListed = chains.some((info) => info.chain === chain);
      if (!isListed || !(await holdsHead(this.#store, chain, head))) return null;
    }
    return progress;
  }

  async #replayFromStart(chains: readonly ChainInfo[], at: string | null): Promise<Progress> {
    return (await this.#replay(nothingYet(), chains, at)) as Progress;
  }

  /** Null if a commit comes late. */
  async #replay(
    from: Progress,
    chains: readonly ChainInfo[],
    at: string | null,
    waypoints?: Waypoints,
  ): Promise<Progress | null> {
    let reached = from;
    const reader = new LogReader(this.#store, chains, from.cursor);
    for await (const batch of reader) {
      if (isLate(batch[0] as Commit, from)) return null;
      for (const commit of batch) {
        if (at !== null && firstIdOf(commit) > at) return reached;
        for (const line of commit.lines) {
          const waiting = this.#fold.step(reached.table, commit, line);
          if (waiting !== undefined) await waiting;
        }
      }
      reached = waypoints?.passed(reached, batch, chains) ?? {
        ...reached,
        order: orderOf(batch[batch.length - 1] as Commit),
      };
    }
    return { ...reached, cursor: reader.cursor };
  }

  async #savedIfDue(progress: Progress, chains: readonly ChainInfo[], dueBytes: number): Promise<Progress> {
    const bytes = bytesUnder(progress.cursor);
    if (this.#fold.revision === null || bytes - this.#savedBytes < dueBytes) return progress;
    this.#savedBytes = bytes;
    let table: Table;
    try {
      table = this.#snapshots(chains).save(progress);
    } catch (error) {
      throw error instanceof CacheLost ? error : uncopyableState(this.#fold.name, error);
    }
    if (mendedBytes(await this.#store.chains([this.#fold.log])) !== mendedBytes(chains))
      this.#snapshots(chains).discard();
    return { ...progress, table };
  }
}

/** Whether a commit belongs among those already folded, as when another clone's chain arrives. */
export function isLate(commit: Commit, { order }: Progress): boolean {
  return firstIdOf(commit) <= order.slice(0, ID_LENGTH);
}

function nothingYet(): Progress {
  return { table: new Table(), cursor: {}, order: "" };
}
