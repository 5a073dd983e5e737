// The methods of the Effect API that take an effect.

import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { CairnError } from "../../projections/kernel/errors.js";
import type { Turn } from "../../projections/runtime/records.js";
import { type Enclosing, type StepOptions, stepCall } from "../features/runtime/calls.js";
import { Recording, type Replayed } from "../features/runtime/replay.js";
import type { Steering } from "../features/runtime/turns.js";
import { attempt, type LedgerContext } from "../operation/context.js";
import { bridged } from "./effect-methods.js";
import type { IfStorable } from "./storable.js";
import { tracedStep } from "./traced-step.js";

/** Like `step` in the Promise API. If the fiber is interrupted, the step's outcome stays unknown. */
export type EffectStepMethod = <Result, Failure, Needs>(
  key: string,
  action: Effect.Effect<Result, Failure, Needs> & IfStorable<Result>,
  options?: StepOptions,
) => Effect.Effect<Result, Failure | CairnError, Needs>;

/** What a turn's code needs of a ledger. A replay hands it a recording instead. */
export interface EffectStepper {
  readonly step: EffectStepMethod;
  readonly turn: {
    boundary(input: {
      readonly key: string;
      readonly session?: string | undefined;
    }): Effect.Effect<Steering, CairnError>;
  };
}

export interface EffectReplay extends EffectStepper {
  /** The session's turns, oldest first. */
  readonly turns: readonly Turn[];
}

export const Within: Context.Reference<Enclosing> = Context.Reference<Enclosing>("cairnlog/Within", {
  defaultValue: () => [],
});

export function stepMethod(context: LedgerContext): EffectStepMethod {
  return (key, action, options) =>
    Within.use((within) =>
      bridged((run, interrupted) => {
        const call = stepCall(key, options);
        const inner = Effect.provideService(action, Within, [...within, call]);
        return tracedStep(context, call, within, (_, timedOut) => run(inner, timedOut), interrupted);
      }),
    );
}

/** A recorded failure comes back as a defect, since only its message was kept. */
export function replayEffect<Result, Failure, Needs>(
  { journal }: LedgerContext,
  session: string,
  program: (recorded: EffectReplay) => Effect.Effect<Result, Failure, Needs>,
): Effect.Effect<Replayed<Result>, Failure | CairnError, Needs> {
  return Effect.gen(function* () {
    const recording = yield* attempt(() => Recording.of(journal, session));
    const answer = (ask: () => Promise<unknown>): Effect.Effect<never, CairnError> =>
      Effect.catch(
        Effect.tryPromise({ try: async () => ask() as never, catch: (thrown) => thrown }),
        (thrown) => (thrown instanceof CairnError ? Effect.fail(thrown) : Effect.die(thrown)),
      );
    const exit = yield* Effect.exit(
      program({
        turns: recording.turns,
        step: (key, _, options) => answer(() => recording.step(key, options)),
        turn: { boundary: ({ key }) => answer(() => recording.boundary(key)) },
      }),
    );
    return recording.conclude(exit._tag === "Failure" && recording.hasDiverged ? undefined : yield* exit);
  });
}
