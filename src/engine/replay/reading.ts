// Streams of events: from the start, after an id, the newest few, and live.

import { LOG_NAMES, type RecordedEvent } from "../../../projections/kernel/event.js";
import { NO_ID } from "../log/ids.js";
import { type Cursor, LogReader } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import type { Head } from "../log/seal.js";
import type { ChainInfo } from "../log/source.js";
import { cursorBefore, findTip, highestId, rewound } from "../log/tip.js";
import type { Catalog } from "./catalog.js";
import type { CorrectedStore } from "./corrected.js";
import { Feed } from "./feed.js";
import type { ReadOptions } from "./filter.js";
import { type EventFilter, idOf, type Point } from "./filter.js";
import { entriesOf, Selector } from "./select.js";

export interface SubscribeOptions<Type extends string = string> extends EventFilter<Type> {
  /** Where to begin. Defaults to now; null is the start of the log. */
  readonly after?: Point | null | undefined;
  /** Ends the subscription. */
  readonly signal?: AbortSignal | undefined;
}

export type Batches = AsyncGenerator<RecordedEvent[], void>;

export class EventReader {
  readonly #store: CorrectedStore;
  readonly #catalog: Catalog;
  readonly #feeds = new Map<string, Feed>();

  constructor(store: CorrectedStore, catalog: Catalog) {
    this.#store = store;
    this.#catalog = catalog;
  }

  /** Matching events in the order of the log. Those of unknown type come as they are stored. */
  async *batches(options: ReadOptions): Batches {
    const chains = await this.#store.chains(this.#catalog.logsFor(options));
    const from =
      options.after === undefined ? {} : await this.#cursorAt(chains, idOf(options.after, "after"));
    yield* this.#select(new LogReader(this.#store, chains, from), options);
  }

  /** The event with this id, in either log. */
  async find(id: string): Promise<RecordedEvent | null> {
    const chains = await this.#store.chains(LOG_NAMES);
    const from = await cursorBefore(this.#store, chains, id);
    for await (const batch of this.#select(new LogReader(this.#store, chains, from), { at: id })) {
      const event = batch.find((candidate) => candidate.id === id);
      if (event !== undefined) return event;
    }
    return null;
  }

  /** The last `limit` matches, oldest first. It looks back only as far as it must. */
  async newest(
    options: ReadOptions,
    limit: number,
    keep: (event: RecordedEvent) => boolean,
  ): Promise<RecordedEvent[]> {
    const chains = await this.#store.chains(this.#catalog.logsFor(options));
    const tip = await findTip(this.#store, chains);
    const after = options.after === undefined ? NO_ID : idOf(options.after, "after");
    const byAge = Object.entries(tip).sort(([, one], [, other]) => (one.lastId < other.lastId ? -1 : 1));
    for (let commits = limit; ; commits *= 16) {
      const isFarEnough = (reached: Head, head: Head): boolean => head.number - reached.number >= commits;
      const newest = Object.fromEntries(byAge.slice(-commits));
      const from = Number.isFinite(limit)
        ? { ...tip, ...(await rewound(this.#store, newest, isFarEnough)) }
        : {};
      // Before this id, some chain has events that are not being read.
      const horizon = highestId(from);
      const events: RecordedEvent[] = [];
      for await (const batch of this.#select(new LogReader(this.#store, chains, from), options)) {
        for (const event of batch) if (event.id > horizon && keep(event)) events.push(event);
        if (events.length > limit) events.splice(0, events.length - limit);
      }
      if (events.length === limit || horizon <= after) return events;
    }
  }

  /** Matching events as any process commits them, until the signal aborts. */
  subscribe(options: SubscribeOptions & { readonly signal: AbortSignal }): Batches {
    const { after } = options;
    // "Now" is this call, and not the first `next()`.
    const start = this.#store.chains(this.#catalog.logsFor(options)).then((chains) => {
      if (after === undefined) return findTip(this.#store, chains);
      return after === null ? {} : this.#cursorAt(chains, idOf(after, "after"));
    });
    start.catch(() => {});
    return this.#follow(start, options);
  }

  async *#follow(
    start: Promise<Cursor>,
    options: SubscribeOptions & { readonly signal: AbortSignal },
  ): Batches {
    const { signal, after, ...filter } = options;
    const logs = this.#catalog.logsFor(filter);
    const selector = this.selector(filter);
    let cursor = await start;
    if (after !== undefined && after !== null) {
      // Only this first pass skips by id: a chain that arrives later may bring unseen events with older ids.
      const reader = new LogReader(this.#store, await this.#store.chains(logs), cursor);
      for await (const batch of this.#select(reader, { ...filter, after })) {
        if (signal.aborted) return;
        yield batch;
      }
      cursor = reader.cursor;
    }
    const feed = this.#feeds.get(logs.join()) ?? new Feed(this.#store, logs);
    this.#feeds.set(logs.join(), feed);
    yield* feed.follow(cursor, selector, signal);
  }

  async #cursorAt(chains: readonly ChainInfo[], id: string): Promise<Cursor> {
    return rewound(this.#store, await findTip(this.#store, chains), (reached) => reached.lastId <= id);
  }

  async *#select(reader: LogReader, options: ReadOptions): Batches {
    const selector = this.selector(options);
    for await (const batch of reader) {
      const events = await selector.select(entriesOf(batch));
      if (events.length > 0) yield events;
      if (selector.endsBy(batch.at(-1) as Commit)) return;
    }
  }

  selector(options: ReadOptions): Selector {
    return new Selector(this.#catalog, options);
  }
}
