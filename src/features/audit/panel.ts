import { describeProblem, describeRepair } from "../../engine/audit/integrity.js";
import type { ChainSummary } from "../../engine/log/verify.js";
import { attempt, type OpGen, op, withJournal, workspace } from "../../operation/context.js";
import { type Signature, syncedSignatures } from "./trust.js";
import { trustAt, type Verification, verify } from "./verify.js";

export interface JudgedChain extends ChainSummary {
  readonly state: "intact" | "repaired" | "damaged";
  readonly isTrusted: boolean;
  /** Who signed it, and why that key is trusted or not. Null if no signature is known. */
  readonly signature: string | null;
}

export interface IntegrityReport extends Omit<Verification, "problems" | "repairs" | "chains"> {
  readonly problems: readonly string[];
  readonly repairs: readonly string[];
  readonly chains: readonly JudgedChain[];
  /** Whether the stored bytes are damaged, which a repair can put on record. */
  readonly isDamaged: boolean;
  readonly checkedAt: string;
}

export const integrity = op(function* (): OpGen<IntegrityReport> {
  const here = yield* workspace;
  const { keys, isStated } = yield* attempt(() => trustAt(here, undefined));
  const verification = yield* verify.run({});
  const { ok, problems, repairs, signer } = verification;
  const signatures = ok ? yield* withJournal((journal) => syncedSignatures(journal, keys)) : [];
  const judged = (summary: ChainSummary): JudgedChain => {
    const synced = signatures.find(({ chain }) => chain === summary.chain);
    const isRepaired = repairs.some(({ chain }) => chain === summary.chain);
    const isDamaged = problems.some((problem) => "chain" in problem && problem.chain === summary.chain);
    const isTrusted = signer !== null || (synced?.isTrusted === true && synced.holds);
    return {
      ...summary,
      state: isDamaged ? "damaged" : isRepaired ? "repaired" : synced?.holds === false ? "damaged" : "intact",
      isTrusted,
      signature:
        signer === null
          ? ((synced && describeSignature(synced, isStated)) ?? null)
          : `Signed by ${signer}. ${describeTrust(true, isStated)}`,
    };
  };
  return {
    ...verification,
    problems: problems.map(describeProblem),
    repairs: repairs.map(describeRepair),
    chains: verification.chains.map(judged),
    isDamaged: problems.some(({ code }) => code === "LEDGER_DAMAGED"),
    checkedAt: new Date().toISOString(),
  };
});

function describeSignature({ commit, signer, holds, isTrusted }: Signature, isStated: boolean): string {
  const verdict = holds
    ? describeTrust(isTrusted, isStated)
    : "The chain no longer has the seal that was signed.";
  return `Signed up to commit ${commit} by ${signer}. ${verdict}`;
}

function describeTrust(isTrusted: boolean, isStated: boolean): string {
  if (!isTrusted) return 'That key is not listed under "trustedKeys" in cairn.json.';
  return isStated ? "That key is listed in cairn.json." : "That is this machine's own key.";
}
