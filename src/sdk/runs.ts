// A session as a handle, for a program that runs many of them or runs in many places.
import * as Schema from "effect/Schema";
import type { EventDefinition, RecordedEvent } from "../../projections/kernel/event.js";
import { decodeOrRefuse, Text, TimeoutSeconds } from "../../projections/shared/schema.js";
import type { Core } from "../engine/core.js";
import type { EventFilter, Point } from "../engine/replay/filter.js";
import { anySignal } from "../engine/signals.js";
import type { ReadEvent, TypeOf } from "../engine/types.js";
import { pauseUntil } from "../features/runtime/pause.js";
import { type Run, underLease } from "../features/runtime/runs.js";
import type { LedgerContext } from "../operation/context.js";
import { type Methods, promiseMethods } from "./open.js";
import { type StepMethod, step } from "./steps.js";
import type { Operations, Readable } from "./types.js";

export interface RunOptions {
  /** How many seconds after this process dies another may take the session over. Defaults to 30. */
  readonly lease?: number | undefined;
}

export interface WaitOptions<Type extends string = string> extends EventFilter<Type> {
  /** Only an event after this point counts. By default any does, also one from before the wait. */
  readonly after?: Point | undefined;
  /** How many seconds to wait, counted from the first time that this key was reached. */
  readonly timeout?: number | undefined;
}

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

const DEFAULT_LEASE_SECONDS = 30;
const RunInput = Schema.Struct({ id: Text, lease: Schema.optional(TimeoutSeconds) });
const Seconds = Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0));

export async function runSession<Result>(
  core: Core,
  context: LedgerContext,
  id: string,
  program: (run: SessionRun) => Result | PromiseLike<Result>,
  options?: RunOptions,
): Promise<Result> {
  const hint = 'For example: ledger.session.run("order-17", (run) => run.step("charge", charge))';
  const refusal = { code: "INVALID_INPUT", subject: "session run", hint } as const;
  const { lease = DEFAULT_LEASE_SECONDS } = decodeOrRefuse(RunInput, { ...options, id }, refusal);
  return underLease(context, id, lease, async (own, run) => program(handleOf(core, own, run)));
}

function handleOf(core: Core, context: LedgerContext, { session: id, signal }: Run): SessionRun {
  const { journal } = context;
  const { turn, queue, goal, checkpoint, step: records } = promiseMethods(context);
  const ownStep: StepMethod = (...args) => step(context, journal.closing.aborted, ...args);
  const deadline = (key: string, seconds: number): Promise<number> => {
    const refusal = {
      code: "INVALID_INPUT",
      subject: `The wait "${key}"`,
      hint: "Give it in seconds.",
    } as const;
    return ownStep(key, () => Date.now() + decodeOrRefuse(Seconds, seconds, refusal) * 1000, {
      idempotent: true,
    });
  };

  async function firstEvent(
    { after, ...filter }: WaitOptions,
    untilMs: number,
  ): Promise<RecordedEvent | null> {
    const over = new AbortController();
    const pausing = pauseUntil(journal, untilMs, anySignal(signal, over.signal));
    const stop = (): void => over.abort();
    pausing.then(stop, stop);
    try {
      for await (const [event] of core.subscribe({ ...filter, after: after ?? null }, over.signal))
        return event ?? null;
      await pausing;
      // The time may have run out while no process was waiting, so an event that came in time still counts.
      for await (const [event] of core.read({ ...filter, after, at: new Date(untilMs) }))
        return event ?? null;
      return null;
    } finally {
      stop();
    }
  }

  return {
    ...{ id, signal, turn, queue, goal, checkpoint },
    step: Object.assign(ownStep, records),
    sleep: async (key, seconds) => pauseUntil(journal, await deadline(key, seconds), signal),
    waitFor: async (key, { timeout, ...filter }) => {
      const untilMs =
        timeout === undefined ? Number.POSITIVE_INFINITY : await deadline(`${key}/timeout`, timeout);
      return ownStep(key, () => firstEvent(filter, untilMs), { idempotent: true }) as never;
    },
  };
}
