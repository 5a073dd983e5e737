// Runs a step at most once, across crashes and processes.
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Schema from "effect/Schema";
import { TimeoutSeconds } from "../../../projections/evidence/checks.js";
import { CairnError, messageOf, toCairnError } from "../../../projections/kernel/errors.js";
import { draft } from "../../../projections/kernel/event.js";
import { describeIssues, strict, Text, type Validation } from "../../../projections/kernel/schema.js";
import { clip } from "../../../projections/kernel/text.js";
import { StepCompleted, StepFailed, StepStarted } from "../../../projections/runtime/events.js";
import {
  DEFAULT_SESSION,
  SESSIONS,
  STEPS,
  type StepRecord,
  sessionNamed,
} from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { differs, reusedKey, unknownStep } from "../../../projections/runtime/steps.js";
import type { Stored } from "../../../projections/runtime/stored.js";
import { sha256Hex } from "../../log/digest.js";
import { canonical } from "../../log/json.js";
import { MAX_LABEL_LENGTH } from "../../log/limits.js";
import type { Journal } from "../../replay/journal.js";
import { attempt, Call, Session, type SessionParts } from "../session.js";
import { requireApproval } from "./approval.js";
import { decodeValue, encodeValue } from "./encoding.js";
import { opening, ownSession } from "./scope.js";
import { loadJson, storeJson } from "./values.js";

export interface StepOptions {
  /** Defaults to the session that this ledger was opened with, started or resumed, else to `default`. */
  readonly session?: string | undefined;
  /** What the result depends on. Only a digest is kept. The same key with other input is refused. */
  readonly input?: unknown;
  /** Running it twice does no harm, as with a call to a model. It is then rerun after a crash, and costs one sync. */
  readonly idempotent?: boolean | undefined;
  /** A question that a person must answer with `approve` before it runs. */
  readonly approval?: string | undefined;
  /** How many seconds to wait for that answer. */
  readonly approvalTimeout?: number | undefined;
  /** Ends the wait for that answer. */
  readonly signal?: AbortSignal | undefined;
}

/** A call that has been checked. `within` has the keys of the steps that it runs inside. */
export interface StepCall extends Omit<StepOptions, "input"> {
  readonly key: string;
  readonly input: string | null;
  readonly within: readonly string[];
}

type Identity = { key: string; attempt: number; isNested: boolean; input: string | null };

const LONGEST_ERROR = 4000;

const validate = strict(
  Schema.Struct({
    key: Text.check(Schema.isMaxLength(MAX_LABEL_LENGTH)),
    session: Schema.optional(Text),
    input: Schema.optional(Schema.Unknown),
    idempotent: Schema.optional(Schema.Boolean),
    approval: Schema.optional(Text),
    approvalTimeout: Schema.optional(TimeoutSeconds),
    signal: Schema.optional(Schema.instanceOf(AbortSignal)),
  }),
)["~standard"].validate;

/** A misspelt option is refused, since it could be the approval. */
export function stepCall(key: string, options: StepOptions, within: readonly string[]): StepCall {
  const { issues } = validate({ ...options, key }) as Validation<unknown>;
  const problem = issues
    ? describeIssues(issues)
    : within.includes(key) && `"${key}" is already running around it`;
  if (problem)
    throw new CairnError("INVALID_INPUT", `step: ${problem}`, 'For example: ledger.step("3/deploy", deploy)');
  const { input } = options;
  const json =
    input === undefined ? null : canonical(JSON.parse(encodeValue(input, `The input of step "${key}"`)));
  return { ...options, key, within, input: json && sha256Hex(json).slice(0, 32) };
}

export async function resultOf(journal: Journal, { step, result }: StepRecord): Promise<unknown> {
  return decodeValue(await loadJson(journal, result as Stored, `The result of step "${step.key}"`));
}

/** For each ledger, the steps that this process is running. A second call waits for the first. */
const running = new WeakMap<Journal, Map<string, Promise<void>>>();

