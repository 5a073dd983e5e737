// A session as a handle, for a program that runs many of them or runs in many places.
import type { EventDefinition } from "../../projections/kernel/event.js";
import type { Core } from "../engine/core.js";
import type { ReadEvent, TypeOf } from "../engine/types.js";
import { type Run, type RunOptions, underLease } from "../features/runtime/runs.js";
import { type WaitOptions, waitsOf } from "../features/runtime/waits.js";
import type { LedgerContext } from "../operation/context.js";
import { OF_RUN } from "./features.js";
import { type Methods, promiseMethods } from "./open.js";
import { type StepMethod, step } from "./steps.js";
import type { Operations, Readable } from "./types.js";

/** One session, under this process's lease. Its writes fail with `LEASE_EXPIRED` once another has taken over. */
export interface SessionRun<Definition extends EventDefinition = never>
  extends Pick<Methods<Operations>, "turn" | "queue" | "goal" | "checkpoint"> {
  readonly id: string;
  /** Aborts when the lease is found to be lost. */
  readonly signal: AbortSignal;
  /** Runs a function and records its result, so that the same key gives that result after a restart. */
  readonly step: StepMethod & Methods<Operations>["step"];
  /** Waits for this many seconds, counted from the first time that this key was reached. */
  sleep(key: string, seconds: number): Promise<void>;
  /** Waits for the first event that matches, and records it under this key. Null if the time ran out. */
  waitFor<Type extends TypeOf<Readable<Definition>> = never>(
    key: string,
    options: WaitOptions<Type>,
  ): Promise<ReadEvent<Readable<Definition>, Type> | null>;
}

export function runSession<Result>(
  core: Core,
  context: LedgerContext,
  id: string,
  program: (run: SessionRun) => Result | PromiseLike<Result>,
  options?: RunOptions,
): Promise<Result> {
  return underLease(context, id, options, async (own, run) => program(handleOf(core, own, run)));
}

function handleOf(core: Core, context: LedgerContext, { session: id, signal }: Run): SessionRun {
  const { turn, queue, goal, checkpoint, step: records } = promiseMethods(context, OF_RUN);
  const ownStep: StepMethod = (key, action, options) =>
    step(context, context.journal.closing.aborted, key, action, options);
  const waits = waitsOf(core, (key, action) => ownStep(key, action, { idempotent: true }), signal);
  return {
    id,
    signal,
    turn,
    queue,
    goal,
    checkpoint,
    step: Object.assign(ownStep, records),
    ...waits,
  } as SessionRun;
}
