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
import { rerunCommand } from "../../../../projections/workflow/gate.js";
import { checksOfPhase, checksOfWorkflow, currentPhase } from "../../../../projections/workflow/phases.js";
import type { LedgerContext } from "../../../operation/context.js";
import type { Workspace } from "../../../platform/workspace.js";
import { checksSetting } from "../../evidence/settings.js";

/** The reminder for an agent that stops with edits newer than a required check's last run. Null if there are none. */
export async function reminderFor(
  { journal }: LedgerContext,
  here: Workspace,
  { lastEditAt, lastCommandAt, remindedAt }: Activity,
): Promise<string | null> {
  const { workflow, receipts, flag } = await journal.query(OVERVIEW_VIEWS, (states) =>
    situationIn(states, here.worktree),
  );
  const phase = workflow && currentPhase(workflow);
  const planned =
    workflow === null ? [] : phase ? checksOfPhase(workflow, phase) : checksOfWorkflow(workflow);
  const named = withRedactedCommands(await here.setting(checksSetting), journal.author.surroundings);
  const judged = (fingerprint: string | null): CheckStatus[] =>
    judgeRequired(planned, { receipts, named, fingerprint });

  const required = judged(null);
  const due = required.filter(({ receipt }) => lastEditAt > remindedAt && lastEditAt > (receipt?.at ?? ""));
  // A command can edit files too, which only the fingerprint shows. This gives at most one reminder per receipt.
  const mayBeStale = ({ receipt }: CheckStatus): boolean =>
    receipt !== null && receipt.at < lastCommandAt && receipt.at > remindedAt;
  if (due.length === 0 && required.some(mayBeStale)) {
    const { fingerprint } = await here.tree();
    due.push(
      ...judged(fingerprint).filter((check) => mayBeStale(check) && check.receipt?.after !== fingerprint),
    );
  }
  if (due.length === 0) return null;
  const commands = due.map((check) => code(clip(rerunCommand(check, flag), 300)));
  const fact = "Files were edited since a required check last ran, so the work has no receipt yet.";
  return `Cairn: ${fact} Run ${firstFew(commands, 5)}, or say that the edits are unchecked.`;
}

/** If the workflow is ambiguous, the checks that `cairn.json` requires still apply. */
function situationIn(
  states: OverviewStates,
  worktree: string,
): Pick<Situation, "workflow" | "receipts" | "flag"> {
  try {
    return situationOf(states, { worktree, workflow: undefined });
  } catch (error) {
    if (!(error instanceof CairnError && error.code === "AMBIGUOUS_WORKFLOW")) throw error;
    return { workflow: null, receipts: receiptsAt(states.receipts, worktree, null), flag: " --workflow ID" };
  }
}
