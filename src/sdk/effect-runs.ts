// A session as a handle, in the Effect API.
import * as Effect from "effect/Effect";
import type { CairnError } from "../../projections/kernel/errors.js";
import type { EventDefinition } from "../../projections/kernel/event.js";
import type { Core } from "../engine/core.js";
import type { ReadEvent, TypeOf } from "../engine/types.js";
import { stepCall } from "../features/runtime/calls.js";
import { type Run, type RunOptions, underLease } from "../features/runtime/runs.js";
import { type WaitOptions, type Waits, waitsOf } from "../features/runtime/waits.js";
import type { LedgerContext } from "../operation/context.js";
import { bridged, type EffectMethods, effectMethods } from "./effect-methods.js";
import { type EffectStepMethod, stepMethod, Within } from "./effect-steps.js";
import { OF_RUN } from "./features.js";
import { tracedStep } from "./traced-step.js";
import type { Operations, Readable } from "./types.js";

/** One session, under this process's lease. Its writes fail with `LEASE_EXPIRED` once another has taken over. */
export interface EffectSessionRun<Definition extends EventDefinition = never>
  extends Pick<EffectMethods<Operations>, "turn" | "queue" | "goal" | "checkpoint"> {
  readonly id: string;
  /** Aborts when the lease is found to be lost. */
  readonly signal: AbortSignal;
  /** Runs an effect and records its result, so that the same key gives that result after a restart. */
  readonly step: EffectStepMethod & EffectMethods<Operations>["step"];
  /** Waits for this many seconds, counted from the first time that this key was reached. */
  sleep(key: string, seconds: number): Effect.Effect<void, CairnError>;
  /** Waits for the first event that matches, and records it under this key. Null if the time ran out. */
  waitFor<Type extends TypeOf<Readable<Definition>> = never>(
    key: string,
    options: WaitOptions<Type>,
  ): Effect.Effect<ReadEvent<Readable<Definition>, Type> | null, CairnError>;
}

export function runSessionEffect<Result, Failure, Needs>(
  core: Core,
  context: LedgerContext,
  id: string,
  program: (run: EffectSessionRun) => Effect.Effect<Result, Failure, Needs>,
  options?: RunOptions,
): Effect.Effect<Result, Failure | CairnError, Needs> {
  return bridged((run, interrupted) =>
    underLease(
      context,
      id,
      options,
      (own, held) => run(Effect.suspend(() => program(handleOf(core, own, held)))),
      interrupted,
    ),
  );
}

function handleOf(core: Core, context: LedgerContext, { session: id, signal }: Run): EffectSessionRun {
  const { turn, queue, goal, checkpoint, step: records } = effectMethods(context, OF_RUN);
  const waiting = <Result>(wait: (waits: Waits) => Promise<Result>): Effect.Effect<Result, CairnError> =>
    Within.use((within) =>
      bridged<Result, never, never>((_, interrupted) => {
        const remember = <Value>(key: string, action: () => Promise<Value>): Promise<Value> =>
          tracedStep(context, stepCall(key, { idempotent: true }), within, action, interrupted);
        return wait(waitsOf(core, remember, signal, interrupted));
      }),
    );
  return {
    ...{ id, signal, turn, queue, goal, checkpoint },
    step: Object.assign(stepMethod(context), records),
    sleep: (key, seconds) => waiting((waits) => waits.sleep(key, seconds)),
    waitFor: (key, options) => waiting((waits) => waits.waitFor(key, options)) as never,
  };
}
