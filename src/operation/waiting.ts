import * as Effect from "effect/Effect";
import { changesOf } from "../engine/replay/changes.js";
import { attempt, CurrentCall, CurrentLedger, type Op, type OpGen, op } from "./context.js";

/** A lease expires without an event, so waiting must also poll. */
const MAX_SLEEP_MS = 500;

/**
 * Runs `look` until `isFound` accepts its answer, waking whenever the ledger grows. It gives the last answer
 * once the seconds have passed, the call's signal has aborted, or the ledger has closed.
 */
export const pollUntil = op(function* <Answer>(
  look: Op<Answer>,
  isFound: (answer: Answer) => boolean,
  seconds: number,
): OpGen<Answer> {
  const { journal } = yield* CurrentLedger;
  const { signal = journal.closing } = yield* CurrentCall;
  const deadline = performance.now() + seconds * 1000;
  let answer = yield* look;
  if (isFound(answer) || seconds === 0) return answer;

  const done = new AbortController();
  const stop = AbortSignal.any([signal, journal.closing, done.signal]);
  const changes = changesOf(journal.store, undefined, stop, Math.min(MAX_SLEEP_MS, seconds * 1000));
  const watch = op(function* () {
    while (!(yield* attempt(() => changes.next())).done) {
      answer = yield* look;
      if (isFound(answer) || performance.now() >= deadline) break;
    }
    return answer;
  })();
  return yield* Effect.ensuring(
    watch,
    Effect.sync(() => done.abort()),
  );
});
