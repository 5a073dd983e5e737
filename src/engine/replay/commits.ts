// The two ways to write: append given events, perhaps on a condition, or decide on the newest state.
import type { Decided, Moment } from "../../../projections/kernel/decision.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Draft, EventDefinition, LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import type { Projection } from "../../../projections/kernel/projection.js";
import { CORRECTION_PREFIX } from "../log/corrections.js";
import { isId } from "../log/ids.js";
import { LOCAL_PREFIX } from "../stores/store.js";
import type { CorrectedStore } from "./corrected.js";
import { type EventFilter, matcherOf } from "./filter.js";
import { type Deduplicated, deduplicate, KEY_INDEXES } from "./keys.js";
import { type Author, type PreparedEvent, prepareEvents } from "./prepare.js";
import type { EventReader } from "./reading.js";
import type { Table } from "./table.js";
import type { Views } from "./views.js";
import { type PreparedCommit, Writer } from "./writer.js";

export interface Appended<Event = RecordedEvent> {
  /** One for each event that was given, in order. For a repeated key, it is the stored event. */
  readonly events: readonly Event[];
  /** How many of them were already stored. */
  readonly duplicates: number;
  /** How many secrets and home paths were removed. */
  readonly redactions: number;
}

/** With what the decider returned as its `result`. */
export type Transacted<Result, Event = RecordedEvent> = Appended<Event> & { readonly result: Result };

/** The append goes ahead only if no event that matches the filter comes after `head`. */
export interface Expectation<Type extends string = string> extends Omit<EventFilter<Type>, "log"> {
  /** The id of the newest event that the caller has seen, or null if it has seen none. */
  readonly head: string | null;
}

export interface Condition {
  /** Throws to refuse the append. It runs on the state that the append follows. */
  check(log: LogName): Promise<void>;
  dependsOn(event: RecordedEvent): boolean;
}

type Outcome = PreparedCommit & Deduplicated;

export class Commits {
  readonly #store: CorrectedStore;
  readonly #author: Author;
  readonly #views: Views;
  readonly #writers: Readonly<Record<LogName | "local", Writer>>;
  /** Callers in the same millisecond share its text. */
  #clock = { ms: Number.NaN, text: "" };

  constructor(store: CorrectedStore, views: Views, author: Author) {
    this.#store = store;
    this.#author = author;
    this.#views = views;
    const activity = new Writer(store, "activity");
    const local = store.raw.hasLocalChains ? new Writer(store, "activity", LOCAL_PREFIX) : activity;
    this.#writers = { work: new Writer(store, "work"), activity, local };
  }

