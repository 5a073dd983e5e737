import * as Effect from "effect/Effect";
import { CairnError } from "../../projections/kernel/errors.js";
import type { EventDefinition, LogName, RecordedEvent } from "../../projections/kernel/event.js";
import type { Projection, StateOf } from "../../projections/kernel/projection.js";
import { Core, methodsFor } from "../engine/core.js";
import type { Appended } from "../engine/replay/commits.js";
import type { Journal } from "../engine/replay/journal.js";
import type { Batches, ReadOptions, SubscribeOptions } from "../engine/replay/reading.js";
import type { Replayed } from "../features/runtime/replay.js";
import type { CallOptions } from "../operation/context.js";
import { invoke, type Operation } from "../operation/operation.js";
import { type Replay, replay, type StepMethod, stepMethod } from "./steps.js";
import type {
  Appendable,
  AppendOptions,
  EventOfType,
  InputArgument,
  KnownEvent,
  LedgerOptions,
  Operations,
  Projected,
  ProjectOptions,
  ReadEvent,
} from "./types.js";

export type Methods<Tree> = {
  readonly [Name in keyof Tree]: Tree[Name] extends Operation<infer Input, infer Output>
    ? (...args: [...InputArgument<Input>, options?: CallOptions]) => Promise<Output>
    : Methods<Tree[Name]>;
};

export interface Ledger<Definition extends EventDefinition = never> extends Methods<Operations> {
  readonly step: StepMethod & Methods<Operations>["step"];

  /** Runs a program against a session's recorded steps, calling none of them, and says where it first differs. */
  replay<Result>(
    session: string,
    program: (recorded: Replay) => Result | PromiseLike<Result>,
  ): Promise<Replayed<Result>>;

  /** Commits the events together or not at all, and resolves once they are on disk. */
  append<Type extends Appendable<Definition>["type"]>(
    events: readonly (Appendable<Definition> & { readonly type: Type })[],
    options?: AppendOptions<Definition>,
  ): Promise<Appended<EventOfType<Definition, Type>>>;

  /** Commits what `decide` makes of the newest state. It must be pure: it runs again if another writer wins. */
  transact<Of extends Projection>(
    projection: Of,
    decide: (state: StateOf<Of>) => readonly Appendable<Definition>[],
  ): Promise<Appended<EventOfType<Definition, Appendable<Definition>["type"]>>>;

  /** Streams verified events, in the order of the log. */
  read<Type extends KnownEvent<Definition>["type"] = never>(
    options?: ReadOptions<Type>,
  ): AsyncIterableIterator<ReadEvent<Definition, Type>>;

  /** Streams events as any process commits them, until the loop ends, the signal aborts or the ledger closes. */
  subscribe<Type extends KnownEvent<Definition>["type"] = never>(
    options?: SubscribeOptions<Type>,
  ): AsyncIterableIterator<ReadEvent<Definition, Type>>;

  /** One entity, which is looked up without loading the others. */
  project<Entity>(
    projection: Projection<Entity, "keyed">,
    options: ProjectOptions & { readonly key: string },
  ): Promise<NonNullable<Entity> | undefined>;
  project<Of extends Projection>(projection: Of, options?: ProjectOptions): Promise<Projected<Of>>;

  /** The id of a log's newest event, or null if it has none. */
  head(options?: { readonly log?: LogName | undefined }): Promise<string | null>;

  /** Waits for the writes that have begun, and ends subscriptions. */
  close(): Promise<void>;
}

/** Opens a ledger. Nothing is written until the first append, which creates it. */
export async function openLedger<Definition extends EventDefinition = never>(
  options: LedgerOptions<Definition> = {},
): Promise<Ledger<Definition>> {
  const core = new Core(options);
  const operations = await methodsFor(
    (operation) => (input: unknown, call?: CallOptions) =>
      Effect.runPromise(invoke(operation, core.session, input, call)),
  );
  const general: Record<Exclude<keyof Ledger, keyof Operations>, unknown> = {
    append: core.append.bind(core),
    transact: core.transact.bind(core),
    project: core.project.bind(core),
    head: core.head.bind(core),
    read: (filter?: ReadOptions) => oneByOne(core.read(filter)),
    subscribe: (filter: SubscribeOptions = {}) => {
      const stop = new AbortController();
      return oneByOne(core.subscribe(filter, stop.signal), stop);
    },
    replay: replay.bind(null, core.session),
    close: () => core.session.journal.close(),
  };
  const step = Object.assign(stepMethod(core.session), operations.step);
  const ledger = { ...operations, ...general, step } as Ledger<Definition>;
  journals.set(ledger, core.session.journal);
  return ledger;
}

const journals = new WeakMap<object, Journal>();

/** @internal For the adapters, whose events users cannot append. */
export function journalOf(ledger: object): Journal {
  const journal = journals.get(ledger);
  if (journal !== undefined) return journal;
  throw new CairnError(
    "INVALID_INPUT",
    "This is not an open ledger.",
    "Pass what `await openLedger()` gives.",
  );
}

/** Written by hand: a generator would cost three turns for each event, and could not be ended while it waits. */
function oneByOne(batches: Batches, stop?: AbortController): AsyncIterableIterator<RecordedEvent> {
  const ready: RecordedEvent[] = [];
  let refilling: Promise<boolean | undefined> | null = null;
  const refill = async (): Promise<boolean | undefined> => {
    try {
      const { done, value } = await batches.next();
      if (!done) for (const event of value.reverse()) ready.push(event);
      return done;
    } finally {
      refilling = null;
    }
  };
  const iterator: AsyncIterableIterator<RecordedEvent> = {
    [Symbol.asyncIterator]: () => iterator,
    next: async () => {
      while (ready.length === 0) {
        refilling ??= refill();
        if (await refilling) return { done: true, value: undefined };
      }
      return { done: false, value: ready.pop() as RecordedEvent };
    },
    return: async () => {
      stop?.abort();
      ready.length = 0;
      await batches.return();
      return { done: true, value: undefined };
    },
  };
  return iterator;
}
