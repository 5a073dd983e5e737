// The methods of the Promise API that take a function.
import { AsyncLocalStorage } from "node:async_hooks";
import { CairnError } from "../../projections/kernel/errors.js";
import type { Turn } from "../../projections/runtime/records.js";
import { anySignal, ledgerClosed } from "../engine/signals.js";
import { type Enclosing, type StepOptions, stepCall } from "../features/runtime/calls.js";
import type { StepBody } from "../features/runtime/durable.js";
import { Recording, type Replayed } from "../features/runtime/replay.js";
import { runOf } from "../features/runtime/runs.js";
import type { Steering } from "../features/runtime/turns.js";
import type { LedgerContext } from "../operation/context.js";
import type { IfStorable } from "./storable.js";
import { tracedStep } from "./traced-step.js";

/** What a step's function is given. */
export interface StepAttempt {
  /** Counts from 1, across retries and restarts. */
  readonly attempt: number;
  /** Aborts on the step's timeout, with the call's own signal, or when the run has lost its lease. */
  readonly signal: AbortSignal;
}

/**
 * Runs `action` and records its result. After a crash or a retry, the same key gives that result and runs nothing.
 * A step that began and has no result fails with `STEP_UNKNOWN`.
 */
export type StepMethod = <Result>(
  key: string,
  action: ((attempt: StepAttempt) => Result | PromiseLike<Result>) & IfStorable<Result>,
  options?: StepOptions,
) => Promise<Result>;

/** What a turn's code needs of a ledger. A replay hands it a recording instead. */
export interface Stepper {
  readonly step: StepMethod;
  readonly turn: {
    boundary(input: { readonly key: string; readonly session?: string | undefined }): Promise<Steering>;
  };
}

export interface Replay extends Stepper {
  /** The session's turns, oldest first. */
  readonly turns: readonly Turn[];
}

const enclosing = new AsyncLocalStorage<Enclosing>();
let runningActions = 0;

/** Before Node 24 the storage slows every promise of the host, so it is on only while some step runs. */
async function runWithin<Result>(
  calls: Enclosing,
  action: () => Result | PromiseLike<Result>,
): Promise<Result> {
  runningActions++;
  try {
    return await enclosing.run(calls, action);
  } finally {
    if (--runningActions === 0) enclosing.disable();
  }
}

/** A ledger that was closing when the call came still lets a running step finish its inner ones. */
export async function step<Result>(
  context: LedgerContext,
  isClosing: boolean,
  key: string,
  action: (attempt: StepAttempt) => Result | PromiseLike<Result>,
  options?: StepOptions,
): Promise<Result> {
  if (typeof action !== "function") {
    const hint = "Give the function itself, as in ledger.step(key, () => deploy()).";
    throw new CairnError("INVALID_INPUT", `Step "${key}" was given no function to run.`, hint);
  }
  const [call, within] = [stepCall(key, options), enclosing.getStore() ?? []];
  if (isClosing && within.length === 0) throw ledgerClosed();
  const body: StepBody<Result> = (attempt, timedOut) => {
    let signal: AbortSignal | undefined;
    const given: StepAttempt = {
      attempt,
      // A signal costs more than the rest of a step, and most functions use none.
      get signal(): AbortSignal {
        signal ??= anySignal(timedOut, call.signal, runOf(context)?.signal);
        return signal;
      },
    };
    return runWithin([...within, call], () => action(given));
  };
  return tracedStep(context, call, within, body);
}

export async function replay<Result>(
  { journal }: LedgerContext,
  session: string,
  program: (recorded: Replay) => Result | PromiseLike<Result>,
): Promise<Replayed<Result>> {
  const recording = await Recording.of(journal, session);
  const recorded: Replay = {
    turns: recording.turns,
    step: (key, _, options) => recording.step(key, options) as never,
    turn: { boundary: ({ key }) => recording.boundary(key) },
  };
  try {
    return recording.conclude(await program(recorded));
  } catch (thrown) {
    if (recording.hasDiverged) return recording.conclude<Result>(undefined);
    throw thrown;
  }
}
