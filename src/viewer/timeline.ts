// Both logs as one numbered list. Only what the filters need is held in memory, and events are read when shown.
import { LOG_NAMES, type RecordedEvent } from "../../projections/kernel/event.js";
import { SessionNames } from "../../projections/report/session-names.js";
import { subjectsOf } from "../../projections/report/subjects.js";
import { correctionBytes } from "../engine/log/corrections.js";
import { advanced, type Cursor, LogReader, orderOf } from "../engine/log/merge.js";
import type { Commit } from "../engine/log/scanner.js";
import type { ChainInfo } from "../engine/log/source.js";
import type { CorrectedStore } from "../engine/replay/corrected.js";
import { storedEvent } from "../engine/replay/decode.js";
import { Column } from "./column.js";

/** A place between two commits. */
interface Mark {
  readonly cursor: Cursor;
  /** The sort key of the commit before the mark. */
  readonly order: string;
  /** The position of the event after the mark. */
  readonly position: number;
}

type Facet = "chain" | "type" | "actor" | "session" | "subjects";

const START: Mark = { cursor: {}, order: "", position: 0 };
const EVENTS_PER_MARK = 128;

export class Timeline {
  columns: Readonly<Record<Facet, Column>> = newColumns();
  sessions: SessionNames = new SessionNames();
  readonly #store: CorrectedStore;
  readonly #signal: AbortSignal;
  #chains: readonly ChainInfo[] = [];
  #marks: Mark[] = [START];
  #end: Mark = START;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(store: CorrectedStore, signal: AbortSignal) {
    this.#store = store;
    this.#signal = signal;
  }

  get length(): number {
    return this.#end.position;
  }

  /** Catches up with the logs, and runs `use` while no position can change. */
  read<Result>(use: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(() => this.#catchUp()).then(use);
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Makes the next read start from the first byte, and so meet any damage in what was read before. */
  forget(): void {
    this.#turn = this.#turn.then(() => this.#clear());
  }

  /** The events as stored. `positions` must rise. */
  async eventsAt(positions: readonly number[]): Promise<RecordedEvent[]> {
    const events: RecordedEvent[] = [];
    while (events.length < positions.length) {
      const first = positions[events.length] as number;
      const index = this.#marks.findLastIndex(({ position }) => position <= first);
      const before = events.length;
      let { position } = this.#marks[index] as Mark;
      for await (const batch of this.#batchesFrom(this.#marks[index] as Mark)) {
        for (const commit of batch)
          for (const line of commit.lines)
            if (position++ === positions[events.length]) events.push(storedEvent(commit, line));
        if (position >= (this.#marks[index + 1] ?? this.#end).position) break;
      }
      if (events.length === before) break;
    }
    return events;
  }

  /** How many events there are up to an id, with that one. */
  async countUpTo(id: string): Promise<number> {
    // An order starts with its commit's first id, so it is below `id` only if that id is. That commit may still contain
    // `id`, so start one mark earlier.
    const index = this.#marks.findLastIndex(({ order }) => order < id);
    const mark = this.#marks[Math.max(index - 1, 0)] as Mark;
    let count = mark.position;
    for await (const batch of this.#batchesFrom(mark)) {
      for (const line of batch.flatMap(({ lines }) => lines)) {
        if (line.id > id) return count;
        count++;
      }
    }
    return count;
  }

  async *#batchesFrom({ cursor, order }: Mark): AsyncGenerator<readonly Commit[]> {
    // A duplicate commit is skipped, so its chain's cursor can lag behind.
    for await (const batch of new LogReader(this.#store, this.#chains, cursor))
      yield batch.filter((commit) => orderOf(commit) > order);
  }

  async #catchUp(): Promise<void> {
    const chains = await this.#store.chains(LOG_NAMES);
    const holds = ([name, head]: [string, { end: number }]): boolean =>
      chains.some(({ chain, size }) => chain === name && size >= head.end);
    if (
      correctionBytes(chains) !== correctionBytes(this.#chains) ||
      !Object.entries(this.#end.cursor).every(holds)
    )
      this.#clear();
    this.#chains = chains;
    const late = await this.#readOn(true);
    if (late === null) return;
    this.#rewindTo(this.#marks.findLastIndex(({ order }) => order < late));
    await this.#readOn(false);
  }

  /** Returns the order of a commit that belongs among those already read, as when another clone's chain arrives. */
  async #readOn(stopsIfLate: boolean): Promise<string | null> {
    const reader = new LogReader(this.#store, this.#chains, this.#end.cursor);
    for await (const batch of reader) {
      this.#signal.throwIfAborted();
      const fresh = batch.filter((commit) => orderOf(commit) > this.#end.order);
      if (stopsIfLate && fresh.length < batch.length) return orderOf(batch[0] as Commit);
      if (fresh.length > 0) this.#add(fresh);
    }
    this.#end = { ...this.#end, cursor: reader.cursor };
    return null;
  }

  #add(batch: readonly Commit[]): void {
    const { chain, type, actor, session, subjects } = this.columns;
    // The columns are too long after a rewind, or if an invalid line stopped the last batch.
    for (const column of Object.values(this.columns)) column.length = this.length;
    for (const commit of batch) {
      for (const line of commit.lines) {
        const event = storedEvent(commit, line);
        chain.push(commit.chain);
        type.push(event.type);
        actor.push(event.actor);
        session.push(event.session ?? "");
        subjects.push(subjectsOf(event).join("\n"));
        this.sessions.add(event);
      }
    }
    const cursor = advanced(this.#end.cursor, batch);
    this.#end = { cursor, order: orderOf(batch.at(-1) as Commit), position: chain.length };
    if (this.length - (this.#marks.at(-1) as Mark).position >= EVENTS_PER_MARK) this.#marks.push(this.#end);
  }

  #clear(): void {
    this.#rewindTo(0);
    this.columns = newColumns();
    this.sessions = new SessionNames();
  }

  #rewindTo(index: number): void {
    this.#marks = this.#marks.slice(0, index + 1);
    this.#end = this.#marks[index] as Mark;
  }
}

function newColumns(): Record<Facet, Column> {
  const [chain, type, actor, session] = [new Column(), new Column(), new Column(), new Column()];
  return { chain, type, actor, session, subjects: new Column() };
}
