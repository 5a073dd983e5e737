import { LATEST, SESSIONS } from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { sessionTopics, viewOf } from "../../../projections/runtime/views.js";
import { type Contribution, NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import { CurrentLedger, type OpGen, op, query, redactor } from "../../operation/context.js";
import type { OverviewRequest } from "../../operation/feature.js";

/** Shows the ledger's own session, else this worktree's latest. A brief may be shared, so its text is redacted. */
export const contribute = op(function* ({ here, at }: OverviewRequest): OpGen<Contribution> {
  const { session: own = "" } = (yield* CurrentLedger).journal.author;
  const redacting = yield* redactor;
  return yield* query(
    { sessions },
    ({ sessions: rows }) => {
      const session = SESSIONS.get(rows, own) ?? SESSIONS.get(rows, LATEST.get(rows, here.worktree) ?? "");
      return session ? sessionTopics(viewOf(rows, session), (text) => redacting.text(text)) : NOTHING_TO_ADD;
    },
    at,
  );
});
