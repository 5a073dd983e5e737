import { type Decider, decided } from "../../projections/kernel/decision.js";
import type { EventDefinition, LogName, NewEvent } from "../../projections/kernel/event.js";
import { type Lookup, type Projection, uncopyableState } from "../../projections/kernel/projection.js";
import { requireOptions, requireProjection } from "./arguments.js";
import { Catalog } from "./replay/catalog.js";
import type { Appended, Expectation, Transacted } from "./replay/commits.js";
import { type ConsumeOptions, consume, type Handler } from "./replay/consume.js";
import type { Journal } from "./replay/journal.js";
import type { Batches, ReadOptions, SubscribeOptions } from "./replay/reading.js";
import type { ProjectOptions } from "./types.js";

export class Core {
  readonly journal: Journal;
  readonly #readable: Catalog;
  readonly #appendable: Catalog;

  constructor(journal: Journal, readable: Iterable<EventDefinition>, appendable: Iterable<EventDefinition>) {
    this.journal = journal;
    this.#readable = new Catalog(readable);
    this.#appendable = new Catalog(appendable);
  }

  async append(
    events: readonly NewEvent[],
    options?: { readonly expect?: Expectation | undefined },
  ): Promise<Appended> {
    requireOptions("append", options);
    const expect = options?.expect;
    requireOptions("expect", expect);
    const drafts = this.#appendable.draftsOf(events);
    return this.journal.append(drafts, expect && { expect, reading: this.journal.reading(this.#readable) });
  }

  async transact<Result>(
    projection: Projection,
    decide: Decider<never, Result, NewEvent>,
  ): Promise<Transacted<Result>> {
    requireProjection(projection);
    return this.journal.transact({ projection }, ({ projection: state }, moment) => {
      const { events, result } = decided(decide(copyForDecider(projection, state) as never, moment));
      return { events: this.#appendable.draftsOf(events), result };
    });
  }

  async *read(options: ReadOptions = {}): Batches {
    requireOptions("read", options);
    yield* this.journal.reading(this.#readable).batches(options);
  }

  subscribe(options: SubscribeOptions, stop: AbortSignal): Batches {
    requireOptions("subscribe", options);
    const { journal } = this;
    const signal = AbortSignal.any([stop, journal.closing, ...(options.signal ? [options.signal] : [])]);
    return journal.reading(this.#readable).subscribe({ ...options, signal });
  }

  async consume(name: string, handle: Handler, options: ConsumeOptions = {}): Promise<void> {
    requireOptions("consume", options);
    return consume(this.journal, this.#readable, name, handle, options);
  }

  async project(
    projection: Projection,
    options?: ProjectOptions & { readonly key?: string },
  ): Promise<unknown> {
    requireProjection(projection);
    requireOptions("project", options);
    const { key, at } = options ?? {};
    const { journal } = this;
    if (projection.kind === "keyed" && key === undefined)
      return journal.entities(projection, (all) => copy(projection, all), at);
    const pick = (state: unknown): unknown =>
      key === undefined ? state : (state as Lookup<unknown>).get(key);
    return journal.query({ projection }, (states) => copy(projection, pick(states.projection)), at);
  }

  async head(options?: { readonly log?: LogName | undefined }): Promise<string | null> {
    requireOptions("head", options);
    return this.journal.head(options?.log ?? "work");
  }
}

/** Users get copies, so that nothing they do can change what a later read or a snapshot holds. */
function copy<State>({ name }: Projection, state: State): State {
  try {
    return structuredClone(state);
  } catch (cause) {
    throw uncopyableState(name, cause);
  }
}

function copyForDecider(projection: Projection, state: unknown): unknown {
  if (projection.kind === "single") return copy(projection, state);
  return { get: (key: string) => copy(projection, (state as Lookup<unknown>).get(key)) };
}
