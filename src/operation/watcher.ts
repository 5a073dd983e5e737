// All that wait in a ledger for the same types of event share one subscription, which wakes only those that an event is for.
import { setTimeout } from "node:timers/promises";
import type { LogName, RecordedEvent } from "../../projections/kernel/event.js";
import type { JsonRecord } from "../../projections/kernel/json.js";
import { Catalog } from "../engine/replay/catalog.js";
import { type EventFilter, matcherOf } from "../engine/replay/filter.js";
import type { Journal } from "../engine/replay/journal.js";

interface Waiter {
  readonly filter: EventFilter;
  matches(event: RecordedEvent): boolean;
  wake(): void;
}

const SETTLE_MS = 20;
const RETRY_MS = 500;

/** For each ledger, by log and types. */
const watchers = new WeakMap<Journal, Map<string, Watcher>>();

/**
 * Calls `wake` after an event that matches, and whenever one may have been missed. Returns a function that stops it.
 * The caller must look once more after this call.
 */
export function watchFor(journal: Journal, filter: EventFilter, wake: () => void): () => void {
  const { types } = filter;
  const waiter = { filter, matches: matcherOf(filter), wake };
  const catalog = new Catalog(journal.definitions.values());
  const own = watchers.get(journal) ?? new Map<string, Watcher>();
  watchers.set(journal, own);
  const stops = catalog.logsFor(filter).map((log) => {
    const name = JSON.stringify([log, types]);
    const watcher = own.get(name) ?? new Watcher(journal, catalog, { log, types });
    own.set(name, watcher);
    return watcher.add(waiter, () => own.delete(name));
  });
  return () => {
    for (const stop of stops.splice(0)) stop();
  };
}

/** A waiter is filed under one field of its `where`. With none, it is filed under its session, if it names one. */
function keyOf(field: string | undefined, session: string | undefined, data: unknown): string {
  return JSON.stringify([field, field === undefined ? session : (data as JsonRecord | null)?.[field]]);
}

class Watcher {
  readonly #waiters = new Map<string, Set<Waiter>>();
  readonly #fields = new Set<string | undefined>();
  readonly #done = new AbortController();

  constructor(journal: Journal, catalog: Catalog, filter: EventFilter & { readonly log: LogName }) {
    void this.#follow(journal, catalog, filter);
  }

  /** Returns what removes the waiter. The watcher ends with its last one. */
  add(waiter: Waiter, onEnded: () => void): () => void {
    const { where = {}, session } = waiter.filter;
    const [field] = Object.keys(where);
    const key = keyOf(field, session, where);
    const filed = this.#waiters.get(key) ?? new Set<Waiter>();
    this.#waiters.set(key, filed.add(waiter));
    this.#fields.add(field);
    return () => {
      if (filed.delete(waiter) && filed.size === 0) this.#waiters.delete(key);
      if (this.#waiters.size > 0) return;
      this.#done.abort();
      onEnded();
    };
  }

  async #follow(
    journal: Journal,
    catalog: Catalog,
    filter: EventFilter & { readonly log: LogName },
  ): Promise<void> {
    const { signal } = this.#done;
    const wakeAllAfter = (delayMs: number): Promise<void> =>
      setTimeout(delayMs, undefined, { signal }).then(
        () => {
          for (const filed of this.#waiters.values()) for (const { wake } of filed) wake();
        },
        () => {},
      );
    while (!signal.aborted) {
      try {
        const after = await journal.head(filter.log);
        // Each waiter looks for itself at what came before the subscription began.
        void wakeAllAfter(SETTLE_MS);
        for await (const events of journal.reading(catalog).subscribe({ ...filter, after, signal }))
          for (const event of events) this.#wakeFor(event);
      } catch {
        // A waiter's own look reports the fault, if it is in its way.
        await wakeAllAfter(RETRY_MS);
      }
    }
  }

  #wakeFor(event: RecordedEvent): void {
    const keys = [...this.#fields].map((field) => keyOf(field, event.session, event.data));
    for (const key of [...keys, keyOf(undefined, undefined, null)])
      for (const waiter of this.#waiters.get(key) ?? []) if (waiter.matches(event)) waiter.wake();
  }
}
