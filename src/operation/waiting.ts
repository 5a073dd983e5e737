import * as Effect from "effect/Effect";
import type { EventFilter } from "../engine/replay/filter.js";
import type { Journal } from "../engine/replay/journal.js";
import { anySignal, MAX_TIMER_MS } from "../engine/signals.js";
import { attempt, CurrentCall, CurrentLedger, type Op, type OpGen, op } from "./context.js";
import { watchFor } from "./watcher.js";

/** What can change an answer. */
export interface Causes {
  readonly events: readonly EventFilter[];
  /** The time, in milliseconds since 1970, at which it may change without an event. */
  changesAt?(): number;
}

/** A lease expires without an event, so a wait that names no events must also poll. */
const ANY_WORK: Causes = { events: [{ log: "work" }], changesAt: () => Date.now() + 500 };

/** Sleeps between two looks at the ledger. Its first sleep ends at once, and it must be closed. */
export class Alarm {
  readonly close: () => void;
  readonly #stop: AbortSignal;
  #isDue = true;
  #ring = (): void => {};

  constructor(
    journal: Journal,
    events: readonly EventFilter[],
    ...signals: readonly (AbortSignal | undefined)[]
  ) {
    const wake = (): void => {
      this.#isDue = true;
      this.#ring();
    };
    const watches = events.map((filter) => watchFor(journal, filter, wake));
    this.#stop = anySignal(journal.closing, ...signals);
    this.#stop.onabort = () => this.#ring();
    this.close = () => {
      for (const unwatch of watches) unwatch();
      this.#stop.onabort = null;
      this.#ring();
    };
  }

  /** Until one of the events may have come, or the time. False once a signal has aborted or the ledger is closing. */
  async sleep(untilMs: number): Promise<boolean> {
    if (!this.#isDue && !this.#stop.aborted) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#ring = resolve;
        timer = setTimeout(resolve, Math.max(1, Math.min(untilMs - Date.now(), MAX_TIMER_MS)));
      });
      clearTimeout(timer);
    }
    this.#isDue = false;
    return !this.#stop.aborted;
  }
}

/**
 * Runs `look` until `isFound` accepts its answer. It gives the last answer once the seconds have passed, the call's
 * signal has aborted, or the ledger has closed.
 */
export const pollUntil = op(function* <Answer>(
  look: Op<Answer>,
  isFound: (answer: Answer) => boolean,
  seconds: number,
  causes: (first: Answer) => Causes = () => ANY_WORK,
): OpGen<Answer> {
  const { journal } = yield* CurrentLedger;
  const { signal } = yield* CurrentCall;
  const deadline = performance.now() + seconds * 1000;
  let answer = yield* look;
  if (isFound(answer) || seconds === 0) return answer;

  const { events, changesAt = () => Number.POSITIVE_INFINITY } = causes(answer);
  const alarm = new Alarm(journal, events, signal);
  const nextLookAt = (): number => Math.min(changesAt(), Date.now() + deadline - performance.now());
  const watch = op(function* () {
    while (yield* attempt(() => alarm.sleep(nextLookAt()))) {
      answer = yield* look;
      if (isFound(answer) || performance.now() >= deadline) break;
    }
    return answer;
  })();
  return yield* Effect.ensuring(watch, Effect.sync(alarm.close));
});
