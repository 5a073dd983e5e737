// A read with a limit, in either order. One session's events come through the index.
import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import { ChainReader } from "../log/chain.js";
import type { Catalog } from "./catalog.js";
import type { Journal } from "./journal.js";
import { type Batches, boundsOf, type ReadOptions } from "./reading.js";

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
  const { session, reverse, limit = Number.POSITIVE_INFINITY } = options;
  const reading = journal.reading(catalog);
  if (session === undefined) {
    if (reverse) yield (await reading.newest(options, limit, () => true)).reverse();
    else yield* reading.batches(options);
    return;
  }
  const logs = catalog.logsFor(options);
  // A bad filter is refused even if the session is empty.
  await reading.decode([], options);
  const each = logs.map((log) => streamOf(journal, catalog, { ...options, log, session }));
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

async function* streamOf(
  journal: Journal,
  catalog: Catalog,
  options: PageOptions & { readonly log: LogName; readonly session: string },
): Batches {
  const reading = journal.reading(catalog);
  const { after, before, at } = boundsOf(options);
  const stretches = (await journal.stretches(options.log, options.session)).filter(
    ({ firstId, to }) =>
      !((after && to.lastId <= after) || (before && firstId > before) || (at && firstId > at)),
  );
  for (const { chain, from, to } of options.reverse ? stretches.reverse() : stretches) {
    const batches: RecordedEvent[][] = [];
    for await (const commits of new ChainReader(
      journal.corrected,
      { chain, size: to.end, witness: to },
      from,
    ))
      batches.push(await reading.decode(commits, options));
    yield options.reverse ? batches.flat().reverse() : batches.flat();
  }
}
