// Runs a step at most once, across crashes and processes.

import * as Effect from "effect/Effect";
import { CairnError, toCairnError } from "../../../projections/kernel/errors.js";
import { draft } from "../../../projections/kernel/event.js";
import { StepCompleted, StepStarted } from "../../../projections/runtime/events.js";
import { DEFAULT_SESSION } from "../../../projections/runtime/records.js";
import { encodeValue } from "../../engine/log/values.js";
import type { LedgerContext } from "../../operation/context.js";
import { requireApproval } from "./approval.js";
import { delayBefore, type Enclosing, oneAtATime, type StepCall } from "./calls.js";
import { type AttemptFields, failureEvents, isFirstSight, recordedFailure } from "./failures.js";
import { pauseUntil } from "./pause.js";
import { runOf } from "./runs.js";
import { ownSession } from "./scope.js";
import { appendAttempt, presumedNew, recorded, type StepPlace, stepResult } from "./step-records.js";
import { storeJson } from "./values.js";

/** There is a signal if the step has a timeout. */
export type StepBody<Result> = (attempt: number, timedOut?: AbortSignal) => Promise<Result>;

/** A failure of `body` is recorded, and retried or passed on. One after `interrupted` aborts leaves the step unknown. */
export function durableStep<Result>(
  context: LedgerContext,
  call: StepCall,
  within: Enclosing,
  body: StepBody<Result>,
  interrupted?: AbortSignal,
): Promise<Result> {
  const { key } = call;
  const run = runOf(context);
  // A step never falls back on the latest session, which another process could change between two runs.
  const session = call.session ?? ownSession(context) ?? DEFAULT_SESSION;
  const place = { context, session, key, leased: run?.session, run, call, within };
  return oneAtATime(context.journal, session, call, within, interrupted, (isNested) =>
    attempts(place, isNested, body, interrupted),
  );
}

async function attempts<Result>(
  place: StepPlace,
  isNested: boolean,
  body: StepBody<Result>,
  interrupted: AbortSignal | undefined,
): Promise<Result> {
  const { context, session, key, run, call } = place;
  const { journal } = context;
  for (;;) {
    const { owner, found, isHandled } = presumedNew(place) ?? (await recorded(place).catch(rethrow));
    if (found?.step.status === "completed")
      return stepResult(journal, found).catch(rethrow) as Promise<Result>;
    // The run takes the path that it took before. A caller that has had the failure and asks again means to retry.
    if (found && isHandled && isFirstSight(run ?? journal, found.step.endedBy as string))
      throw recordedFailure(found);
    if (call.approval !== undefined)
      await Effect.runPromise(requireApproval(context, owner, call, call.approval), { signal: interrupted });
    interrupted?.throwIfAborted();

    const attempt = (found?.step.attempt ?? 0) + 1;
    const own = { key, input: call.input, isNested, attempt };
    if (!call.idempotent && !(await appendAttempt(place, attempt, [draft(StepStarted, own, { session })])))
      continue;
    const limit = call.timeout === undefined ? undefined : new AbortController();
    let result: Result;
    try {
      result = await (limit ? inTime(call, limit, body(attempt, limit.signal)) : body(attempt));
    } catch (thrown) {
      // A function that ran out of time may still take effect. An idempotent one that a close cut short has not failed.
      if (interrupted?.aborted || (call.idempotent ? journal.closing : limit?.signal)?.aborted) throw thrown;
      await failed(place, own, thrown, (found?.thrown?.retry ?? 0) + 1, interrupted);
      continue;
    }
    const json = encodeValue(result, `Step "${key}" ran, but its result`);
    const { json: inline, blob } = await storeJson(journal, json).catch(rethrow);
    const data = { key, input: call.input, isNested, attempt, json: inline, blob };
    // If another process recorded a result first, the next round returns that.
    if (await appendAttempt(place, attempt, [draft(StepCompleted, data, { session })])) return result;
  }
}

/** Records a failure, then waits for the retry. If there is to be none, it throws the failure. */
async function failed(
  place: StepPlace,
  own: AttemptFields,
  thrown: unknown,
  retry: number,
  interrupted: AbortSignal | undefined,
): Promise<void> {
  const { context, session, run, call } = place;
  const delayMs = delayBefore(retry, call, thrown);
  const events = failureEvents(session, own, thrown, delayMs === null ? null : retry);
  const id = await appendAttempt(place, own.attempt, events);
  if (delayMs === null) {
    if (id !== null) isFirstSight(run ?? context.journal, id);
    throw thrown;
  }
  await pauseUntil(context.journal, Date.now() + delayMs, interrupted, call.signal, run?.signal).catch(
    (reason) => Promise.reject(reason instanceof CairnError ? reason : thrown),
  );
}

function inTime<Result>(
  { key, timeout = 0, idempotent }: StepCall,
  limit: AbortController,
  running: Promise<Result>,
): Promise<Result> {
  const hint = idempotent
    ? "Call it again."
    : "It may still take effect, so it is unknown. See: cairn step resolve";
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const late = new CairnError("TIMED_OUT", `Step "${key}" took more than ${timeout} s.`, hint);
      reject(late);
      limit.abort(late);
    }, timeout * 1000);
    void running.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

function rethrow(error: unknown): never {
  throw toCairnError(error);
}
