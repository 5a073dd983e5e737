import { EXIT_STATUS } from "../../../projections/kernel/errors.js";
import { counted } from "../../../projections/kernel/text.js";
import { describeDamage } from "../../log/damage.js";
import type { Verification } from "../../log/verify.js";
import { defineOperation } from "../operation.js";
import { Session, type Steps, withJournal } from "../session.js";

export const verify = defineOperation({
  name: "verify",
  description: "Check every seal of every chain",
  example: "cairn verify",
  input: {},
  *run(): Steps<Verification> {
    const verification = yield* withJournal((journal) => journal.verify());
    if (verification.chains.length > 0) return verification;
    const { location } = (yield* Session).journal.store;
    const message = `There is no ledger at ${location}. Run this where the work was recorded, or pass --dir.`;
    return { ...verification, ok: false, problems: [{ code: "NO_LEDGER", message }] };
  },
  text: ({ ok, events, problems, warnings, chains }) => {
    if (problems[0]?.code === "NO_LEDGER") return problems[0].message;
    const voids = chains
      .filter(({ voidBytes }) => voidBytes > 0)
      .map(
        ({ chain, voidBytes, voids: [first] }) =>
          `Void: ${counted(voidBytes, "byte")} of ${chain}.jsonl count for nothing, from byte ${first?.offset}.`,
      );
    const intact = `${counted(events, "event")} in ${counted(chains.length, "chain")}`;
    return [
      ...problems.flatMap((problem) =>
        problem.code === "LEDGER_DAMAGED" ? `Damage at ${describeDamage(problem)}` : [],
      ),
      ...warnings.map((warning) => `Warning: ${warning}`),
      ...voids,
      ok
        ? `Verified ${intact}.`
        : `The ledger is damaged. Intact before the damage: ${intact}. Restore it from a backup.`,
    ].join("\n");
  },
  exitStatus: ({ ok }) => (ok ? 0 : EXIT_STATUS.LEDGER_DAMAGED),
});
