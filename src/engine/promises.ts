// The engine's methods as promises and async iterators, for `cairnlog/core` and `cairnlog` alike.

import type { RecordedEvent } from "../../projections/kernel/event.js";
import type { Core } from "./core.js";
import type { PageOptions } from "./replay/pages.js";
import type { Batches, SubscribeOptions } from "./replay/reading.js";
import type { LogMethods } from "./types.js";

export function logMethods(core: Core): Record<keyof LogMethods<never>, unknown> {
  return {
    append: core.append.bind(core),
    transact: core.transact.bind(core),
    project: core.project.bind(core),
    head: core.head.bind(core),
    consume: core.consume.bind(core),
    read: (filter?: PageOptions) => oneByOne(core.read(filter)),
    subscribe: (filter: SubscribeOptions = {}) => {
      const stop = new AbortController();
      return oneByOne(core.subscribe(filter, stop.signal), stop, filter.signal);
    },
    close: core.close.bind(core),
  };
}

/** Written by hand: a generator would cost three turns for each event, and could not be ended while it waits. */
function oneByOne(
  batches: Batches,
  stop?: AbortController,
  signal?: AbortSignal,
): AsyncIterableIterator<RecordedEvent> {
  const ready: RecordedEvent[] = [];
  let refilling: Promise<boolean | undefined> | null = null;
  const refill = async (): Promise<boolean | undefined> => {
    try {
      const { done, value } = await batches.next();
      if (!done) for (const event of value.reverse()) ready.push(event);
      return done;
    } finally {
      refilling = null;
    }
  };
  const iterator: AsyncIterableIterator<RecordedEvent> = {
    [Symbol.asyncIterator]: () => iterator,
    next: async () => {
      if (signal?.aborted) ready.length = 0;
      while (ready.length === 0) {
        refilling ??= refill();
        if (await refilling) return { done: true, value: undefined };
      }
      return { done: false, value: ready.pop() as RecordedEvent };
    },
    return: async () => {
      stop?.abort();
      ready.length = 0;
      await batches.return();
      return { done: true, value: undefined };
    },
  };
  return iterator;
}
