// A log is a set of chains. This puts their commits in the one order that every clone agrees on.

import { SYSTEM_HOST } from "../host.js";
import type { CommitReader } from "./chain.js";
import { ChainReader } from "./chain.js";
import { ID_LENGTH } from "./ids.js";
import type { Line } from "./line.js";
import { type Commit, headOf } from "./scanner.js";
import { type Head, NO_HEAD, sealOf } from "./seal.js";
import type { ChainInfo, ChainSource } from "./source.js";

/** How far each chain has been read. A chain that is absent has not been read at all. */
export type Cursor = Readonly<Record<string, Head>>;

export function firstIdOf(commit: Commit): string {
  return (commit.lines[0] as Line).id;
}

/** Commits sort by this: their first id, then their chain. */
export function orderOf(commit: Commit): string {
  return firstIdOf(commit) + commit.chain;
}

/** Where a reader that began at `cursor` can carry on from, once it has yielded these commits. */
export function advanced(cursor: Cursor, commits: readonly Commit[]): Cursor {
  const last = new Map(commits.map((commit) => [commit.chain, commit]));
  return { ...cursor, ...Object.fromEntries([...last].map(([chain, commit]) => [chain, headOf(commit)])) };
}

export function bytesUnder(cursor: Cursor): number {
  return Object.values(cursor).reduce((sum, head) => sum + head.end, 0);
}

const SHORT_BATCH_COMMITS = 256;
const MAX_THREADS = 2;

interface Lane {
  readonly reader: CommitReader;
  commits: readonly Commit[];
  taken: number;
  order: string;
}

/** Reads commits in order, in batches. Once it is drained, `cursor` says where it stopped. */
export class LogReader {
  readonly #source: ChainSource;
  readonly #chains: readonly ChainInfo[];
  readonly #from: Cursor;
  readonly #readers: Map<string, CommitReader>;
  readonly #threaded: CommitReader[] = [];

  constructor(source: ChainSource, chains: readonly ChainInfo[], from: Cursor) {
    this.#source = source;
    this.#chains = chains;
    this.#from = from;
    this.#readers = new Map(
      chains.map((info) => [info.chain, new ChainReader(source, info, from[info.chain] ?? NO_HEAD)]),
    );
  }

  get cursor(): Cursor {
    return Object.fromEntries([...this.#readers].map(([chain, reader]) => [chain, reader.head]));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<readonly Commit[]> {
    try {
      yield* this.#merged();
    } finally {
      for (const reader of this.#threaded) reader.close?.();
    }
  }

  /** Moves to another thread only once a chain has been read for a while, since most readers stop early. */
  async #fasterThan(reader: CommitReader, { chain }: Commit): Promise<CommitReader> {
    const { threadBytes } = this.#source.host ?? SYSTEM_HOST;
    const from = reader.head;
    const isUnderWay = from.end - (this.#from[chain]?.end ?? 0) > threadBytes / 8;
    if (!isUnderWay || !(reader instanceof ChainReader) || this.#threaded.length >= MAX_THREADS)
      return reader;
    const info = this.#chains.find((listed) => listed.chain === chain) as ChainInfo;
    const path = info.size - from.end > threadBytes ? this.#source.pathOf?.(chain) : undefined;
    if (path === undefined) return reader;
    const { ReadAhead } = await import("./read-ahead.js");
    const threaded = ReadAhead.start(this.#source, {
      gives: "blocks",
      path,
      info,
      from,
      erased: await this.#source.erased?.(chain, "last seen"),
    });
    if (threaded === null) return reader;
    this.#threaded.push(threaded);
    this.#readers.set(chain, threaded);
    return threaded;
  }

  async *#merged(): AsyncGenerator<readonly Commit[]> {
    const lanes: Lane[] = [];
    for (const reader of this.#readers.values()) if (!reader.isDone) await refill(lanes, reader);
    for (let lane = lanes.pop(); lane !== undefined; lane = lanes.pop()) {
      const batch: Commit[] = [];
      for (;;) {
        const commit = lane.commits[lane.taken++] as Commit;
        if (!hasDuplicate(commit, lane, lanes)) batch.push(commit);
        if (lanes.length === 0) break;
        const next = lane.commits[lane.taken];
        // A refill reuses the lane's bytes, and so ends the batch. Many short chains need none, and share one.
        if (next === undefined && (!lane.reader.isDone || batch.length >= SHORT_BATCH_COMMITS)) break;
        if (next !== undefined) {
          lane.order = orderOf(next);
          enqueue(lanes, lane);
        }
        lane = lanes.pop() as Lane;
      }
      const commits = batch.concat(lane.commits.slice(lane.taken));
      if (commits.length > 0) yield commits;
      await refill(lanes, await this.#fasterThan(lane.reader, lane.commits[0] as Commit));
    }
  }
}

/** A salvage or a fork copies commits into another chain. The copies sort together, and only the last counts. */
function hasDuplicate(commit: Commit, { order }: Lane, lanes: readonly Lane[]): boolean {
  const next = lanes.at(-1);
  if (next === undefined || !next.order.startsWith(order.slice(0, ID_LENGTH))) return false;
  const contentOf = ({ lines }: Commit): string => sealOf("", 0, lines);
  return contentOf(commit) === contentOf(next.commits[next.taken] as Commit);
}

async function refill(lanes: Lane[], reader: CommitReader): Promise<void> {
  const commits = await reader.next();
  if (commits !== null) enqueue(lanes, { reader, commits, taken: 0, order: orderOf(commits[0] as Commit) });
}

/** Lanes are kept sorted with the earliest last. */
function enqueue(lanes: Lane[], lane: Lane): void {
  lanes.splice(lanes.findLastIndex((other) => other.order > lane.order) + 1, 0, lane);
}
