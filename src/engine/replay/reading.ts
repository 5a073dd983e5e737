// Streams of events: from the start, after an id, the newest few, and live.

import { decodeEvent, LOG_NAMES, type RecordedEvent } from "../../../projections/kernel/event.js";
import { NO_ID } from "../log/ids.js";
import { type Cursor, firstIdOf, LogReader } from "../log/merge.js";
import { rewind } from "../log/rewind.js";
import type { Commit } from "../log/scanner.js";
import type { Head } from "../log/seal.js";
import type { ChainInfo } from "../log/source.js";
import { findTip, highestId } from "../log/tip.js";
import { pastKept } from "../prune/positions.js";
import type { Catalog } from "./catalog.js";
import { changesOf } from "./changes.js";
import type { CorrectedStore } from "./corrected.js";
import { storedEvent } from "./decode.js";
import { type EventFilter, idOf, matcherOf, type Point } from "./filter.js";

export interface ReadOptions<Type extends string = string> extends EventFilter<Type> {
  /** Only events after this point. */
  readonly after?: Point | undefined;
  /** Only events before this point. With `reverse`, give the last id of one page to get the next. */
  readonly before?: Point | undefined;
  /** Only commits up to this point. A commit is never split. */
  readonly at?: Point | undefined;
  /** @internal Whether `types` also selects other programs' events under Cairn's names. */
  readonly keepsForeign?: boolean;
}

export interface SubscribeOptions<Type extends string = string> extends EventFilter<Type> {
  /** Where to begin. Defaults to now; null is the start of the log. */
  readonly after?: Point | null | undefined;
  /** Ends the subscription. */
  readonly signal?: AbortSignal | undefined;
}

export type Batches = AsyncGenerator<RecordedEvent[], void>;

/** As ids. */
export function boundsOf(options: ReadOptions): Record<"after" | "before" | "at", string | null> {
  const bound = (name: "after" | "before" | "at"): string | null =>
    options[name] === undefined ? null : idOf(options[name], name);
  return { after: bound("after"), before: bound("before"), at: bound("at") };
}

export class EventReader {
  readonly #store: CorrectedStore;
  readonly #catalog: Catalog;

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
    const from = await this.#rewound(await findTip(this.#store, chains), (reached) => reached.lastId < id);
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
    for (let commits = limit; ; commits *= 16) {
      const isFarEnough = (reached: Head, head: Head): boolean => head.number - reached.number >= commits;
      const from = Number.isFinite(limit) ? await this.#rewound(tip, isFarEnough) : {};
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
    let cursor = await start;
    let skipped = after ?? undefined;
    for await (const _ of changesOf(this.#store.raw, logs, signal)) {
      const chains = await this.#store.chains(logs);
      const reader = new LogReader(this.#store, chains, await pastKept(this.#store, chains, cursor));
      for await (const batch of this.#select(reader, { ...filter, after: skipped })) {
        if (signal.aborted) return;
        yield batch;
      }
      // Only the first pass skips by id: a chain that arrives later may bring unseen events with older ids.
      [cursor, skipped] = [reader.cursor, undefined];
    }
  }

  async #cursorAt(chains: readonly ChainInfo[], id: string): Promise<Cursor> {
    return this.#rewound(await findTip(this.#store, chains), (reached) => reached.lastId <= id);
  }

  async #rewound(tip: Cursor, isFarEnough: (reached: Head, head: Head) => boolean): Promise<Cursor> {
    const cursor: Record<string, Head> = {};
    for (const [chain, head] of Object.entries(tip)) {
      cursor[chain] = await rewind(this.#store, chain, head, (reached) => isFarEnough(reached, head));
    }
    return cursor;
  }

  async *#select(reader: LogReader, options: ReadOptions): Batches {
    const at = options.at === undefined ? null : idOf(options.at, "at");
    // A bad filter is refused even if the log is empty.
    await this.decode([], options);
    for await (const batch of reader) {
      const events = await this.decode(batch, options);
      if (events.length > 0) yield events;
      if (at !== null && firstIdOf(batch.at(-1) as Commit) > at) return;
    }
  }

  /** The matching events of these commits. */
  async decode(commits: readonly Commit[], options: ReadOptions): Promise<RecordedEvent[]> {
    const matches = matcherOf(options);
    const types = options.types && new Set(options.types);
    const { after, before, at } = boundsOf(options);
    const events: RecordedEvent[] = [];
    for (const commit of commits) {
      if (at !== null && firstIdOf(commit) > at) break;
      for (const line of commit.lines) {
        if ((types && !types.has(line.type)) || (after !== null && line.id <= after)) continue;
        if (before !== null && line.id >= before) continue;
        const stored = storedEvent(commit, line);
        // Another stream's event must not stop this reader, as it would if a newer program wrote it.
        if (options.session !== undefined && stored.session !== options.session) continue;
        const definition = this.#catalog.get(stored.type);
        const decoded = definition ? decodeEvent(definition, stored) : stored.erased ? null : stored;
        const event = decoded instanceof Promise ? await decoded : decoded;
        // A reader that names a type expects its shape, which another program's event of that name lacks.
        if (event === null && !stored.erased && types && !options.keepsForeign) continue;
        const given = event ?? { ...stored, undecoded: true };
        if (matches(given)) events.push(given);
      }
    }
    return events;
  }
}
