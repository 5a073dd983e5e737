// Holds an answer's claim that the tests pass against the record.
import * as Effect from "effect/Effect";
import { failingTestCommand, mentionsTests } from "../../../../projections/activity/claims.js";
import { dispute } from "../../../../projections/activity/decide.js";
import { describeFailure } from "../../../../projections/activity/sessions.js";
import { type Activity, activities } from "../../../../projections/activity/state.js";
import { judgeCheck } from "../../../../projections/evidence/decide.js";
import { describeCheck } from "../../../../projections/evidence/views.js";
import { clip, code, prose } from "../../../../projections/kernel/text.js";
import { CurrentLedger, type LedgerContext } from "../../../operation/context.js";
import type { Workspace } from "../../../platform/workspace.js";
import { evidenceAt } from "../../evidence/evidence.js";
import { CHALLENGE_OPENING } from "../prompts.js";

interface Contradiction {
  readonly check: string | null;
  readonly record: string;
  readonly run: string;
}

/** Records the dispute, and words the challenge. Null if the record agrees, or the session has been challenged. */
export async function challengeFor(
  context: LedgerContext,
  here: Workspace,
  session: string,
  activity: Activity,
): Promise<string | null> {
  const found = await contradiction(context, here, activity);
  if (found === null) return null;
  const { check, record, run } = found;
  const data = { agent: activity.agent, worktree: here.worktree, check, record };
  const { events } = await context.journal.transact({ activities }, (states) =>
    dispute(states.activities, session, data),
  );
  if (events.length === 0) return null;
  return `${CHALLENGE_OPENING}, but ${prose(record)}. Run ${code(clip(run, 300))}, or correct the answer.`;
}

/** Where `cairn.json` names a check for the tests, its receipts decide. Elsewhere the session's commands do. */
async function contradiction(
  context: LedgerContext,
  here: Workspace,
  { failing }: Activity,
): Promise<Contradiction | null> {
  const evidence = await Effect.runPromise(
    Effect.provideService(evidenceAt(here, null), CurrentLedger, context),
  );
  const tests = evidence.named.filter(({ name, command }) => mentionsTests([name, ...command].join(" ")));
  const unmet = tests
    .map(({ name, isRequired }) => ({ ...judgeCheck(name, evidence), isRequired }))
    .find(({ standing, isRequired }) => (isRequired ? standing !== "fresh" : standing === "failed"));
  if (unmet !== undefined) {
    const state = unmet.receipt === null ? "has no receipt" : describeCheck(unmet);
    return { check: unmet.name, record: `check ${unmet.name} ${state}`, run: unmet.run };
  }
  const failure = tests.length === 0 ? failingTestCommand(failing) : undefined;
  return failure
    ? { check: null, record: `the last run was ${describeFailure(failure)}`, run: failure.label }
    : null;
}
