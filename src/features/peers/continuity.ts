import { contextIndex, lastSnapshot } from "../../../projections/context/state.js";
import type { Status } from "../../../projections/overview/status.js";
import { type Continuity, continuityOf } from "../../../projections/peers/continuity.js";
import type { Point } from "../../engine/replay/filter.js";
import { timeAt } from "../../operation/clock.js";
import { query, Session, type Steps } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";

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
