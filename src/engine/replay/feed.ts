// Follows logs for all of a ledger's subscribers at once, so that an append is read once however many there are.

import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import { append } from "../../../projections/kernel/lists.js";
import { PrunedMeanwhile } from "../log/damage.js";
import { advanced, type Cursor, LogReader } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import { pastKept } from "../prune/positions.js";
import type { CorrectedStore } from "./corrected.js";
import { type Entry, entriesOf, type Selector } from "./select.js";

interface Delivery {
  /** None only if the subscription has ended. */
  readonly events: RecordedEvent[];
  readonly cursor: Cursor;
}

interface Waiter {
  cursor: Cursor;
  readonly selector: Selector;
  resolve(delivery: Delivery): void;
  reject(error: unknown): void;
}

/** Under a stream of appends, one look at the log serves several. */
const PAUSE_MS = 2;

export class Feed {
  readonly #store: CorrectedStore;
  readonly #logs: readonly LogName[];
  /** One that is busy with its events is not here, and reads what it missed when it comes back. */
  readonly #waiters = new Set<Waiter>();
  #subscribers = 0;
  #unwatch = (): void => {};
  #isDue = false;
  #isRunning = false;

  constructor(store: CorrectedStore, logs: readonly LogName[]) {
    this.#store = store;
    this.#logs = logs;
  }

  /** Matching events after the cursor, as they come, until the signal aborts. */
  async *follow(
    from: Cursor,
    selector: Selector,
    signal: AbortSignal,
  ): AsyncGenerator<RecordedEvent[], void> {
    if (signal.aborted) return;
    let waiter: Waiter | undefined;
    let hasLeft = false;
    // A caller that stops iterating never reaches the `finally`, and the watch would keep its process alive.
    const leave = (): void => {
      if (hasLeft) return;
      hasLeft = true;
      signal.removeEventListener("abort", leave);
      if (--this.#subscribers === 0) this.#unwatch();
      if (waiter !== undefined && this.#waiters.delete(waiter)) waiter.resolve({ events: [], cursor: from });
    };
    if (this.#subscribers++ === 0) this.#unwatch = this.#store.raw.watch(() => this.#wake(), this.#logs);
    signal.addEventListener("abort", leave);
    try {
      for (let cursor = from; !signal.aborted; ) {
        const delivery = await new Promise<Delivery>((resolve, reject) => {
          waiter = { cursor, selector, resolve, reject };
          this.#waiters.add(waiter);
          this.#wake();
        });
        cursor = delivery.cursor;
        if (!signal.aborted) yield delivery.events;
      }
    } finally {
      leave();
    }
  }

  #wake(): void {
    this.#isDue = true;
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#isDue) {
      this.#isDue = false;
      const waiters = [...this.#waiters];
      const isBehind = await this.#serve(waiters).catch((error) => {
        if (error instanceof PrunedMeanwhile) this.#isDue = true;
        else for (const waiter of waiters) if (this.#waiters.delete(waiter)) waiter.reject(error);
      });
      await this.#store.host.sleep(isBehind ? undefined : PAUSE_MS);
    }
    this.#isRunning = false;
  }

  /** Says whether any of them has more to read already. */
  async #serve(waiters: readonly Waiter[]): Promise<boolean> {
    if (waiters.length === 0) return false;
    const chains = await this.#store.chains(this.#logs);
    let tip: Cursor | undefined;
    let isBehind = false;
    for (const group of groupedByCursor(waiters)) {
      const cursor = await pastKept(this.#store, chains, (group[0] as Waiter).cursor);
      const reader = new LogReader(this.#store, chains, cursor);
      const batches = reader[Symbol.asyncIterator]();
      const { done, value = [] } = await batches.next();
      const found = await this.#matches(group, entriesOf(value as readonly Commit[]));
      const isAtEnd = done || (await batches.next()).done;
      // Those that have read everything share one cursor, and so one pass from now on.
      if (isAtEnd) tip ??= reader.cursor;
      else isBehind = true;
      const reached = isAtEnd ? (tip as Cursor) : advanced(cursor, value as readonly Commit[]);
      for (const waiter of group) waiter.cursor = reached;
      for (const [waiter, events] of found)
        if (this.#waiters.delete(waiter)) waiter.resolve({ events, cursor: reached });
    }
    this.#isDue ||= isBehind;
    return isBehind;
  }

  async #matches(group: readonly Waiter[], entries: readonly Entry[]): Promise<Map<Waiter, RecordedEvent[]>> {
    const found = new Map<Waiter, RecordedEvent[]>();
    const bySession = new Map<string | undefined, Entry[]>();
    if (group.length > 1) for (const entry of entries) append(bySession, entry.stored.session, entry);
    for (const waiter of group) {
      const { session } = waiter.selector.options;
      const own = session === undefined || group.length === 1 ? entries : (bySession.get(session) ?? []);
      try {
        const events = own.length === 0 ? [] : await waiter.selector.select(own);
        if (events.length > 0) found.set(waiter, events);
      } catch (error) {
        if (this.#waiters.delete(waiter)) waiter.reject(error);
      }
    }
    return found;
  }
}

function groupedByCursor(waiters: readonly Waiter[]): Waiter[][] {
  const byObject = new Map<Cursor, Waiter[]>();
  for (const waiter of waiters) append(byObject, waiter.cursor, waiter);
  if (byObject.size === 1) return [...byObject.values()];
  // Newcomers bring cursors of their own, mostly for the same place.
  const byPlace = new Map<string, Waiter[][]>();
  for (const [cursor, group] of byObject) append(byPlace, JSON.stringify(cursor), group);
  return Array.from(byPlace.values(), (groups) => groups.flat());
}
