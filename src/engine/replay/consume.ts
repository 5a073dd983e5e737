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
import { type Commit, headOf } from "../log/scanner.js";
import type { Head } from "../log/seal.js";
import { findTip } from "../log/tip.js";
import { pastKept } from "../prune/positions.js";
import { anySignal } from "../signals.js";
import type { Catalog } from "./catalog.js";
import { changesOf } from "./changes.js";
import type { CorrectedStore } from "./corrected.js";
import { durableChains } from "./durable.js";
import type { EventFilter } from "./filter.js";
import type { Journal } from "./journal.js";
import { entriesOf } from "./select.js";

export type Handler<Event = RecordedEvent> = (event: Event) => unknown;

export interface ConsumeOptions<Type extends string = string> extends EventFilter<Type> {
  /** Ends it, once the commit in hand is done. */
  readonly signal?: AbortSignal | undefined;
  /** Whether to wait for new events once it has caught up. Defaults to true. */
  readonly follow?: boolean | undefined;
  /** Called with the id of each event that is erased, so that copies of it can be removed. */
  readonly onErased?: Handler<string> | undefined;
}

type Position = Readonly<Record<string, Omit<Head, "end">>>;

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
  const signal = anySignal(journal.closing, stop);
  const { corrected } = journal;
  const logs = catalog.logsFor(filter);
  const selector = journal.reading(catalog).selector(filter);
  const saved = await journal.query({ positions }, (states) => states.positions.get(name) ?? {});
  let cursor = await cursorAt(corrected, logs, saved);

  /** Of the commits that have been handled since the last save. */
  const done: Record<string, Position[string]> = {};
  let isSaveDue = false;

  async function deliver(commit: Commit): Promise<void> {
    const events = (await selector.select(entriesOf([commit]))).filter(({ type }) => type !== Advanced.type);
    const erased = onErased && isCorrectionChain(commit.chain) ? erasedBy(commit) : [];
    for (const event of events) await handle(event);
    for (const id of erased) await onErased?.(id);
    done[commit.chain] = { number: commit.number, seal: commit.seal, lastId: headOf(commit).lastId };
    // Saving with nothing delivered would make consumers answer each other's saves for ever.
    isSaveDue ||= events.length + erased.length > 0;
  }

  async function save(): Promise<void> {
    if (!isSaveDue || journal.closing.aborted) return;
    await journal.append([draft(Advanced, { consumer: name, chains: { ...done } })]);
    for (const chain of Object.keys(done)) delete done[chain];
    isSaveDue = false;
  }

  for await (const _ of changesOf(journal.store, logs, signal)) {
    const chains = await durableChains(corrected, logs);
    cursor = await pastKept(corrected, chains, cursor, { ...saved, ...cursor });
    for await (const commits of new LogReader(corrected, chains, cursor)) {
      try {
        for (const commit of commits) if (!signal.aborted) await deliver(commit);
      } finally {
        await save();
      }
      if (signal.aborted) return;
      cursor = advanced(cursor, commits);
    }
    if (!follow) return;
  }
}

function erasedBy({ lines }: Commit): string[] {
  return lines.flatMap((line) =>
    line.type === "event.erased" ? ((line.parse()?.data as Erasure | undefined)?.event ?? []) : [],
  );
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
