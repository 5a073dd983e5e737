// What a check's earlier runs mean for a new one.

import type { AdHocRun } from "../../../projections/evidence/ad-hoc.js";
import { isOneOff, replacedBy } from "../../../projections/evidence/ad-hoc.js";
import { requiredNames } from "../../../projections/evidence/checks.js";
import { countsFor } from "../../../projections/evidence/decide.js";
import type { Receipt, ReceiptDetails } from "../../../projections/evidence/state.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import { distinct } from "../../../projections/kernel/lists.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, query } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import { branchPointTime } from "../evidence/baseline.js";
import { comparableChecks } from "../evidence/settings.js";
import { resultsOf } from "../evidence/sources.js";
import { workStartOf } from "../workflow/owner.js";
import type { ObservedRun } from "./observe.js";

export type History = Pick<ReceiptDetails, "isOneOff" | "replaced" | "suspects">;

const MAX_SUSPECTS = 100;

/** Each run hands this on, since only a few receipts are kept. */
export function* historyOf(
  here: Workspace,
  workflow: Workflow | null,
  name: string,
  adHoc: AdHocRun,
  run: ObservedRun,
): OpGen<History> {
  const checks = yield* comparableChecks(here);
  const named = checks.find((check) => check.name === name);
  const owner = workflow?.id ?? null;
  const previous = yield* query({ receipts }, (states) =>
    receiptsAt(states.receipts, here.worktree, owner).find(
      (other) => other.name === name && other.workflow === owner && countsFor(named, other),
    ),
  );
  const planned = workflow === null ? [] : [workflow, ...workflow.phases].flatMap((part) => part.checks);
  const declared = requiredNames(checks, planned);

  const carried = previous?.details?.suspects ?? [];
  // With no workflow, the work ends when the main branch moves on.
  const isOver =
    owner === null &&
    carried.length > 0 &&
    (previous as Receipt).at < (yield* attempt(() => branchPointTime(here)));
  const suspects = isOver ? [] : [...carried];
  if (previous?.outcome === "failed" && run.outcome === "passed") {
    const { editsBehindPass } = yield* attempt(() => import("../evidence/weakening.js"));
    const check = { name, command: adHoc.command, isRequired: true, timeoutSeconds: undefined };
    suspects.push(...(yield* editsBehindPass(here, check, workStartOf(workflow), previous, run.before.tree)));
  }
  const history = { isOneOff: false, replaced: [], suspects: distinct(suspects).slice(-MAX_SUSPECTS) };
  if (named !== undefined) return history;
  // With no workflow, a name is bound to its command only by a failure that still stands.
  const binding =
    owner !== null || previous?.outcome === "failed" || previous?.details?.replaced.length
      ? previous
      : undefined;
  return {
    ...history,
    isOneOff: isOneOff(adHoc, binding, declared.length > 0),
    replaced: replacedBy(adHoc, binding, yield* resultsOf(binding)),
  };
}
