import * as Effect from "effect/Effect";
import { attempt, Call, Session, type Steps, type Task } from "./context.js";

/** A lease passes with no event to say so. */
const LONGEST_SLEEP_MS = 500;

/**
 * Runs `look` until `isFound` accepts its answer, waking whenever the ledger grows. It gives the last answer
 * once the seconds have passed, the call's signal has aborted, or the ledger has closed.
 */
export const lookUntil = Effect.fnUntraced(function* <Answer>(
  look: Task<Answer>,
  isFound: (answer: Answer) => boolean,
  seconds: number,
): Steps<Answer> {
  const { journal } = yield* Session;
  const { signal = journal.closing } = yield* Call;
  const deadline = performance.now() + seconds * 1000;
  const isOver = (): boolean => signal.aborted || journal.closing.aborted;
  let answer = yield* look;
  if (isFound(answer) || seconds === 0) return answer;

  let wake = (): void => {};
  const onChange = (): void => wake();
  const unwatch = journal.store.watch(onChange);
  const timer = setInterval(onChange, Math.min(LONGEST_SLEEP_MS, seconds * 1000));
  const watch = Effect.gen(function* () {
    while (!isOver()) {
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      answer = yield* look;
      if (isFound(answer) || performance.now() >= deadline) break;
      yield* attempt(() => changed);
    }
    return answer;
  });
  const stop = Effect.sync(() => {
    unwatch();
    clearInterval(timer);
  });
  return yield* Effect.ensuring(watch, stop);
});
