/**
 * Cairn as an Effect service.
 * @packageDocumentation
 */

import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import type { Decider } from "../../projections/kernel/decision.js";
import { type CairnError, toCairnError } from "../../projections/kernel/errors.js";
import type {
  EventDefinition,
  EventOf,
  LogName,
  NewEventOf,
  RecordedEvent,
} from "../../projections/kernel/event.js";
import type { Projection, StateOf } from "../../projections/kernel/projection.js";
import type { Core } from "../engine/core.js";
import type { Appended, Transacted } from "../engine/replay/commits.js";
import type { PageOptions } from "../engine/replay/pages.js";
import type { Batches, SubscribeOptions } from "../engine/replay/reading.js";
import type {
  AppendOptions,
  EventOfType,
  LedgerOptions,
  Projected,
  ProjectOptions,
  ReadEvent,
  TypeOf,
} from "../engine/types.js";
import type { Checked } from "../features/check/run.js";
import type { Replayed } from "../features/runtime/replay.js";
import type { RunOptions } from "../features/runtime/runs.js";
import { attempt, type CallOptions, type LedgerContext } from "../operation/context.js";
import { type EffectMethods, effectMethods } from "./effect-methods.js";
import { type EffectSessionRun, runSessionEffect } from "./effect-runs.js";
import { type EffectReplay, type EffectStepMethod, replayEffect, stepMethod } from "./effect-steps.js";
import { openCore } from "./open.js";
import type { Appendable, OneCheck, Operations, Readable } from "./types.js";

export type { EffectMethods } from "./effect-methods.js";
export type { EffectSessionRun } from "./effect-runs.js";
export type { EffectReplay, EffectStepper } from "./effect-steps.js";

/** The methods of `Ledger`, as effects and streams. Its scope closes it. */
export interface EffectLedger<Definition extends EventDefinition = never> extends EffectMethods<Operations> {
  readonly step: EffectStepMethod & EffectMethods<Operations>["step"];
  readonly check: ((input: OneCheck, options?: CallOptions) => Effect.Effect<Checked, CairnError>) &
    EffectMethods<Operations>["check"];

  readonly session: EffectMethods<Operations>["session"] & {
    /** Like `session.run` in the Promise API. If the fiber is interrupted, the session is listed as interrupted. */
    run<Result, Failure, Needs>(
      id: string,
      program: (run: EffectSessionRun<Definition>) => Effect.Effect<Result, Failure, Needs>,
      options?: RunOptions,
    ): Effect.Effect<Result, Failure | CairnError, Needs>;
  };

  replay<Result, Failure, Needs>(
    session: string,
    program: (recorded: EffectReplay) => Effect.Effect<Result, Failure, Needs>,
  ): Effect.Effect<Replayed<Result>, Failure | CairnError, Needs>;

  append<Type extends TypeOf<Appendable<Definition>>>(
    events: readonly (NewEventOf<Appendable<Definition>> & { readonly type: Type })[],
    options?: AppendOptions<Readable<Definition>>,
  ): Effect.Effect<Appended<EventOfType<Appendable<Definition>, Type>>, CairnError>;

  transact<Of extends Projection, Result = undefined>(
    projection: Of,
    decide: Decider<StateOf<Of>, Result, NewEventOf<Appendable<Definition>>>,
  ): Effect.Effect<Transacted<Result, EventOf<Appendable<Definition>>>, CairnError>;

  read<Type extends TypeOf<Readable<Definition>> = never>(
    options?: PageOptions<Type>,
  ): Stream.Stream<ReadEvent<Readable<Definition>, Type>, CairnError>;

  subscribe<Type extends TypeOf<Readable<Definition>> = never>(
    options?: SubscribeOptions<Type>,
  ): Stream.Stream<ReadEvent<Readable<Definition>, Type>, CairnError>;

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
  const opened = Effect.try({ try: () => openCore(options), catch: toCairnError });
  const acquired = Effect.acquireRelease(opened, ({ core }) => Effect.promise(() => core.journal.close()));
  return Effect.map(acquired, ({ core, context }) => faceOf(core, context) as EffectLedger<Definition>);
}

function faceOf(core: Core, context: LedgerContext): object {
  const operations = effectMethods(context);
  const effectful =
    <Args extends unknown[]>(method: (...args: Args) => Promise<unknown>) =>
    (...args: Args): Effect.Effect<unknown, CairnError> =>
      attempt(() => method.apply(core, args));
  const general: Record<Exclude<keyof EffectLedger, keyof Operations>, unknown> = {
    append: effectful(core.append),
    transact: effectful(core.transact),
    project: effectful(core.project),
    head: effectful(core.head),
    read: (filter?: PageOptions) => streamOf(() => core.read(filter)),
    subscribe: (filter: SubscribeOptions = {}) => streamOf((stop) => core.subscribe(filter, stop)),
    replay: replayEffect.bind(null, context),
  };
  const session = { ...operations.session, run: runSessionEffect.bind(null, core, context) };
  return { ...operations, ...general, session, step: Object.assign(stepMethod(context), operations.step) };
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
