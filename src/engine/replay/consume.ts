// A named reader whose position is kept in the activity log. Ids cannot serve as a position, since a sync
// brings older ones, so it is the last commit that was handled in each chain.

import { REVISIONS } from "../../../generated/revisions.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import { draft } from "../../../projections/kernel/event.js";
import { defineProjection } from "../../../projections/kernel/projection.js";
import { engineEvent } from "../events.js";
import type { Erasure } from "../log/corrections.js";
import { isCorrectionChain, isText } from "../log/corrections.js";
import type { Cursor } from "../log/merge.js";
import { advanced, LogReader } from "../log/merge.js";
import { headAt } from "../log/rewind.js";
import type { Head } from "../log/seal.js";
import { findTip } from "../log/tip.js";
import type { Catalog } from "./catalog.js";
import { changesOf } from "./changes.js";
import type { CorrectedStore } from "./corrected.js";
import { durableChains } from "./durable.js";
import type { EventFilter } from "./filter.js";
import type { Journal } from "./journal.js";

export type Handler<Event = RecordedEvent> = (event: Event) => unknown;

export interface ConsumeOptions<Type extends string = string> extends EventFilter<Type> {
  /** Ends it, once the event in hand is done. */
  readonly signal?: AbortSignal | undefined;
  /** Whether to wait for new events once it has caught up. Defaults to true. */
  readonly follow?: boolean | undefined;
  /** Called with the id of each event that is erased, so that copies of it can be removed. */
  readonly onErased?: Handler<string> | undefined;
}

type Position = Readonly<Record<string, Pick<Head, "number" | "seal">>>;

const Advanced = engineEvent<{ readonly consumer: string; readonly chains: Position }>(
  "_consumer.advanced",
  ["consumer", "chains"],
  "activity",
);

const positions = {
  ...defineProjection({
    name: "cairn.consumers",
    events: [Advanced],
    initial: {} as Position,
    key: ({ data }) => data.consumer,
    evolve: (position, { data }) => ({ ...position, ...data.chains }),
  }),
  revision: REVISIONS.engine,
};

export async function consume(
  journal: Journal,
  catalog: Catalog,
  name: string,
  handle: Handler,
  options: ConsumeOptions,
): Promise<void> {
  if (!isText(name) || name === "" || typeof handle !== "function")
    throw new CairnError(
      "INVALID_INPUT",
      "A consumer needs a name and a function.",
      'For example: ledger.consume("mailer", send)',
    );
  const { signal: stop, follow = true, onErased, ...filter } = options;
  const signal = AbortSignal.any([journal.closing, ...(stop ? [stop] : [])]);
  const { corrected } = journal;
  const logs = catalog.logsFor(filter);
  const reading = journal.reading(catalog);
  const saved = await journal.query({ positions }, (states) => ({ ...states.positions.get(name) }));
  let cursor = await cursorAt(corrected, logs, saved);

  for await (const _ of changesOf(journal.store, logs, signal)) {
    for await (const commits of new LogReader(corrected, await durableChains(corrected, logs), cursor)) {
      const moved = advanced({}, commits);
      const erasures = commits.flatMap(({ chain, lines }) =>
        isCorrectionChain(chain) ? lines.map((line) => line.parse()) : [],
      );
      const erased = erasures.flatMap((event) =>
        event?.type === "event.erased" ? (event.data as Erasure).event : [],
      );
      const events = (await reading.decode(commits, filter)).filter(({ type }) => type !== Advanced.type);
      for (const deliver of [
        ...events.map((event) => () => handle(event)),
        ...erased.map((id) => () => onErased?.(id)),
      ]) {
        if (signal.aborted) return;
        await deliver();
      }
      cursor = { ...cursor, ...moved };
      // Saving after a batch with nothing in it would make consumers answer each other's saves for ever.
      if (events.length + erased.length === 0 || journal.closing.aborted) continue;
      const heads = Object.entries(cursor).filter(([chain, { seal }]) => saved[chain]?.seal !== seal);
      const chains = Object.fromEntries(heads.map(([chain, { number, seal }]) => [chain, { number, seal }]));
      await journal.append([draft(Advanced, { consumer: name, chains })]);
      Object.assign(saved, chains);
    }
    if (!follow) return;
  }
}

/** A chain that no longer holds the saved commit, as after a fork, is read again from its start. */
async function cursorAt(store: CorrectedStore, logs: readonly LogName[], saved: Position): Promise<Cursor> {
  const cursor: Record<string, Head> = {};
  for (const [chain, tip] of Object.entries(await findTip(store, await store.chains(logs)))) {
    const head = await headAt(store, chain, tip, saved[chain]?.number ?? -1);
    if (head.seal === saved[chain]?.seal) cursor[chain] = head;
  }
  return cursor;
}
