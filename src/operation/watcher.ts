// One reader of each log's new events serves all that wait in a ledger, and wakes only those that an event is for.
import { setTimeout } from "node:timers/promises";
import type { LogName, RecordedEvent } from "../../projections/kernel/event.js";
import type { JsonRecord } from "../../projections/kernel/json.js";
import { type Cursor, LogReader } from "../engine/log/merge.js";
import { findTip } from "../engine/log/tip.js";
import { Catalog } from "../engine/replay/catalog.js";
import { changesOf } from "../engine/replay/changes.js";
import { type EventFilter, matcherOf } from "../engine/replay/filter.js";
import type { Journal } from "../engine/replay/journal.js";

interface Waiter {
  readonly filter: EventFilter;
  matches(event: RecordedEvent): boolean;
  wake(): void;
}

/** Commits that come closer together than this are read in one pass. */
const PAUSE_MS = 20;

const watchers = new WeakMap<Journal, Partial<Record<LogName, Watcher>>>();

/**
 * Calls `wake` after an event that matches, and whenever one may have been missed. Returns a function that stops it.
 * The caller must look once more after this call.
 */
export function watchFor(journal: Journal, filter: EventFilter, wake: () => void): () => void {
  const waiter = { filter, matches: matcherOf(filter), wake };
  const catalog = new Catalog(journal.definitions.values());
  const own = watchers.get(journal) ?? {};
  watchers.set(journal, own);
  const stops = catalog.logsFor(filter).map((log) => {
    own[log] ??= new Watcher(journal, log, catalog);
    return own[log].add(waiter);
  });
  return () => {
    for (const stop of stops) stop();
  };
}

/** A waiter is filed under one field of its `where`. With none, it is filed under its session, if it names one. */
function keyOf(field: string | undefined, session: string | undefined, data: unknown): string {
  return JSON.stringify([field, field === undefined ? session : (data as JsonRecord | null)?.[field]]);
}

class Watcher {
  readonly #journal: Journal;
  readonly #log: LogName;
  readonly #catalog: Catalog;
  readonly #waiters = new Map<string, Set<Waiter>>();
  /** Those that any waiter has named since the watch began. Undefined stands for a waiter that named none. */
  readonly #fields = new Set<string | undefined>();
  readonly #types = new Set<string | undefined>();
  #watching = new AbortController();

  constructor(journal: Journal, log: LogName, catalog: Catalog) {
    this.#journal = journal;
    this.#log = log;
    this.#catalog = catalog;
  }

  add(waiter: Waiter): () => void {
    const { where = {}, session, types = [undefined] } = waiter.filter;
    const [field] = Object.keys(where);
    const key = keyOf(field, session, where);
    if (this.#waiters.size === 0) {
      this.#watching = new AbortController();
      void this.#follow(this.#watching.signal);
    }
    const filed = this.#waiters.get(key) ?? new Set<Waiter>();
    this.#waiters.set(key, filed.add(waiter));
    this.#fields.add(field);
    for (const type of types) this.#types.add(type);
    return () => {
      if (filed.delete(waiter) && filed.size === 0) this.#waiters.delete(key);
      if (this.#waiters.size > 0) return;
      this.#watching.abort();
      this.#fields.clear();
      this.#types.clear();
    };
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const { corrected, store } = this.#journal;
    let cursor: Cursor | null = null;
    for await (const _ of changesOf(store, [this.#log], signal)) {
      const from: Cursor | null = cursor;
      try {
        const chains = await corrected.chains([this.#log]);
        cursor = await (from
          ? this.#read(new LogReader(corrected, chains, from))
          : findTip(corrected, chains));
      } catch {
        // Each waiter looks for itself, and meets the fault if it is in its way.
        cursor = null;
      }
      if (from === null || cursor === null)
        for (const filed of this.#waiters.values()) for (const { wake } of filed) wake();
      await setTimeout(PAUSE_MS, undefined, { ref: false });
    }
  }

  async #read(reader: LogReader): Promise<Cursor> {
    const reading = this.#journal.reading(this.#catalog);
    for await (const commits of reader) {
      const types = this.#types.has(undefined) ? undefined : ([...this.#types] as string[]);
      for (const event of await reading.decode(commits, { types })) {
        const keys = [...this.#fields].map((field) => keyOf(field, event.session, event.data));
        for (const key of [...keys, keyOf(undefined, undefined, null)])
          for (const waiter of this.#waiters.get(key) ?? []) if (waiter.matches(event)) waiter.wake();
      }
    }
    return reader.cursor;
  }
}
