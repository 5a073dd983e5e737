import { counted, oneLine } from "../../../projections/kernel/text.js";
import { describeOverride } from "../../../projections/workflow/views.js";
import { describeProblem, describeRepair } from "../../engine/audit/integrity.js";
import type { GateReport } from "./gate.js";

export function gateLines(report: GateReport): string[] {
  const { ok, problems, head, base, fingerprint, checks, overrides, weakenings, repairs, refusals } = report;
  const policy =
    base === null
      ? "its own policy, since there is no base"
      : `the policy of ${base.replace(/^refs\/remotes\//, "")}`;
  return [
    ...(fingerprint === "" ? [] : [`Judging ${head?.slice(0, 12) ?? "the working tree"} by ${policy}.`]),
    ...problems.map(describeProblem),
    ...repairs.map((repair) => `Repaired: ${describeRepair(repair)}`),
    ...checks.map(
      ({ name, detail, proof, receipt }) =>
        `Check ${name} ${detail}${proof === "rerun" || receipt ? ` (${proof} ${receipt ?? "here"})` : ""}.`,
    ),
    ...overrides.map(
      (override) =>
        `Override${override.workflow ? ` in workflow ${override.workflow}` : ""}: ${describeOverride(override)}`,
    ),
    ...weakenings.map(
      ({ detail, reason, actor }) =>
        `Weakened: ${detail}${reason === null ? "" : ` Reason, from ${actor}: ${reason}`}`,
    ),
    ok
      ? `The gate passes${weakenings.length > 0 ? " as weakened" : ""}, with ${counted(overrides.length, "override")}.`
      : `The gate fails: ${[...(problems.length > 0 ? ["the ledger does not verify"] : []), ...refusals].join("; ")}.`,
  ].map(oneLine);
}
