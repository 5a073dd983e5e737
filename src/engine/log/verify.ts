import { ChainReader } from "./chain.js";
import type { Damage } from "./damage.js";
import type { VoidRange } from "./scanner.js";
import { NO_HEAD } from "./seal.js";
import { bytesOf, type ChainInfo, type ChainSource } from "./source.js";

export interface ChainSummary {
  readonly chain: string;
  readonly commits: number;
  readonly events: number;
  /** The newest intact seal. */
  readonly head: string;
  readonly voidBytes: number;
  /** The first hundred ranges. */
  readonly voids: readonly VoidRange[];
}

/** Only damage has a position in a file. A missing ledger has none, but must also fail. */
export type Problem =
  | ({ readonly code: "LEDGER_DAMAGED" } & Damage)
  | {
      readonly code:
        | "NO_LEDGER"
        | "SNAPSHOT_WRONG"
        | "CHECKPOINT_MISMATCH"
        | "UNTRUSTED_SIGNATURE"
        | "PROOF_INVALID";
      readonly message: string;
    };

export interface ChainsVerified {
  readonly ok: boolean;
  /** How many events are intact. */
  readonly events: number;
  readonly problems: readonly Problem[];
  readonly warnings: readonly string[];
  readonly chains: readonly ChainSummary[];
}

const MAX_VOIDS_LISTED = 100;

/** Reads every byte of every chain, and trusts no cache. */
export async function verifyChains(
  source: ChainSource,
  infos: readonly ChainInfo[],
  onProgress?: (done: number, total: number) => void,
): Promise<ChainsVerified> {
  const total = bytesOf(infos);
  const problems: Problem[] = [];
  const warnings: string[] = [];
  const chains: ChainSummary[] = [];
  let earlier = 0;
  for (const info of infos) {
    const { summary, damage } = await verifyChain(source, info, (offset) =>
      onProgress?.(earlier + offset, total),
    );
    earlier += info.size;
    chains.push(summary);
    if (damage !== null) problems.push({ code: "LEDGER_DAMAGED", ...damage });
    if (summary.commits > (info.witness?.number ?? 0)) {
      const state = info.witness === null ? "missing or torn" : "behind";
      warnings.push(`The witness of ${info.chain} is ${state}, so a cut tail would not be noticed.`);
    }
  }
  const events = chains.reduce((sum, chain) => sum + chain.events, 0);
  return { ok: problems.length === 0, events, problems, warnings, chains };
}

async function verifyChain(
  source: ChainSource,
  info: ChainInfo,
  onProgress: (offset: number) => void,
): Promise<{ readonly summary: ChainSummary; readonly damage: Damage | null }> {
  const voids: VoidRange[] = [];
  let voidBytes = 0;
  let voidEnd = 0;
  const onVoid = (range: VoidRange): void => {
    // A reread reports its ranges again.
    if (range.offset < voidEnd) return;
    voidEnd = range.offset + range.bytes;
    voidBytes += range.bytes;
    if (voids.length < MAX_VOIDS_LISTED) voids.push(range);
  };
  const reader = new ChainReader(source, info, NO_HEAD, { onVoid });
  let events = 0;
  const damage = await reader.drain(({ lines, end }) => {
    events += lines.length;
    if (end === reader.head.end) onProgress(end);
  });
  const { number, seal } = reader.head;
  return {
    summary: { chain: info.chain, commits: Math.max(number, 0), events, head: seal, voidBytes, voids },
    damage,
  };
}
