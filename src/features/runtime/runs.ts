// A run holds a session's lease, and renews it until the run ends.
import * as Schema from "effect/Schema";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Draft } from "../../../projections/kernel/event.js";
import { type Lease, leasedUntil, requireHolder, takeLease } from "../../../projections/runtime/leases.js";
import type { Index } from "../../../projections/shared/rows.js";
import { decodeOrRefuse, Text, TimeoutSeconds } from "../../../projections/shared/schema.js";
import { randomDigits } from "../../engine/log/ids.js";
import { ledgerClosed } from "../../engine/signals.js";
import type { LedgerContext } from "../../operation/context.js";
import { SessionCache } from "./session-cache.js";

export interface Run extends Lease {
  /** Aborts when the lease is found to be lost. */
  readonly signal: AbortSignal;
}

export interface RunOptions {
  /** How many seconds after this process dies another may take the session over. Defaults to 30. */
  readonly lease?: number | undefined;
}

const DEFAULT_LEASE_SECONDS = 30;
const RENEWALS_PER_LEASE = 3;
const RunInput = Schema.Struct({ id: Text, lease: Schema.optional(TimeoutSeconds) });
const EXAMPLE = 'For example: ledger.session.run("order-17", (run) => run.step("charge", charge))';

/** A run's calls have a context of their own. */
const runs = new WeakMap<LedgerContext, Run>();

export function runOf(context: LedgerContext): Run | undefined {
  return runs.get(context);
}

/** Most runs are of a new session, so that is tried first. Runs that begin together share a commit. */
async function take(context: LedgerContext, lease: Lease, seconds: number): Promise<void> {
  const { worktree } = context.workspace();
  const decide = (rows: Index): Draft[] => takeLease(rows, lease, timeIn(0), timeIn(seconds), () => worktree);
  let due = decide(new Map());
  for (let id: string | null = null; id === null; ) {
    const tried = due;
    id = await SessionCache.of(context.journal).append(lease, tried, (rows) => {
      due = decide(rows);
      return String(due.map(({ event }) => event.type)) === String(tried.map(({ event }) => event.type));
    });
  }
}

function timeIn(seconds: number): string {
  return new Date(Date.now() + seconds * 1000).toISOString();
}

/** A run that is cut short, as when its ledger closes or is out of reach, stays interrupted. Any other has ended. */
export async function underLease<Result>(
  context: LedgerContext,
  session: string,
  options: RunOptions | undefined,
  program: (own: LedgerContext, run: Run) => Promise<Result>,
  interrupted?: AbortSignal,
): Promise<Result> {
  const { journal } = context;
  const refusal = { code: "INVALID_INPUT", subject: "session run", hint: EXAMPLE } as const;
  const { lease: seconds = DEFAULT_LEASE_SECONDS } = decodeOrRefuse(
    RunInput,
    { ...options, id: session },
    refusal,
  );
  const lost = new AbortController();
  const run: Run = { session, holder: randomDigits(16), signal: lost.signal };
  const keepUntil = (until: string | null): Promise<unknown> =>
    SessionCache.of(journal).append(run, [leasedUntil(run, until)], (rows) => {
      requireHolder(rows, run);
      return true;
    });
  if (journal.closing.aborted) throw ledgerClosed();
  await take(context, run, seconds);

  const renew = (): Promise<unknown> =>
    keepUntil(timeIn(seconds)).catch(
      (error) => hasCode(error, ["LEASE_EXPIRED", "LEDGER_CLOSED"]) && lost.abort(error),
    );
  const renewing = setInterval(
    () => lost.signal.aborted || renew(),
    (seconds * 1000) / RENEWALS_PER_LEASE,
  ).unref();
  const own = { ...context };
  runs.set(own, run);
  let result: Result;
  try {
    result = await program(own, run).finally(() => clearInterval(renewing));
  } catch (error) {
    const isCutShort =
      journal.closing.aborted ||
      interrupted?.aborted ||
      hasCode(error, ["LEDGER_UNREACHABLE", "OUTCOME_UNKNOWN"]);
    // If this fails too, the lease expires.
    await keepUntil(isCutShort ? timeIn(0) : null).catch(() => {});
    throw error;
  }
  await keepUntil(null);
  return result;
}

function hasCode(error: unknown, codes: readonly string[]): boolean {
  return error instanceof CairnError && codes.includes(error.code);
}
