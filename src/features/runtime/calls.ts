import { once } from "node:events";
import * as Schema from "effect/Schema";
import { CairnError } from "../../../projections/kernel/errors.js";
import { describeIssues, type Validation } from "../../../projections/kernel/schema.js";
import { strict, Text, TimeoutSeconds } from "../../../projections/shared/schema.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import { MAX_LABEL_LENGTH } from "../../engine/log/limits.js";
import { encodeValue } from "../../engine/log/values.js";
import type { Journal } from "../../engine/replay/journal.js";

export interface RetryPolicy {
  /** How many further attempts to make. */
  readonly limit: number;
  /** Seconds before the first retry, which double with each one. Defaults to 0.1. */
  readonly delay?: number | undefined;
  /** Defaults to 30 seconds. */
  readonly maxDelay?: number | undefined;
  /** Whether an error is worth a retry. By default every one is. */
  readonly when?: ((error: unknown) => boolean) | undefined;
}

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
  /** How many further attempts to make if it throws. */
  readonly retries?: number | RetryPolicy | undefined;
  /** How many seconds one attempt may take. Unless it is idempotent, the step is then unknown. */
  readonly timeout?: number | undefined;
  /** Ends the wait for an answer or a retry, and aborts the signal that the function is given. */
  readonly signal?: AbortSignal | undefined;
}

/** A call that has been checked. */
export interface StepCall extends Omit<StepOptions, "input"> {
  readonly key: string;
  readonly input: string | null;
}

/** The steps that the current code runs inside, the outermost first. */
export type Enclosing = readonly StepCall[];

interface Running {
  readonly call: StepCall;
  result?: Promise<unknown>;
}

const EXAMPLE = 'For example: ledger.step("3/deploy", deploy)';

const Delay = Schema.optional(Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0)));
const Policy = Schema.Struct({
  limit: Schema.Natural,
  delay: Delay,
  maxDelay: Delay,
  when: Schema.optional(Schema.instanceOf(Function)),
});

const validate = strict(
  Schema.Struct({
    key: Text.check(Schema.isMaxLength(MAX_LABEL_LENGTH)),
    session: Schema.optional(Text),
    input: Schema.optional(Schema.Unknown),
    idempotent: Schema.optional(Schema.Boolean),
    approval: Schema.optional(Text),
    approvalTimeout: Schema.optional(TimeoutSeconds),
    retries: Schema.optional(Schema.Union([Schema.Natural, Policy])),
    timeout: Schema.optional(TimeoutSeconds),
    signal: Schema.optional(Schema.instanceOf(AbortSignal)),
  }),
)["~standard"].validate;

/** A misspelt option is refused, since it could be the approval. */
export function stepCall(key: string, options: StepOptions = {}): StepCall {
  const { issues } = validate({ ...options, key }) as Validation<unknown>;
  if (issues) throw new CairnError("INVALID_INPUT", `step: ${describeIssues(issues)}`, EXAMPLE);
  const { input } = options;
  const json =
    input === undefined ? null : canonical(JSON.parse(encodeValue(input, `The input of step "${key}"`)));
  return { ...options, key, input: json && sha256Hex(json).slice(0, 32) };
}

/** Milliseconds to wait before the retry of this number, or null if there is to be none. */
export function delayBefore(
  retry: number,
  { retries = 0, signal }: StepCall,
  thrown: unknown,
): number | null {
  const policy: RetryPolicy = typeof retries === "number" ? { limit: retries } : retries;
  const { limit, delay = 0.1, maxDelay = 30, when } = policy;
  if (retry > limit || signal?.aborted || when?.(thrown) === false) return null;
  return Math.min(delay * 2 ** Math.min(retry - 1, 64), maxDelay) * 1000;
}

/** For each ledger, by session and key. */
const running = new WeakMap<Journal, Map<string, Running>>();

/**
 * Makes a second call of a step wait for the first. `run` is told whether the call is inside a running step of the
 * same session. A parent session's step, or one that has finished, does not count.
 */
export async function oneAtATime<Result>(
  journal: Journal,
  session: string,
  call: StepCall,
  within: Enclosing,
  interrupted: AbortSignal | undefined,
  run: (isNested: boolean) => Promise<Result>,
): Promise<Result> {
  const calls = running.get(journal) ?? new Map<string, Running>();
  running.set(journal, calls);
  const nameOf = ({ key }: StepCall): string => `${session.length} ${session}${key}`;
  const name = nameOf(call);
  for (let earlier = calls.get(name); earlier !== undefined; earlier = calls.get(name)) {
    if (within.includes(earlier.call))
      throw new CairnError(
        "INVALID_INPUT",
        `Step "${call.key}" is already running around this call.`,
        "Give the inner one a key of its own.",
      );
    await settledOrAborted(earlier.result, interrupted);
  }
  // The function may begin at once, and call an inner step.
  const own: Running = { call };
  calls.set(name, own);
  try {
    own.result = run(within.some((outer) => calls.get(nameOf(outer))?.call === outer));
    return (await own.result) as Result;
  } finally {
    calls.delete(name);
  }
}

async function settledOrAborted(work: Running["result"], signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  await Promise.race([work?.catch(() => {}), ...(signal ? [once(signal, "abort")] : [])]);
}
