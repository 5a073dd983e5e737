import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { LATEST, SESSIONS } from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { sessionTopics, viewOf } from "../../../projections/runtime/views.js";
import { type Contribution, NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { OverviewRequest } from "../overview/contributions.js";

/** Of the ledger's own session, else of this worktree's latest. A brief travels, so its text is redacted. */
export function runtimeContribution(journal: Journal, { here, at }: OverviewRequest): Promise<Contribution> {
  const { session: own = "", surroundings } = journal.author;
  const redactor = new Redactor(surroundings);
  return journal.query(
    { sessions },
    ({ sessions: rows }) => {
      const session = SESSIONS.get(rows, own) ?? SESSIONS.get(rows, LATEST.get(rows, here.worktree) ?? "");
      return session ? sessionTopics(viewOf(rows, session), (text) => redactor.text(text)) : NOTHING_TO_ADD;
    },
    at,
  );
}
