import { setTimeout } from "node:timers/promises";
import type { Journal } from "../../engine/replay/journal.js";
import { anySignal, ledgerClosed, MAX_TIMER_MS } from "../../engine/signals.js";

/** Waits until a time. It fails if the ledger closes first, or with the reason of a signal that aborts. */
export async function pauseUntil(
  { closing }: Journal,
  timeMs: number,
  ...signals: readonly (AbortSignal | undefined)[]
): Promise<void> {
  const signal = anySignal(closing, ...signals);
  while (Date.now() < timeMs) {
    await setTimeout(Math.min(timeMs - Date.now(), MAX_TIMER_MS), undefined, { signal }).catch(() => {
      throw closing.aborted ? ledgerClosed() : signal.reason;
    });
  }
}
