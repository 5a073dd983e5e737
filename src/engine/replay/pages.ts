// A read with a limit, in either order. One session's events, or one indexed value's, come through an index.

import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import { ChainReader } from "../log/chain.js";
import type { Catalog } from "./catalog.js";
import type { ReadOptions } from "./filter.js";
import { boundsOf } from "./filter.js";
import type { Journal } from "./journal.js";
import type { Batches } from "./reading.js";
import type { Selector } from "./select.js";
import { entriesOf } from "./select.js";
import type { Stretch } from "./streams.js";
import { joined, STREAM_INDEXES, streamOfValue, UNREADABLE } from "./streams.js";

export interface PageOptions<Type extends string = string> extends ReadOptions<Type> {
  /** At most this many events. */
  readonly limit?: number | undefined;
  /** Newest first. */
  readonly reverse?: boolean | undefined;
}

export async function* pageOf(journal: Journal, catalog: Catalog, options: PageOptions): Batches {
  let left = options.limit ?? Number.POSITIVE_INFINITY;
  if (left === 0) return;
  for await (const events of ordered(journal, catalog, options)) {
    if (events.length > left) events.length = left;
    left -= events.length;
    if (events.length > 0) yield events;
    if (left === 0) return;
  }
}

async function* ordered(journal: Journal, catalog: Catalog, options: PageOptions): Batches {
  const { reverse, limit = Number.POSITIVE_INFINITY } = options;
  const reading = journal.reading(catalog);
  const selector = reading.selector(options);
  const indexed: Stretch[][] = [];
  const logs = catalog.logsFor(options);
  for (const log of logs) {
    const stretches = await stretchesFor(journal, catalog, log, options);
    if (stretches !== null) indexed.push(stretches);
  }
  if (indexed.length < logs.length) {
    if (reverse) yield (await reading.newest(options, limit, () => true)).reverse();
    else yield* reading.batches(options);
    return;
  }
  const each = indexed.map((stretches) => streamOf(journal, stretches, selector, reverse));
  if (each.length === 1) return yield* each[0] as Batches;

  // The two logs' stretches overlap in time, so each gives its first `limit` and those are sorted together.
  const events: RecordedEvent[] = [];
  for (const batches of each) {
    const enough = events.length + limit;
    for await (const batch of batches) {
      for (const event of batch) events.push(event);
      if (events.length >= enough) break;
    }
  }
  events.sort((one, other) => (one.id < other.id ? -1 : 1));
  yield reverse ? events.reverse() : events;
}

/** Null if no index helps. */
async function stretchesFor(
  journal: Journal,
  catalog: Catalog,
  log: LogName,
  options: PageOptions,
): Promise<Stretch[] | null> {
  if (options.session !== undefined) return journal.stretches(STREAM_INDEXES[log], options.session);
  for (const [field, value] of Object.entries(options.where ?? {})) {
    const index = value === undefined ? null : catalog.indexOf(log, field);
    if (index !== null && (await journal.stretches(index, UNREADABLE)).length === 0)
      return journal.stretches(index, streamOfValue(value));
  }
  return null;
}

async function* streamOf(
  journal: Journal,
  all: readonly Stretch[],
  selector: Selector,
  reverse = false,
): Batches {
  const { after, before, at } = boundsOf(selector.options);
  const stretches = (journal.store.isFolder ? all : joined(all)).filter(
    ({ firstId, to }) =>
      !((after && to.lastId <= after) || (before && firstId > before) || (at && firstId > at)),
  );
  for (const { chain, from, to } of reverse ? stretches.reverse() : stretches) {
    const reader = new ChainReader(journal.corrected, { chain, size: to.end, witness: to }, from);
    const events: RecordedEvent[] = [];
    while (!reader.isDone)
      for (const event of await selector.select(entriesOf((await reader.next()) ?? []))) events.push(event);
    yield reverse ? events.reverse() : events;
  }
}
