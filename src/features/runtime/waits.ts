// A run's durable waits. Each is made of idempotent steps, so a restart does not begin it again.
import * as Schema from "effect/Schema";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { decodeOrRefuse } from "../../../projections/shared/schema.js";
import { requireOptions } from "../../engine/arguments.js";
import type { Core } from "../../engine/core.js";
import type { EventFilter, Point } from "../../engine/replay/filter.js";
import { anySignal, ledgerClosed } from "../../engine/signals.js";
import { Alarm } from "../../operation/waiting.js";
import { pauseUntil } from "./pause.js";

export interface WaitOptions<Type extends string = string> extends EventFilter<Type> {
  /** Only an event after this point counts. By default any does, also one from before the wait. */
  readonly after?: Point | undefined;
  /** How many seconds to wait, counted from the first time that this key was reached. */
  readonly timeout?: number | undefined;
}

export interface Waits {
  sleep(key: string, seconds: number): Promise<void>;
  waitFor(key: string, options: WaitOptions): Promise<RecordedEvent | null>;
}

/** Runs an idempotent step. */
type Remember = <Result>(key: string, action: () => Promise<Result>) => Promise<Result>;

const Seconds = Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0));

export function waitsOf(core: Core, remember: Remember, ...signals: readonly AbortSignal[]): Waits {
  const deadline = (key: string, seconds: number): Promise<number> => {
    const refusal = {
      code: "INVALID_INPUT",
      subject: `The wait "${key}"`,
      hint: "Give it in seconds.",
    } as const;
    const delayMs = decodeOrRefuse(Seconds, seconds, refusal) * 1000;
    return remember(key, async () => Date.now() + delayMs);
  };
  return {
    sleep: async (key, seconds) => pauseUntil(core.journal, await deadline(key, seconds), ...signals),
    waitFor: async (key, { timeout, ...filter } = {}) => {
      requireOptions("subscribe", filter);
      const untilMs =
        timeout === undefined ? Number.POSITIVE_INFINITY : await deadline(`${key}/timeout`, timeout);
      return remember(key, () => firstEvent(core, filter, untilMs, anySignal(...signals)));
    },
  };
}

async function firstEvent(
  core: Core,
  filter: WaitOptions,
  untilMs: number,
  signal: AbortSignal,
): Promise<RecordedEvent | null> {
  const { journal } = core;
  const alarm = new Alarm(journal, [filter], signal);
  try {
    while (await alarm.sleep(untilMs)) {
      const isOver = Date.now() > untilMs;
      // The time may have run out while no process was waiting. Only an event that came in time counts.
      const bound = isOver ? { at: new Date(untilMs) } : {};
      for await (const [event] of core.read({ ...filter, ...bound, limit: 1 })) return event ?? null;
      if (isOver) return null;
    }
  } finally {
    alarm.close();
  }
  throw journal.closing.aborted ? ledgerClosed() : signal.reason;
}
