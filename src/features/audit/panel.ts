import { describeProblem, describeRepair } from "../../engine/audit/integrity.js";
import { type OpGen, op, setting, withJournal } from "../../operation/context.js";
import { trustedKeys } from "./settings.js";
import { type Signature, syncedSignatures } from "./trust.js";
import { type Verification, verify } from "./verify.js";

export interface IntegrityReport extends Omit<Verification, "problems" | "repairs"> {
  readonly problems: readonly string[];
  readonly repairs: readonly string[];
  /** The chains that a problem is in. */
  readonly damaged: readonly string[];
  readonly signatures: readonly Signature[];
  readonly checkedAt: string;
}

export const integrity = op(function* (): OpGen<IntegrityReport> {
  const trusted = yield* setting(trustedKeys);
  const verification = yield* verify.run({});
  return {
    ...verification,
    problems: verification.problems.map(describeProblem),
    damaged: verification.problems.flatMap((problem) => ("chain" in problem ? problem.chain : [])),
    repairs: verification.repairs.map(describeRepair),
    signatures: verification.ok ? yield* withJournal((journal) => syncedSignatures(journal, trusted)) : [],
    checkedAt: new Date().toISOString(),
  };
});
