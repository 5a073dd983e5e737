// The receipts that a proof may rest on.
import * as Effect from "effect/Effect";
import { requireCheckName } from "../../../projections/evidence/checks.js";
import { type CheckStatus, type Evidence, judge } from "../../../projections/evidence/decide.js";
import { receipts } from "../../../projections/evidence/state.js";
import { describeStanding } from "../../../projections/evidence/views.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { receiptsAt } from "../../../projections/overview/situation.js";
import { query, type Steps } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import { comparableChecks, currentTree } from "./trees.js";

export const evidenceAt = Effect.fnUntraced(function* (
  here: Workspace,
  workflow: string | null,
): Steps<Evidence> {
  const known = yield* query({ receipts }, (states) => receiptsAt(states.receipts, here.worktree, workflow));
  const tree = known.length === 0 ? null : yield* currentTree(here);
  return { receipts: known, named: yield* comparableChecks(here), fingerprint: tree?.fingerprint ?? null };
});

export function unproven(status: CheckStatus): CairnError {
  return new CairnError(
    "GATE_REFUSED",
    `Check ${status.name} ${describeStanding(status)}.`,
    `Run: ${status.run}`,
  );
}

/** The id of the receipt with which a check passed on this content. */
export function freshReceipt(name: string, evidence: Evidence): string {
  const status = judge(requireCheckName(name), evidence);
  if (status.standing !== "fresh" || status.receipt === null) throw unproven(status);
  return status.receipt.id;
}
