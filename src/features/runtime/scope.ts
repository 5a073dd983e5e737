// Which session a call means, and the write that every change to one shares.

import * as Effect from "effect/Effect";
import { type Decided, decided } from "../../../projections/kernel/decision.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Draft } from "../../../projections/kernel/event.js";
import { openIfNew, type SessionState } from "../../../projections/runtime/decide.js";
import { requireHolder } from "../../../projections/runtime/leases.js";
import {
  blankSession,
  DEFAULT_SESSION,
  LATEST,
  lastTurn,
  SESSIONS,
  type SessionRecord,
  sessionNamed,
} from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import type { Index } from "../../../projections/shared/rows.js";
import { namedSession } from "../../engine/open.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import {
  CurrentLedger,
  type LedgerContext,
  type Op,
  type OpGen,
  op,
  query,
  withJournal,
} from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { runOf } from "./runs.js";
import { SessionCache } from "./session-cache.js";

export const session = optionalText("the session (default: CAIRN_SESSION, else this worktree's latest)");

type SessionDecider<Result> = (current: SessionState, rows: Index) => readonly Draft[] | Decided<Result>;

/** The session that each open ledger has started, resumed or forked. Null once that is more than one. */
const adopted = new WeakMap<Journal, string | null>();

export function adopt(journal: Journal, id: string): void {
  adopted.set(journal, adopted.has(journal) && adopted.get(journal) !== id ? null : id);
}

/** The session of the run that calls, else the one that this ledger adopted or was opened with, if any. */
export function ownSession(context: LedgerContext): string | undefined {
  const { journal } = context;
  const id = runOf(context)?.session ?? adopted.get(journal);
  if (id !== null) return id ?? namedSession(journal.author);
  const problem =
    "This ledger has started, resumed or forked several sessions, so it cannot tell which is meant.";
  throw new CairnError("INVALID_INPUT", problem, "Give `session` in each call, or use ledger.session.run.");
}

export function unnamedSession(rows: Index, context: LedgerContext): string {
  return ownSession(context) ?? LATEST.get(rows, context.workspace().worktree) ?? DEFAULT_SESSION;
}

/** A name that was given must exist, since it may be mistyped. Any other is opened by its first write. */
function chosen(rows: Index, context: LedgerContext, name: string | undefined): SessionRecord {
  if (name !== undefined) return sessionNamed(rows, name);
  const id = unnamedSession(rows, context);
  return SESSIONS.get(rows, id) ?? blankSession(id);
}

export function viewSession<Answer>(
  { session: name, at }: { readonly session?: string | undefined; readonly at?: Point | undefined },
  ask: (found: SessionRecord, rows: Index) => Answer,
): Op<Answer> {
  return CurrentLedger.use((context) =>
    query({ sessions }, ({ sessions: rows }) => ask(chosen(rows, context, name), rows), at),
  );
}

/** Commits a decision on a session. Returns its result, the session's id and the last event's id. */
export const changeSession = op(function* <Result = undefined>(
  name: string | undefined,
  decide: SessionDecider<Result>,
): OpGen<{ readonly session: string; readonly event: string | null; readonly result: Result }> {
  const context = yield* CurrentLedger;
  const decideAll = (rows: Index): Decided<{ session: string; result: Result }> => {
    const run = runOf(context);
    if (run !== undefined) requireHolder(rows, run);
    const found = chosen(rows, context, name);
    const { events, result } = decided(decide({ session: found, turn: lastTurn(rows, found) }, rows));
    const own = events.map((made) => ({ ...made, event: { ...made.event, session: found.id } }));
    return {
      events:
        own.length === 0 ? [] : [...openIfNew(rows, found.id, () => context.workspace().worktree), ...own],
      result: { session: found.id, result },
    };
  };
  // Decides on a read first, so that a request that is already met or refused takes no lock and creates no ledger.
  const met = yield* query({ sessions }, (states) => {
    const { events, result } = decideAll(states.sessions);
    return events.length === 0 ? result : null;
  });
  if (met !== null) return { ...met, event: null };
  const { events, result } = yield* withJournal((journal) =>
    SessionCache.of(journal).changing((changes) =>
      journal.transact({ sessions }, (states) => {
        const decision = decideAll(states.sessions);
        changes(decision.result.session);
        return { ...decision, result: structuredClone(decision.result) };
      }),
    ),
  );
  return { ...result, event: events.at(-1)?.id ?? null };
});

/** Changes a session, then reads it. A request that was already met may have left it unopened. */
export function changeAndView<Answer>(
  name: string | undefined,
  decide: SessionDecider<undefined>,
  ask: (found: SessionRecord, rows: Index) => Answer,
): Op<Answer> {
  return Effect.flatMap(changeSession(name, decide), ({ session: id }) =>
    query({ sessions }, ({ sessions: rows }) => ask(SESSIONS.get(rows, id) ?? blankSession(id), rows)),
  );
}
