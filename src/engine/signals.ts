import { CairnError } from "../../projections/kernel/errors.js";

/** A timer fires at once if it is given more. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** `AbortSignal.any` holds its sources weakly, so Node may collect one from `AbortSignal.timeout` before it fires. */
const sources = new WeakMap<AbortSignal, readonly AbortSignal[]>();

export function anySignal(...signals: readonly (AbortSignal | undefined)[]): AbortSignal {
  const given = signals.filter((signal) => signal !== undefined);
  const combined = AbortSignal.any(given);
  sources.set(combined, given);
  return combined;
}

export function settledWithin(work: Promise<unknown>, seconds: number): Promise<unknown> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.min(seconds * 1000, MAX_TIMER_MS));
    void work.then(resolve, resolve).then(() => clearTimeout(timer));
  });
}

export function ledgerClosed(): CairnError {
  return new CairnError("LEDGER_CLOSED", "The ledger is closed.", "Open it again.");
}
