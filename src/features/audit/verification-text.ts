import { counted, oneLine } from "../../../projections/kernel/text.js";
import { describePruning, totalOf } from "../../../projections/shared/pruned.js";
import { describeProblem, describeRepair } from "../../engine/audit/integrity.js";
import type { Verification } from "./verify.js";

export function verificationText(verification: Verification): string {
  const { problems, warnings, chains, repairs, prunings, signer } = verification;
  const voids = chains
    .filter(({ voidBytes }) => voidBytes > 0)
    .map(
      ({ chain, voidBytes, voids: [first] }) =>
        `Void: ${counted(voidBytes, "byte")} of ${chain}.jsonl count for nothing, from byte ${first?.offset}.`,
    );
  return [
    ...problems.map(describeProblem),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...repairs.map((repair) => `Repaired: ${describeRepair(repair)}`),
    ...(prunings.length === 0 ? [] : [`Pruned: ${describePruning(totalOf(prunings))}.`]),
    ...voids,
    ...(signer === null ? [] : [`Signed by ${signer}`]),
    ...conclusion(verification),
  ]
    .map(oneLine)
    .join("\n");
}

function conclusion(verification: Verification): string[] {
  const { ok, events, problems, chains, erased, event, unsignedCommits } = verification;
  const intact = `${counted(events, "event")} in ${counted(chains.length, "chain")}`;
  if (problems.some(({ code }) => code === "LEDGER_DAMAGED"))
    return [
      `The ledger is damaged. Intact before the damage: ${intact}. Restore it from a backup, or run: cairn audit repair`,
    ];
  if (!ok) return [];
  if (event !== null)
    return [
      `Proved that the checkpoint holds this event${event.erased ? ", whose words are not shown" : ""}:`,
      JSON.stringify(event),
    ];
  if (chains.length === 0) return ["Proved that the later checkpoint extends the earlier one."];
  const verified = `Verified ${intact}${erased === 0 ? "" : `, ${erased} of them erased`}.`;
  if (unsignedCommits === null) return [verified];
  return [
    verified,
    `The checkpoint holds, and covers ${unsignedCommits === 0 ? "every commit" : `all but ${counted(unsignedCommits, "commit")}`}.`,
  ];
}