  async append(drafts: readonly Draft[], condition?: Condition): Promise<Appended> {
    const log = drafts[0]?.definition.log;
    if (log === undefined) return { events: [], duplicates: 0, redactions: 0 };
    const given = await this.#prepare(drafts, log, this.#now());
    const keys = new Set<string | undefined>();
    for (const { event } of given) if (event.key !== undefined) keys.add(event.key);
    const isWatched = condition?.dependsOn;
    const decide = async (): Promise<Outcome> => {
      const outcome = await this.#deduplicate(given, log);
      // A retry of an append that went through must not conflict with itself.
      if (condition && outcome.events.length > 0) await condition.check(log);
      return this.#withBlobs(outcome);
    };
    const dependsOn = (event: RecordedEvent): boolean => keys.has(event.key) || isWatched?.(event) === true;
    return appended(
      await this.#writerOf(
        log,
        drafts.map(({ definition }) => definition),
      ).propose({ decide, dependsOn: keys.size > 0 || isWatched ? dependsOn : null }),
    );
  }

  async transact<Result>(
    sources: readonly Projection[],
    decide: (moment: Moment) => Promise<Decided<Result>>,
  ): Promise<Transacted<Result>> {
    const log = sources[0]?.log ?? "work";
    const read = sources.filter((source) => source.log === log).flatMap(({ events }) => [...events.values()]);
    const outcome = await this.#writerOf(log, read).propose({
      decide: async (idAt) => {
        const now = this.#now();
        const { events, result } = await decide({ now, actor: this.#author.actor, idAt });
        const outcome = await this.#deduplicate(await this.#prepare(events, log, now), log);
        return { ...(await this.#withBlobs(outcome)), result };
      },
      // A decision's keys are not known in advance, so it waits for any keyed event.
      dependsOn: ({ type, key }) => key !== undefined || sources.some(({ events }) => events.has(type)),
    });
    return { ...appended(outcome), ...(outcome.result !== undefined && { result: outcome.result }) } as never;
  }

  /** Records erasures or a repair, in the log that they correct. */
  async correct(log: LogName, drafts: readonly Draft[]): Promise<Appended> {
    const writer = new Writer(this.#store, log, CORRECTION_PREFIX);
    const outcome = await this.#deduplicate(await prepareEvents(drafts, this.#author, this.#now()), log);
    return appended(
      await writer.propose({ decide: () => outcome, dependsOn: null }).finally(() => writer.close()),
    );
  }

  async close(): Promise<void> {
    for (const writer of new Set(Object.values(this.#writers))) await writer.close();
  }

  #writerOf(log: LogName, definitions: readonly EventDefinition[]): Writer {
    return this.#writers[definitions.every(({ isLocal }) => isLocal) && log === "activity" ? "local" : log];
  }

  #now(): string {
    const ms = this.#store.host.now();
    if (ms !== this.#clock.ms) this.#clock = { ms, text: new Date(ms).toISOString() };
    return this.#clock.text;
  }

  #prepare(drafts: readonly Draft[], log: LogName, now: string): Promise<PreparedEvent[]> {
    const misplaced = drafts.find(({ definition }) => definition.log !== log)?.definition;
    if (misplaced === undefined) return prepareEvents(drafts, this.#author, now);
    throw new CairnError(
      "INVALID_EVENT",
      `"${misplaced.type}" belongs to the ${misplaced.log} log, and this commit to the ${log} log. Nothing was recorded.`,
      "Append each log's events separately.",
    );
  }

  /** This comes last, so that a refused append leaves nothing behind. */
  async #withBlobs(outcome: Outcome): Promise<Outcome> {
    for (const { blob } of outcome.events) if (blob) await this.#store.raw.putBlob(blob.hash, blob.content);
    return outcome;
  }

  async #deduplicate(given: readonly PreparedEvent[], log: LogName): Promise<Outcome> {
    if (given.every(({ event }) => event.key === undefined)) {
      return { events: given, answers: given.map(({ event }) => event), needsSync: false };
    }
    const result = await this.#views.read([KEY_INDEXES[log]], null, ([index]) =>
      deduplicate(given, index as Table),
    );
    return { ...result, needsSync: true };
  }
}

export function unmovedSince(expect: Expectation, reading: EventReader): Condition {
  return { check: (log) => requireUnmoved(log, expect, reading), dependsOn: matcherOf(expect) };
}

async function requireUnmoved(log: LogName, expect: Expectation, reading: EventReader): Promise<void> {
  const { head, ...filter } = expect;
  if (head !== null && !isId(head)) {
    throw new CairnError(
      "INVALID_INPUT",
      `expect.head: "${head}" is not an event id.`,
      "Pass an id, or null.",
    );
  }
  for await (const [event] of reading.batches({ ...filter, log, after: head ?? undefined })) {
    throw new CairnError(
      "CONFLICT",
      `Event ${event?.id} (${event?.type}) came after the expected head. Nothing was recorded.`,
      "Read the log again, then decide again.",
    );
  }
}

function appended({ events, answers }: Outcome): Appended {
  const redactions = events.reduce((sum, event) => sum + event.redactions, 0);
  return { events: answers, duplicates: answers.length - events.length, redactions };
}
