import { contextIndex, lastSnapshot } from "../../../projections/context/state.js";
import type { Status } from "../../../projections/overview/status.js";
import { type Continuity, continuityOf } from "../../../projections/peers/continuity.js";
import type { Point } from "../../replay/filter.js";
import type { Workspace } from "../../workspace/workspace.js";
import { timeAt } from "../clock.js";
import { query, Session, type Steps } from "../session.js";

export function* continuityFor(
  { worktree }: Workspace,
  status: Status,
  at: Point | undefined,
): Steps<Continuity> {
  const snapshot = yield* query(
    { contextIndex },
    (states) => lastSnapshot(states.contextIndex, worktree),
    at,
  );
  return continuityOf(status, { now: timeAt(at), ledger: (yield* Session).journal.store.location, snapshot });
}
