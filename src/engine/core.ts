import { type Decider, decided } from "../../projections/kernel/decision.js";
import type { EventDefinition, LogName, NewEvent } from "../../projections/kernel/event.js";
import { type Lookup, type Projection, uncopyableState } from "../../projections/kernel/projection.js";
import { requireOptions, requireProjection } from "./arguments.js";
import { Catalog } from "./replay/catalog.js";
import { type Appended, type Expectation, type Transacted, unmovedSince } from "./replay/commits.js";
import { type ConsumeOptions, consume, type Handler } from "./replay/consume.js";
import type { Journal } from "./replay/journal.js";
import { type PageOptions, pageOf } from "./replay/pages.js";
import type { Batches, SubscribeOptions } from "./replay/reading.js";
import { anySignal } from "./signals.js";
import type { CloseOptions, ProjectOptions } from "./types.js";

export class Core {
  readonly journal: Journal;
  readonly #readable: Catalog;
  readonly #appendable: Catalog;

  constructor(
    journal: Journal,
    readable: readonly EventDefinition[],
    appendable: readonly EventDefinition[],
  ) {
    this.journal = journal;
    this.#readable = new Catalog(readable);
    this.#appendable = new Catalog(appendable);
    for (const definition of appendable) journal.definitions.set(definition.type, definition);
  }

  async append(
    events: readonly NewEvent[],
    options?: { readonly expect?: Expectation | undefined },
  ): Promise<Appended> {
    requireOptions("append", options);
    const expect = options?.expect;
    requireOptions("expect", expect);
    const drafts = this.#appendable.draftsOf(events);
    return this.journal.append(drafts, expect && unmovedSince(expect, this.journal.reading(this.#readable)));
  }

  async transact<Result>(
    projection: Projection,
    decide: Decider<never, Result, NewEvent>,
  ): Promise<Transacted<Result>> {
    this.#use(projection);
    return this.journal.transact({ projection }, ({ projection: state }, moment) => {
      const { events, result } = decided(decide(copyForDecider(projection, state) as never, moment));
      return { events: this.#appendable.draftsOf(events), result };
    });
  }

  async *read(options: PageOptions = {}): Batches {
    requireOptions("read", options);
    yield* pageOf(this.journal, this.#readable, options);
  }

  subscribe(options: SubscribeOptions, stop: AbortSignal): Batches {
    requireOptions("subscribe", options);
    const { journal } = this;
    const signal = anySignal(stop, journal.closing, options.signal);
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
    this.#use(projection);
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

  async close(options?: CloseOptions): Promise<void> {
    requireOptions("close", options);
    return this.journal.close(options?.timeout);
  }

  #use(projection: Projection): void {
    requireProjection(projection);
    this.journal.projections.set(projection.name, projection);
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
