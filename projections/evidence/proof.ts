// What a proof that rests on a check needs.
import { CairnError } from "../kernel/errors.js";
import { requireCheckName } from "./checks.js";
import { type CheckStatus, type Evidence, judgeCheck } from "./decide.js";
import { describeCheck } from "./views.js";

export function unproven(status: CheckStatus): CairnError {
  return new CairnError(
    "GATE_REFUSED",
    `Check ${status.name} ${describeCheck(status)}.`,
    `Run: ${status.run}`,
  );
}

/** The id of the receipt with which a check passed on this content. */
export function freshReceipt(name: string, evidence: Evidence): string {
  const status = judgeCheck(requireCheckName(name), evidence);
  if (status.standing !== "fresh" || status.receipt === null) throw unproven(status);
  return status.receipt.id;
}
