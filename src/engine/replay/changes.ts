import type { LogName } from "../../../projections/kernel/event.js";
import type { Store } from "../stores/store.js";

/** Yields at once, and again after the logs may have grown or `everyMs` has passed, until the signal aborts. */
export async function* changesOf(
  store: Store,
  logs: readonly LogName[] | undefined,
  signal: AbortSignal,
  everyMs?: number,
): AsyncGenerator<void, void> {
  let wake = (): void => {};
  const onChange = (): void => wake();
  const unwatch = store.watch(onChange, logs);
  const timer = everyMs === undefined ? undefined : setInterval(onChange, everyMs);
  // A caller that stops iterating never reaches the `finally`, and the watch would keep its process alive.
  const stop = (): void => {
    unwatch();
    clearInterval(timer);
    signal.removeEventListener("abort", stop);
    wake();
  };
  signal.addEventListener("abort", stop);
  try {
    while (!signal.aborted) {
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      yield;
      await changed;
    }
  } finally {
    stop();
  }
}
