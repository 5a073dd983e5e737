// The engine behind all of Cairn's interfaces: appends, decisions, reads and projections over one store.

import { type Decider, decided } from "../../../projections/kernel/decision.js";
import {
  type Draft,
  type EventDefinition,
  LOG_NAMES,
  type LogName,
} from "../../../projections/kernel/event.js";
import {
  type Lookup,
  type Projection,
  type StateOf,
  stateOf,
} from "../../../projections/kernel/projection.js";
import { isBlobHash, sha256Hex } from "../log/digest.js";
import { findTip, highestId } from "../log/tip.js";
import { type ChainsVerified, verifyChains } from "../log/verify.js";
import { ledgerClosed, settledWithin } from "../signals.js";
import type { Store } from "../stores/store.js";
import { traced } from "../tracing.js";
import type { Catalog } from "./catalog.js";
import { type Appended, Commits, type Condition, type Transacted } from "./commits.js";
import { CorrectedStore } from "./corrected.js";
import { idOf, type Point } from "./filter.js";
import { type Fold, foldOf } from "./folds.js";
import type { Author } from "./prepare.js";
import { EventReader } from "./reading.js";
import { type Stretch, stretchesOf } from "./streams.js";
import type { Table } from "./table.js";
import { TYPE_INDEXES } from "./types.js";
import { Views } from "./views.js";

export type Projections = Readonly<Record<string, Projection>>;
export type States<Of extends Projections> = { readonly [Name in keyof Of]: StateOf<Of[Name]> };

interface JournalOptions {
  /** Spends memory to make every view of the past after the first one quick. */
  readonly revisitsPast?: boolean;
  /** Closes a store that was opened for this journal alone. */
  readonly onClosed?: (() => Promise<void>) | undefined;
}

export class Journal {
  readonly store: Store;
  readonly corrected: CorrectedStore;
  readonly author: Author;
  /** The program's own events, and the projections that it has read. An erasure considers what they would lose. */
  readonly definitions = new Map<string, EventDefinition>();
  readonly projections = new Map<string, Projection>();
  readonly #views: Views;
  readonly #commits: Commits;
  readonly #onClosed: JournalOptions["onClosed"];
  readonly #readers = new WeakMap<Catalog, EventReader>();
  readonly #closing = new AbortController();
  readonly #holds = new Set<Promise<void>>();
  #isClosed = false;
  #writes = 0;
  #allWritten: Promise<void> | undefined;
  #onAllWritten = (): void => {};

  constructor(store: Store, author: Author, { revisitsPast = false, onClosed }: JournalOptions = {}) {
    this.#onClosed = onClosed;
    this.store = store;
    this.author = author;
    this.corrected = new CorrectedStore(store);
    this.#views = new Views(this.corrected, revisitsPast);
    this.#commits = new Commits(this.corrected, this.#views, author);
  }

  /** Aborts when `close` is called. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Commits the drafts together, or not at all. */
  append(drafts: readonly Draft[], condition?: Condition): Promise<Appended> {
    return this.#writing(() => this.#commits.append(drafts, condition));
  }

