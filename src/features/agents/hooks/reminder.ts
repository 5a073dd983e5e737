import type { Activity } from "../../../../projections/activity/state.js";
import { withRedactedCommands } from "../../../../projections/evidence/checks.js";
import { type CheckStatus, judgeRequired } from "../../../../projections/evidence/decide.js";
import { receiptsAt } from "../../../../projections/evidence/state.js";
import { CairnError } from "../../../../projections/kernel/errors.js";
import { clip, code, firstFew } from "../../../../projections/kernel/text.js";
import {
  OVERVIEW_VIEWS,
  type OverviewStates,
  type Situation,
  situationOf,
} from "../../../../projections/overview/situation.js";
import type { Place } from "../../../../projections/shared/place.js";
import { rerunCommand } from "../../../../projections/workflow/gate.js";
import { nextChecks } from "../../../../projections/workflow/phases.js";
import { workflowsAt } from "../../../../projections/workflow/roster.js";
import type { LedgerContext } from "../../../operation/context.js";
import type { Workspace } from "../../../platform/workspace.js";
import { checksSetting } from "../../evidence/settings.js";
import { REMINDER_OPENING } from "../prompts.js";

/** The reminder for an agent that stops with edits newer than a required check's last run. Null if there are none. */
export async function reminderFor(
  { journal }: LedgerContext,
  here: Workspace,
  { lastEditAt, lastCommandAt, remindedAt }: Activity,
): Promise<string | null> {
  const { workflow, receipts, flag } = await journal.query(OVERVIEW_VIEWS, (states) =>
    situationIn(states, here.place),
  );
  const planned = nextChecks(workflow);
  const named = withRedactedCommands(await here.setting(checksSetting), journal.author.surroundings);
  const required = judgeRequired(planned, { receipts, named, fingerprint: null });
  const isEdited = ({ receipt }: CheckStatus): boolean =>
    lastEditAt > remindedAt && lastEditAt > (receipt?.at ?? "");
  // A command can edit files too, which only the fingerprint shows. This gives at most one reminder per receipt.
  const mayBeStale = ({ receipt }: CheckStatus): boolean =>
    receipt !== null && receipt.at < lastCommandAt && receipt.at > remindedAt;
  // An edit may be to a file that the check does not depend on.
  const needsTree = (check: CheckStatus): boolean =>
    isEdited(check)
      ? Boolean(check.receipt?.details?.plan) || named.some(({ paths }) => paths)
      : mayBeStale(check);
  let due = required.filter(isEdited);
  if (required.some(needsTree)) {
    const scoped = new (await import("../../evidence/scopes.js")).ScopedTree(await here.tree());
    const { fingerprint } = scoped.tree;
    const judged = judgeRequired(planned, {
      receipts,
      named,
      fingerprint,
      fingerprintOf: (scope) => scoped.fingerprintOf(scope),
    });
    due = judged.filter(
      (check) =>
        (isEdited(check) || mayBeStale(check)) &&
        check.content === "other" &&
        check.receipt?.after !== fingerprint,
    );
  }
  if (due.length === 0) return null;
  const commands = due.map((check) => code(clip(rerunCommand(check, flag), 300)));
  const fact = `${REMINDER_OPENING}, so the work has no receipt yet.`;
  return `${fact} Run ${firstFew(commands, 5)}, or say that the edits are unchecked.`;
}

/** If the workflow is ambiguous or elsewhere, the checks that `cairn.json` requires still apply. */
function situationIn(
  states: OverviewStates,
  place: Place,
): Pick<Situation, "workflow" | "receipts" | "flag"> {
  const own = { workflow: null, receipts: receiptsAt(states.receipts, place.worktree, null), flag: "" };
  try {
    return workflowsAt(states.roster, place).length === 0
      ? own
      : situationOf(states, { ...place, workflow: undefined });
  } catch (error) {
    if (!(error instanceof CairnError && error.code === "AMBIGUOUS_WORKFLOW")) throw error;
    return { ...own, flag: " --workflow ID" };
  }
}
