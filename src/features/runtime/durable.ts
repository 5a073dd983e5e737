// Runs a step at most once, across crashes and processes.

import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import { CairnError } from "../../../projections/kernel/errors.js";
import { draft } from "../../../projections/kernel/event.js";
import { StepCompleted, StepStarted } from "../../../projections/runtime/events.js";
import { DEFAULT_SESSION } from "../../../projections/runtime/records.js";
import { encodeValue } from "../../engine/log/values.js";
import { attempt, type LedgerContext, op } from "../../operation/context.js";
import { requireApproval } from "./approval.js";
import { delayBefore, type Enclosing, oneAtATime, type StepCall } from "./calls.js";
import { failureEvents, isFirstSight, recordedFailure } from "./failures.js";
import { pauseUntil } from "./pause.js";
import { runOf } from "./runs.js";
import { ownSession } from "./scope.js";
import { appendAndCheck, recorded, stepResult } from "./step-records.js";
import { storeJson } from "./values.js";

/** A failure of `body` is recorded, and retried or passed on. An interruption leaves the step unknown. */
export function durableStep<Result, Failure, Needs>(
  context: LedgerContext,
  call: StepCall,
  within: Enclosing,
  body: (attempt: number) => Effect.Effect<Result, Failure, Needs>,
): Effect.Effect<Result, Failure | CairnError, Needs> {
  const { journal } = context;
  const { key, input } = call;
  const caller = runOf(context);
  // A step never falls back on the latest session, which another process could change between two runs.
  const session = call.session ?? ownSession(context) ?? DEFAULT_SESSION;
  const run = function* (isNested: boolean): Effect.fn.Return<Result, Failure | CairnError, Needs> {
    for (;;) {
      const { owner, found, isHandled } = yield* attempt(() => recorded(context, session, call, within));
      if (found?.step.status === "completed")
        return (yield* attempt(() => stepResult(journal, found))) as Result;
      // The run takes the path that it took before. A caller that has had the failure and asks again means to retry.
      if (found && isHandled && isFirstSight(caller ?? journal, found.step.endedBy as string))
        return yield* Effect.fail(recordedFailure(found) as Failure);
      if (call.approval !== undefined) yield* requireApproval(context, owner, call, call.approval);

      const own = { key, input, isNested, attempt: (found?.step.attempt ?? 0) + 1 };
      const isOurs =
        call.idempotent ||
        (yield* attempt(() => appendAndCheck(context, session, key, [draft(StepStarted, own)])));
      if (!isOurs) continue;
      const exit = yield* inTime(call, Effect.exit(body(own.attempt)));
      if (Exit.isSuccess(exit)) {
        const stored = yield* attempt(async () =>
          storeJson(journal, encodeValue(exit.value, `Step "${key}" ran, but its result`)),
        );
        const completed = [draft(StepCompleted, { ...own, ...stored })];
        if (yield* attempt(() => appendAndCheck(context, session, key, completed))) return exit.value;
        // Another process recorded a result first, and the next round returns that.
        continue;
      }
      if (Exit.hasInterrupts(exit) || (call.idempotent && journal.closing.aborted)) return yield* exit;

      const thrown = Cause.squash(exit.cause);
      const retry = (found?.thrown?.retry ?? 0) + 1;
      const delayMs = delayBefore(retry, call, thrown);
      const failed = failureEvents(own, thrown, delayMs === null ? null : retry);
      const id = yield* attempt(() => appendAndCheck(context, session, key, failed));
      if (delayMs === null) {
        if (id !== null) isFirstSight(caller ?? journal, id);
        return yield* exit;
      }
      yield* Effect.tryPromise({
        try: (stop) => pauseUntil(journal, Date.now() + delayMs, stop, call.signal, caller?.signal),
        catch: (reason) => (reason instanceof CairnError ? reason : (thrown as Failure)),
      });
    }
  };
  return oneAtATime(journal, session, call, within, op(run));
}

/** A function that runs out of time may still take effect, so that counts as a failure only if it is idempotent. */
function inTime<Result, Failure, Needs>(
  { key, timeout, idempotent }: StepCall,
  running: Effect.Effect<Exit.Exit<Result, Failure>, never, Needs>,
): Effect.Effect<Exit.Exit<Result, Failure | CairnError>, CairnError, Needs> {
  if (timeout === undefined) return running;
  const hint = idempotent
    ? "Call it again."
    : "It may still take effect, so it is unknown. See: cairn step resolve";
  const late = new CairnError("TIMED_OUT", `Step "${key}" took more than ${timeout} s.`, hint);
  return Effect.timeoutOrElse(running, {
    duration: timeout * 1000,
    orElse: () => (idempotent ? Effect.succeed(Exit.fail(late)) : Effect.fail(late)),
  });
}