  /** Runs `decide` on the newest state, and commits its events. If another writer commits first, it runs again. */
  transact<Of extends Projections, Result = undefined>(
    projections: Of,
    decide: Decider<States<Of>, Result>,
  ): Promise<Transacted<Result>> {
    return this.#writing(() =>
      this.#commits.transact(Object.values(projections), (moment) =>
        this.#query(projections, (states) => decided(decide(states, moment))),
      ),
    );
  }

  correct(log: LogName, drafts: readonly Draft[]): Promise<Appended> {
    return this.#writing(() => this.#commits.correct(log, drafts));
  }

  /** Answers from projections, now or at a point. `ask` must be pure, and must not change what it is given. */
  async query<Of extends Projections, Answer>(
    projections: Of,
    ask: (states: States<Of>) => Answer,
    at?: Point,
  ): Promise<Answer> {
    this.#requireOpen();
    return this.#query(projections, ask, at);
  }

  /** Like `query`, for every entity of a keyed projection at once. */
  async entities<Answer>(
    projection: Projection,
    ask: (entities: Map<string, unknown>) => Answer,
    at?: Point,
  ): Promise<Answer> {
    return this.#readTable(foldOf(projection), at, (table) => {
      const rows = [...table.rows()].filter(([, entity]) => entity !== null);
      // A snapshot keeps no order, so one is imposed.
      return ask(new Map(rows.sort(([one], [other]) => (one < other ? -1 : 1))));
    });
  }

  /** Like `query`, for a projection's rows as the engine keeps them. */
  async rows<Answer>(
    projection: Projection,
    ask: (rows: Lookup<unknown>) => Answer,
    at: Point,
  ): Promise<Answer> {
    return this.#readTable(foldOf(projection), at, ask);
  }

  /** The types of event that a log holds. */
  async types(log: LogName): Promise<string[]> {
    return this.#readTable(TYPE_INDEXES[log], undefined, (table) => [...table.rows().keys()]);
  }

  /** Where the events of one of an index's streams are, oldest first. */
  async stretches(index: Fold, stream: string): Promise<Stretch[]> {
    return this.#readTable(index, undefined, (table) => stretchesOf(table, stream));
  }

  /** Fails as a write would, if the log cannot be written. */
  async requireWritable(log: LogName): Promise<void> {
    this.#requireOpen();
    (await this.store.openChain(await this.store.ownChain(log, ""))).close();
  }

  reading(catalog: Catalog): EventReader {
    this.#requireOpen();
    const reader = this.#readers.get(catalog) ?? new EventReader(this.corrected, catalog);
    this.#readers.set(catalog, reader);
    return reader;
  }

  /** The id of a log's newest event. */
  async head(log: LogName): Promise<string | null> {
    this.#requireOpen();
    return highestId(await findTip(this.corrected, await this.corrected.chains([log]))) || null;
  }

  async verify(onProgress?: (done: number, total: number) => void): Promise<ChainsVerified> {
    this.#requireOpen();
    for (const log of LOG_NAMES) this.store.forgetListing?.(log);
    return verifyChains(this.corrected, await this.corrected.chains(LOG_NAMES), onProgress);
  }

  /** The folds that this process has read. The code of a user's other folds is unknown here. */
  folds(): readonly Fold[] {
    this.#requireOpen();
    return this.#views.folds();
  }

  /** Call this after an erasure, so that the next hook or command finds these projections' snapshots up to date. */
  async recover(projections: readonly Projection[]): Promise<void> {
    this.#requireOpen();
    await this.#views.recover(projections.map(foldOf));
  }

  /** Stores content by its hash, and returns the hash. */
  async putBlob(content: Uint8Array): Promise<string> {
    this.#requireOpen();
    const hash = sha256Hex(content);
    await this.store.putBlob(hash, content);
    return hash;
  }

  /** Null if this machine lacks the content, or has other bytes under its name. */
  async getBlob(hash: string): Promise<Uint8Array | null> {
    this.#requireOpen();
    const content = isBlobHash(hash) ? await this.store.getBlob(hash) : null;
    return content !== null && sha256Hex(content) === hash ? content : null;
  }

  async removeBlob(hash: string): Promise<void> {
    this.#requireOpen();
    if (isBlobHash(hash)) await this.store.removeBlob(hash);
  }

  /** Returns a test for whether an event has been erased, in either log. */
  async erasures(): Promise<(id: string) => boolean> {
    await this.corrected.chains(LOG_NAMES);
    const known = LOG_NAMES.map((log) => this.corrected.corrections(log).digests);
    return (id) => known.some((digests) => digests?.has(id));
  }

  /** Keeps the journal usable after `close` is called, until the function that this returns is. */
  hold(): () => void {
    let release = (): void => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#holds.add(held);
    void held.then(() => this.#holds.delete(held));
    return release;
  }

  /** Ends subscriptions, and waits for those that hold it and for the writes that have begun. */
  async close(holdSeconds = 30): Promise<void> {
    this.#closing.abort();
    if (this.#holds.size > 0) await settledWithin(Promise.all(this.#holds), holdSeconds);
    this.#isClosed = true;
    if (this.#writes > 0)
      this.#allWritten ??= new Promise((resolve) => {
        this.#onAllWritten = resolve;
      });
    await this.#allWritten;
    await this.#commits.close();
    await this.#views.close();
    await this.#onClosed?.();
  }

  #requireOpen(): void {
    if (this.#isClosed) throw ledgerClosed();
  }

  async #writing<Written>(write: () => Promise<Written>): Promise<Written> {
    this.#requireOpen();
    this.#writes++;
    try {
      return await traced("cairn.commit", {}, write);
    } finally {
      if (--this.#writes === 0) this.#onAllWritten();
    }
  }

  #readTable<Answer>(fold: Fold, at: Point | undefined, ask: (table: Table) => Answer): Promise<Answer> {
    this.#requireOpen();
    return this.#views.read([fold], at === undefined ? null : idOf(at, "at"), ([table]) =>
      ask(table as Table),
    );
  }

  #query<Of extends Projections, Answer>(
    projections: Of,
    ask: (states: States<Of>) => Answer,
    at?: Point,
  ): Promise<Answer> {
    const named = Object.entries(projections);
    const folds = named.map(([, projection]) => foldOf(projection));
    return this.#views.read(folds, at === undefined ? null : idOf(at, "at"), (tables) => {
      const states = named.map(([name, projection], index) => [
        name,
        stateOf(projection, tables[index] as Table),
      ]);
      return ask(Object.fromEntries(states));
    });
  }
}
