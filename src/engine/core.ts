// The ledger's general methods, untyped. Each face wraps these and gives them the user's types.
import { APPENDABLE_EVENTS, BUILT_IN_EVENTS } from "../../projections/catalog.js";
import type { EventDefinition, LogName, NewEvent } from "../../projections/kernel/event.js";
import { type Lookup, type Projection, uncopyableState } from "../../projections/kernel/projection.js";
import { AREAS } from "../features.js";
import type { SessionParts } from "../operation/context.js";
import { isOperation, type Operation, type OperationTree } from "../operation/operation.js";
import type { LedgerOptions, Operations, ProjectOptions } from "../sdk/types.js";
import { requireOptions, requireProjection } from "./arguments.js";
import { openSession } from "./open.js";
import { Catalog } from "./replay/catalog.js";
import type { Appended, Expectation } from "./replay/commits.js";
import type { Batches, ReadOptions, SubscribeOptions } from "./replay/reading.js";

export class Core {
  readonly session: SessionParts;
  readonly #readable: Catalog;
  readonly #appendable: Catalog;

  constructor(options: LedgerOptions<EventDefinition>) {
    requireOptions("openLedger", options);
    const { events = [] } = options;
    this.#readable = new Catalog([...BUILT_IN_EVENTS, ...events]);
    this.#appendable = new Catalog([...APPENDABLE_EVENTS, ...events.filter((event) => !isBuiltIn(event))]);
    this.session = openSession(options);
  }

  async append(
    events: readonly NewEvent[],
    options?: { readonly expect?: Expectation | undefined },
  ): Promise<Appended> {
    requireOptions("append", options);
    const expect = options?.expect;
    const { journal } = this.session;
    return journal.append(
      this.#appendable.draftsOf(events),
      expect && { expect, reading: journal.reading(this.#readable) },
    );
  }

  async transact(projection: Projection, decide: (state: never) => readonly NewEvent[]): Promise<Appended> {
    requireProjection(projection);
    return this.session.journal.transact({ projection }, ({ projection: state }) =>
      this.#appendable.draftsOf(decide(guarded(projection, state) as never)),
    );
  }

  async *read(options: ReadOptions = {}): Batches {
    requireOptions("read", options);
    yield* this.session.journal.reading(this.#readable).batches(options);
  }

  subscribe(options: SubscribeOptions, stop: AbortSignal): Batches {
    requireOptions("subscribe", options);
    const { journal } = this.session;
    const signal = AbortSignal.any([stop, journal.closing, ...(options.signal ? [options.signal] : [])]);
    return journal.reading(this.#readable).subscribe({ ...options, signal });
  }

  async project(
    projection: Projection,
    options?: ProjectOptions & { readonly key?: string },
  ): Promise<unknown> {
    requireProjection(projection);
    requireOptions("project", options);
    const { key, at } = options ?? {};
    const { journal } = this.session;
    if (projection.kind === "keyed" && key === undefined)
      return journal.entities(projection, (all) => copy(projection, all), at);
    return journal.query(
      { projection },
      ({ projection: state }) =>
        copy(projection, key === undefined ? state : (state as Lookup<unknown>).get(key)),
      at,
    );
  }

  async head(options?: { readonly log?: LogName | undefined }): Promise<string | null> {
    requireOptions("head", options);
    return this.session.journal.head(options?.log ?? "work");
  }
}

function isBuiltIn(definition: EventDefinition): boolean {
  return BUILT_IN_EVENTS.some((builtIn) => builtIn === definition);
}

/** Users get copies, so that nothing they do can change what a later read or a snapshot holds. */
function copy<State>({ name }: Projection, state: State): State {
  try {
    return structuredClone(state);
  } catch (cause) {
    throw uncopyableState(name, cause);
  }
}

function guarded(projection: Projection, state: unknown): unknown {
  if (projection.kind === "single") return copy(projection, state);
  return { get: (key: string) => copy(projection, (state as Lookup<unknown>).get(key)) };
}

/** Turns every operation of every area into a method. */
export async function methodsFor(
  toMethod: (operation: Operation) => unknown,
): Promise<Record<keyof Operations, object>> {
  const convert = (tree: OperationTree): object =>
    Object.fromEntries(
      Object.entries(tree).map(([name, node]) => [name, isOperation(node) ? toMethod(node) : convert(node)]),
    );
  const areas = await Promise.all(AREAS.map(({ load }) => load()));
  return Object.assign({}, ...areas.map(convert));
}
