// Runs a step at most once, across crashes and processes.

import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import { type CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { type Draft, draft, type EventOf } from "../../../projections/kernel/event.js";
import { clip } from "../../../projections/kernel/text.js";
import { openIfNew } from "../../../projections/runtime/decide.js";
import { StepCompleted, StepFailed, StepStarted } from "../../../projections/runtime/events.js";
import type { SessionRecord } from "../../../projections/runtime/records.js";
import { DEFAULT_SESSION, SESSIONS, STEPS, type StepRecord } from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { requireCallable } from "../../../projections/runtime/steps.js";

import type { Stored } from "../../../projections/runtime/stored.js";
import type { Journal } from "../../engine/replay/journal.js";
import { attempt, type LedgerContext, op } from "../../operation/context.js";
import { requireApproval } from "./approval.js";
import { type Enclosing, oneAtATime, type StepCall } from "./calls.js";
import { decodeValue, encodeValue } from "./encoding.js";
import { ownSession } from "./scope.js";
import { loadJson, storeJson } from "./values.js";

/** The fields that all events of one attempt share. */
type Attempt = EventOf<typeof StepStarted>["data"];

const MAX_ERROR_LENGTH = 4000;

export async function stepResult(journal: Journal, { step, result }: StepRecord): Promise<unknown> {
  return decodeValue(await loadJson(journal, result as Stored, `The result of step "${step.key}"`));
}

/** Reads the session and the step's record, opening the session if needed. Throws if the record forbids the call. */
async function recorded(
  context: LedgerContext,
  session: string,
  call: StepCall,
): Promise<[SessionRecord, StepRecord | undefined]> {
  const { journal } = context;
  const [owner, found] = await journal.query(
    { sessions },
    ({ sessions: rows }) => [SESSIONS.get(rows, session), STEPS.get(rows, [session, call.key])] as const,
  );
  if (owner === undefined) {
    await journal.transact({ sessions }, (states) =>
      openIfNew(states.sessions, session, () => context.workspace().worktree),
    );
    return recorded(context, session, call);
  }
  if (found !== undefined) requireCallable(session, found, call.input, call.idempotent);
  return [owner, found];
}

/**
 * Appends the event, and says whether it took effect. The fold decides a race, not the writer, so steps that begin
 * or end together can share a commit.
 */
async function appendAndCheck(journal: Journal, session: string, key: string, made: Draft): Promise<boolean> {
  const { events } = await journal.append([{ ...made, event: { ...made.event, session } }]);
  const { step } = await journal.query(
    { sessions },
    (states) => STEPS.get(states.sessions, [session, key]) as StepRecord,
  );
  return [step.startedBy, step.endedBy].includes(events[0]?.id ?? "");
}

async function ending(journal: Journal, own: Attempt, exit: Exit.Exit<unknown, unknown>): Promise<Draft> {
  if (Exit.isFailure(exit))
    return draft(StepFailed, {
      ...own,
      error: clip(messageOf(Cause.squash(exit.cause)).toWellFormed(), MAX_ERROR_LENGTH),
    });
  const json = encodeValue(exit.value, `Step "${own.key}" ran, but its result`);
  return draft(StepCompleted, { ...own, ...(await storeJson(journal, json)) });
}

/** A failure of `body` is recorded and passed on, and the next call runs it again. An interruption leaves it unknown. */
export function durableStep<Result, Failure, Needs>(
  context: LedgerContext,
  call: StepCall,
  within: Enclosing,
  body: Effect.Effect<Result, Failure, Needs>,
): Effect.Effect<Result, Failure | CairnError, Needs> {
  const { journal } = context;
  const { key, input } = call;
  // A step never falls back on the latest session, which another process could change between two runs.
  const session = call.session ?? ownSession(journal) ?? DEFAULT_SESSION;
  const run = function* (isNested: boolean): Effect.fn.Return<Result, Failure | CairnError, Needs> {
    for (;;) {
      const [owner, found] = yield* attempt(() => recorded(context, session, call));
      if (found?.step.status === "completed")
        return (yield* attempt(() => stepResult(journal, found))) as Result;
      if (call.approval !== undefined) yield* requireApproval(context, owner, call, call.approval);

      const own = { key, input, isNested, attempt: (found?.step.attempt ?? 0) + 1 };
      const isOurs =
        call.idempotent ||
        (yield* attempt(() => appendAndCheck(journal, session, key, draft(StepStarted, own))));
      if (!isOurs) continue;
      const exit = yield* Effect.exit(body);
      if (Exit.hasInterrupts(exit)) return yield* exit;
      const hasWon = yield* attempt(async () =>
        appendAndCheck(journal, session, key, await ending(journal, own, exit)),
      );
      // If another process recorded a result first, the next round returns that result.
      if (hasWon || Exit.isFailure(exit)) return yield* exit;
    }
  };
  return oneAtATime(journal, session, call, within, op(run));
}
