// A run holds a session's lease, and renews it until the run ends.
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Draft } from "../../../projections/kernel/event.js";
import { SessionLeased } from "../../../projections/runtime/events.js";
import { type Lease, leasedUntil, requireHolder, takeLease } from "../../../projections/runtime/leases.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { randomDigits } from "../../engine/log/ids.js";
import type { Appended } from "../../engine/replay/commits.js";
import type { Journal } from "../../engine/replay/journal.js";
import { ledgerClosed } from "../../engine/signals.js";
import type { LedgerContext } from "../../operation/context.js";

export interface Run extends Lease {
  /** Aborts when the lease is found to be lost. */
  readonly signal: AbortSignal;
}

const RENEWALS_PER_LEASE = 3;

/** A run's calls have a context of their own. */
const runs = new WeakMap<LedgerContext, Run>();

export function runOf(context: LedgerContext): Run | undefined {
  return runs.get(context);
}

/** With a lease, the events are committed only while it is held. */
export function appendAs(
  lease: Lease | undefined,
  journal: Journal,
  drafts: readonly Draft[],
): Promise<Appended> {
  return journal.append(
    drafts,
    lease && {
      check: () => journal.query({ sessions }, (states) => requireHolder(states.sessions, lease)),
      dependsOn: ({ type, session }) => type === SessionLeased.type && session === lease.session,
    },
  );
}

/** A run that the ledger cuts short, by closing or by being out of reach, stays interrupted. Any other has ended. */
export async function underLease<Result>(
  context: LedgerContext,
  session: string,
  seconds: number,
  program: (own: LedgerContext, run: Run) => Promise<Result>,
): Promise<Result> {
  const { journal } = context;
  const lost = new AbortController();
  const run: Run = { session, holder: randomDigits(16), signal: lost.signal };
  const timeIn = (later: number): string => new Date(Date.now() + later * 1000).toISOString();
  const keepUntil = (until: string | null): Promise<unknown> =>
    appendAs(run, journal, [leasedUntil(run, until)]);
  if (journal.closing.aborted) throw ledgerClosed();
  await journal.transact({ sessions }, (states, { now }) =>
    takeLease(states.sessions, run, now, timeIn(seconds), () => context.workspace().worktree),
  );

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
    const isCutShort = journal.closing.aborted || hasCode(error, ["LEDGER_UNREACHABLE", "OUTCOME_UNKNOWN"]);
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
