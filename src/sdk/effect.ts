/**
 * Cairn as an Effect service.
 * @packageDocumentation
 */
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { type CairnError, toCairnError } from "../../projections/kernel/errors.js";
import type { EventDefinition, LogName, RecordedEvent } from "../../projections/kernel/event.js";
import type { Projection, StateOf } from "../../projections/kernel/projection.js";
import { Core, methodsFor } from "../engine/core.js";
import type { Appended } from "../engine/replay/commits.js";
import type { Batches, ReadOptions, SubscribeOptions } from "../engine/replay/reading.js";
import type { Replayed } from "../features/runtime/replay.js";
import { attempt, type CallOptions } from "../operation/context.js";
import { invoke, type Operation } from "../operation/operation.js";
import { type EffectReplay, type EffectStepMethod, replay, stepMethod } from "./effect-steps.js";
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

export type { EffectReplay, EffectStepper } from "./effect-steps.js";

export type EffectMethods<Tree> = {
  readonly [Name in keyof Tree]: Tree[Name] extends Operation<infer Input, infer Output>
    ? (...args: [...InputArgument<Input>, options?: CallOptions]) => Effect.Effect<Output, CairnError>
    : EffectMethods<Tree[Name]>;
};

/** The methods of `Ledger`, as effects and streams. Its scope closes it. */
export interface EffectLedger<Definition extends EventDefinition = never> extends EffectMethods<Operations> {
  readonly step: EffectStepMethod & EffectMethods<Operations>["step"];

  replay<Result, Failure, Needs>(
    session: string,
    program: (recorded: EffectReplay) => Effect.Effect<Result, Failure, Needs>,
  ): Effect.Effect<Replayed<Result>, Failure | CairnError, Needs>;

  append<Type extends Appendable<Definition>["type"]>(
    events: readonly (Appendable<Definition> & { readonly type: Type })[],
    options?: AppendOptions<Definition>,
  ): Effect.Effect<Appended<EventOfType<Definition, Type>>, CairnError>;

  transact<Of extends Projection>(
    projection: Of,
    decide: (state: StateOf<Of>) => readonly Appendable<Definition>[],
  ): Effect.Effect<Appended<EventOfType<Definition, Appendable<Definition>["type"]>>, CairnError>;

  read<Type extends KnownEvent<Definition>["type"] = never>(
    options?: ReadOptions<Type>,
  ): Stream.Stream<ReadEvent<Definition, Type>, CairnError>;

  subscribe<Type extends KnownEvent<Definition>["type"] = never>(
    options?: SubscribeOptions<Type>,
  ): Stream.Stream<ReadEvent<Definition, Type>, CairnError>;

  project<Entity>(
    projection: Projection<Entity, "keyed">,
    options: ProjectOptions & { readonly key: string },
  ): Effect.Effect<NonNullable<Entity> | undefined, CairnError>;
  project<Of extends Projection>(
    projection: Of,
    options?: ProjectOptions,
  ): Effect.Effect<Projected<Of>, CairnError>;

  head(options?: { readonly log?: LogName | undefined }): Effect.Effect<string | null, CairnError>;
}

/** Opens a ledger for the length of a scope. Use it to build a service that knows your own events. */
export function makeLedger<Definition extends EventDefinition = never>(
  options: LedgerOptions<Definition> = {},
): Effect.Effect<EffectLedger<Definition>, CairnError, Scope.Scope> {
  const opened = Effect.try({ try: () => new Core(options), catch: toCairnError });
  const acquired = Effect.acquireRelease(opened, (core) =>
    Effect.promise(() => core.session.journal.close()),
  );
  return Effect.flatMap(acquired, (core) => attempt(() => faceOf(core))) as Effect.Effect<
    never,
    CairnError,
    Scope.Scope
  >;
}

async function faceOf(core: Core): Promise<object> {
  const operations = await methodsFor(
    (operation) => (input: unknown, call?: CallOptions) => invoke(operation, core.session, input, call),
  );
  const effectful =
    <Args extends unknown[]>(method: (...args: Args) => Promise<unknown>) =>
    (...args: Args): Effect.Effect<unknown, CairnError> =>
      attempt(() => method.apply(core, args));
  const general: Record<Exclude<keyof EffectLedger, keyof Operations>, unknown> = {
    append: effectful(core.append),
    transact: effectful(core.transact),
    project: effectful(core.project),
    head: effectful(core.head),
    read: (filter?: ReadOptions) => streamOf(() => core.read(filter)),
    subscribe: (filter: SubscribeOptions = {}) => streamOf((stop) => core.subscribe(filter, stop)),
    replay: replay.bind(null, core.session),
  };
  return { ...operations, ...general, step: Object.assign(stepMethod(core.session), operations.step) };
}

function streamOf(open: (stop: AbortSignal) => Batches): Stream.Stream<RecordedEvent, CairnError> {
  const iterator = (): AsyncIterator<RecordedEvent[]> => {
    const stop = new AbortController();
    const batches = open(stop.signal);
    return {
      next: () => batches.next(),
      // A generator that is waiting for a commit would never get to its `return`.
      return: () => {
        stop.abort();
        return batches.return();
      },
    };
  };
  return Stream.flattenIterable(Stream.fromAsyncIterable({ [Symbol.asyncIterator]: iterator }, toCairnError));
}

/** A ledger with Cairn's own events. */
export class Cairn extends Context.Service<Cairn, EffectLedger>()("cairnlog/Cairn") {
  static layer(options: LedgerOptions = {}): Layer.Layer<Cairn, CairnError> {
    return Layer.effect(Cairn, makeLedger(options));
  }
}
