import { describeProblem, describeRepair } from "../../engine/audit/integrity.js";
import { headAt } from "../../engine/log/rewind.js";
import { findTip } from "../../engine/log/tip.js";
import type { Journal } from "../../engine/replay/journal.js";
import { exchangedHead } from "../../engine/stores/file/exchange.js";
import type { OpGen } from "../../operation/context.js";
import { op, setting, withJournal } from "../../operation/context.js";
import { trustedKeys } from "./settings.js";
import type { Verification } from "./verify.js";
import { verify } from "./verify.js";

interface Signature {
  readonly chain: string;
  readonly signer: string;
  /** The number of the newest commit that it covers. */
  readonly commit: number;
  /** Whether the chain still has the seal that was signed. */
  readonly holds: boolean;
  readonly isTrusted: boolean;
}

export interface IntegrityReport extends Omit<Verification, "problems" | "repairs"> {
  readonly problems: readonly string[];
  readonly repairs: readonly string[];
  /** The chains that a problem is in. */
  readonly damaged: readonly string[];
  /** The signatures that `sync` received or sent. */
  readonly signatures: readonly Signature[];
  readonly checkedAt: string;
}

export const integrity = op(function* (): OpGen<IntegrityReport> {
  const trusted = (yield* setting(trustedKeys)).map(({ text }) => text);
  const verification = yield* verify.run({});
  return {
    ...verification,
    problems: verification.problems.map(describeProblem),
    damaged: verification.problems.flatMap((problem) => ("chain" in problem ? problem.chain : [])),
    repairs: verification.repairs.map(describeRepair),
    signatures: verification.ok ? yield* withJournal((journal) => signaturesIn(journal, trusted)) : [],
    checkedAt: new Date().toISOString(),
  };
});

async function signaturesIn({ store, corrected }: Journal, trusted: readonly string[]): Promise<Signature[]> {
  const signatures: Signature[] = [];
  const tip = store.isFolder ? await findTip(corrected, await corrected.chains(["work"])) : {};
  for (const [chain, head] of Object.entries(tip)) {
    const signed = exchangedHead(store.location, chain);
    if (signed === null) continue;
    const { signer, number: commit, seal } = signed;
    const holds = (await headAt(corrected, chain, head, commit)).seal === seal;
    signatures.push({ chain, signer, commit, holds, isTrusted: trusted.includes(signer) });
  }
  return signatures;
}
