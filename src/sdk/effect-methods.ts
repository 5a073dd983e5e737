// Operations and promises as effects.
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type { CairnError } from "../../projections/kernel/errors.js";
import { anySignal } from "../engine/signals.js";
import { attempt, type CallOptions, type LedgerContext } from "../operation/context.js";
import type { Feature, Lazy } from "../operation/feature.js";
import { invoke, type Operation } from "../operation/operation.js";
import { methodsFor } from "./open.js";
import type { InputArgument, Operations } from "./types.js";

export type EffectMethods<Tree> = {
  readonly [Name in keyof Tree]: Tree[Name] extends Lazy<Operation<infer Input, infer Output>>
    ? (...args: [...InputArgument<Input>, options?: CallOptions]) => Effect.Effect<Output, CairnError>
    : EffectMethods<Tree[Name]>;
};

export function effectMethods(
  context: LedgerContext,
  features?: readonly Feature[],
): EffectMethods<Operations> {
  return methodsFor(
    (load) => (input: unknown, call?: CallOptions) =>
      Effect.flatMap(attempt(load), (operation) => invoke(operation, context, input, call)),
    features,
  ) as EffectMethods<Operations>;
}

/** Runs promises that run effects. An interruption aborts the signal, and waits until the promise has settled. */
export function bridged<Result, Failure, Needs>(
  start: (
    run: (effect: Effect.Effect<Result, Failure, Needs>, stop?: AbortSignal) => Promise<Result>,
    interrupted: AbortSignal,
  ) => Promise<Result>,
): Effect.Effect<Result, Failure | CairnError, Needs> {
  return Effect.flatMap(Effect.context<Needs>(), (services) =>
    Effect.callback<Result, Failure | CairnError>((resume) => {
      const interruption = new AbortController();
      let failure: Cause.Cause<Failure> | undefined;
      const run = async (
        effect: Effect.Effect<Result, Failure, Needs>,
        stop?: AbortSignal,
      ): Promise<Result> => {
        interruption.signal.throwIfAborted();
        const signal = stop ? anySignal(interruption.signal, stop) : interruption.signal;
        const exit = await Effect.runPromiseExitWith(services)(effect, { signal });
        if (Exit.isSuccess(exit)) return exit.value;
        if (stop?.aborted) throw stop.reason;
        if (Exit.hasInterrupts(exit)) interruption.abort();
        failure = exit.cause;
        throw Cause.squash(failure);
      };
      const isTheFailure = (thrown: unknown): boolean =>
        interruption.signal.aborted || Object.is(thrown, Cause.squash(failure as Cause.Cause<Failure>));
      const settled = (async () => start(run, interruption.signal))().then(
        (result) => resume(Effect.succeed(result)),
        (thrown) => resume(failure && isTheFailure(thrown) ? Effect.failCause(failure) : Effect.fail(thrown)),
      );
      return Effect.promise(() => {
        interruption.abort();
        return settled;
      });
    }),
  );
}