function oneAtATime<Result, Failure, Needs>(
  journal: Journal,
  name: string,
  action: Effect.Effect<Result, Failure, Needs>,
): Effect.Effect<Result, Failure, Needs> {
  const turns = running.get(journal) ?? new Map<string, Promise<void>>();
  running.set(journal, turns);
  return Effect.suspend(() => {
    const earlier = turns.get(name);
    if (earlier)
      return Effect.andThen(
        Effect.promise(() => earlier),
        oneAtATime(journal, name, action),
      );
    let finish = (): void => {};
    turns.set(
      name,
      new Promise((resolve) => {
        finish = resolve;
      }),
    );
    return Effect.ensuring(
      action,
      Effect.sync(() => {
        turns.delete(name);
        finish();
      }),
    );
  });
}

function lookUp(journal: Journal, session: string, key: string): Promise<StepRecord | undefined> {
  return journal.query({ sessions }, (states) => STEPS.get(states.sessions, session, key));
}

/** What is recorded of the step, unless that forbids the call. It opens the session if need be. */
async function recorded(
  parts: SessionParts,
  session: string,
  call: StepCall,
): Promise<StepRecord | undefined> {
  const { journal } = parts;
  const [isOpen, found] = await journal.query(
    { sessions },
    ({ sessions: rows }) =>
      [SESSIONS.get(rows, session) !== undefined, STEPS.get(rows, session, call.key)] as const,
  );
  if (!isOpen) await journal.transact({ sessions }, (states) => opening(states.sessions, parts, session));
  if (found === undefined || found.step.status === "failed") return found;
  if (differs(found, "step", call.input)) throw reusedKey(session, call.key);
  if (found.step.status === "unknown" && !call.idempotent) throw unknownStep(session, found.step);
  return found;
}

/** Says whether this process has the attempt. The fold picks the winner, so steps that begin together share a sync. */
async function begin(journal: Journal, session: string, identity: Identity): Promise<boolean> {
  const { events } = await journal.append([draft(StepStarted, identity, { session })]);
  return (await lookUp(journal, session, identity.key))?.step.startedBy === events[0]?.id;
}

async function settle(
  journal: Journal,
  session: string,
  identity: Identity,
  exit: Exit.Exit<unknown, unknown>,
): Promise<void> {
  if (Exit.isFailure(exit)) {
    const error = clip(messageOf(Cause.squash(exit.cause)).toWellFormed(), LONGEST_ERROR);
    await journal.append([draft(StepFailed, { ...identity, error }, { session })]);
    return;
  }
  const stored = await storeJson(
    journal,
    encodeValue(exit.value, `Step "${identity.key}" ran, but its result`),
  );
  await journal.append([draft(StepCompleted, { ...identity, ...stored }, { session })]);
}

/** A failure of `body` is recorded and passed on, and the next call runs it again. An interruption leaves it unknown. */
export function durableStep<Result, Failure, Needs>(
  parts: SessionParts,
  call: StepCall,
  body: Effect.Effect<Result, Failure, Needs>,
): Effect.Effect<Result, Failure | CairnError, Needs> {
  const { journal } = parts;
  const { key, input, approval: question, signal } = call;
  // A step never falls back on the latest session, which another process could change between two runs.
  const session = call.session ?? ownSession(journal) ?? DEFAULT_SESSION;
  const once = Effect.gen(function* () {
    for (;;) {
      const found = yield* attempt(() => recorded(parts, session, call));
      if (found?.step.status === "completed")
        return (yield* attempt(() => resultOf(journal, found))) as Result;
      if (question !== undefined) {
        const owner = yield* attempt(() =>
          journal.query({ sessions }, (states) => sessionNamed(states.sessions, session)),
        );
        const asking = requireApproval(owner, { key, input, question, timeout: call.approvalTimeout });
        yield* asking.pipe(
          Effect.catchDefect((defect) => Effect.fail(toCairnError(defect))),
          Effect.provideService(Session, parts),
          Effect.provideService(Call, { signal }),
        );
      }
      const identity = {
        key,
        input,
        attempt: (found?.step.attempt ?? 0) + 1,
        isNested: call.within.length > 0,
      };
      if (!call.idempotent && !(yield* attempt(() => begin(journal, session, identity)))) continue;
      const exit = yield* Effect.exit(body);
      if (!Exit.hasInterrupts(exit)) yield* attempt(() => settle(journal, session, identity, exit));
      return yield* exit;
    }
  });
  return oneAtATime(journal, JSON.stringify([session, key]), once);
}
