// One process runs a session at a time. Clocks decide only when another may take over: the holder is whoever took the
// lease last, and each of its writes is checked against that.
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { addMember, membersOf, removeMember } from "../shared/sorted.js";
import { openIfNew, resumeSession } from "./decide.js";
import { SessionLeased } from "./events.js";
import { lastTurn, SESSIONS } from "./records.js";

export interface Lease {
  readonly session: string;
  /** A random name for one holder's run. */
  readonly holder: string;
}

const LEASES = rowKind<{ readonly holder: string; readonly until: string }>("lease");
const LEASED = "leased";

export function applyLease(rows: IndexRows, session: string, { data }: EventOf<typeof SessionLeased>): void {
  const { holder, until } = data;
  LEASES.set(rows, session, until === null ? null : { holder, until });
  (until === null ? removeMember : addMember)(rows, LEASED, session);
}

/** The sessions whose run neither ended nor kept its lease. */
export function* interruptedSessions(rows: Index, now: string): Generator<string> {
  for (const session of membersOf(rows, LEASED))
    if ((LEASES.get(rows, session)?.until ?? now) <= now) yield session;
}

export function takeLease(
  rows: Index,
  lease: Lease,
  now: string,
  until: string,
  worktree: () => string,
): Draft[] {
  const { session } = lease;
  const held = LEASES.get(rows, session);
  if (held !== undefined && held.until > now)
    throw new CairnError(
      "CLAIM_HELD",
      `Session ${session} is running, under a lease until ${held.until}.`,
      "Wait until that run ends, or its lease expires.",
    );
  const found = SESSIONS.get(rows, session);
  const isInTurn = found !== undefined && lastTurn(rows, found)?.status === "running";
  const opening = isInTurn ? resumeSession(rows, session, worktree()) : openIfNew(rows, session, worktree);
  return [...opening, leasedUntil(lease, until)];
}

/** Null ends the lease. */
export function leasedUntil({ session, holder }: Lease, until: string | null): Draft {
  return draft(SessionLeased, { holder, until }, { session });
}

export function requireHolder(rows: Index, { session, holder }: Lease): void {
  if (LEASES.get(rows, session)?.holder === holder) return;
  throw new CairnError(
    "LEASE_EXPIRED",
    `This run no longer holds session ${session}. Nothing was recorded.`,
    "Stop here: the run has ended, or another has taken the session over.",
  );
}
