import { SYSTEM_HOST } from "../host.js";
import type { Damage } from "./damage.js";
import type { VoidRange } from "./scanner.js";
import { NO_HEAD } from "./seal.js";
import { bytesOf, type ChainInfo, type ChainSource } from "./source.js";
import { type Tally, tally } from "./tally.js";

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
    const { head, damage, events, voidBytes, voids } = await tallyOf(source, info, (offset) =>
      onProgress?.(earlier + offset, total),
    );
    earlier += info.size;
    chains.push({
      chain: info.chain,
      commits: Math.max(head.number, 0),
      events,
      head: head.seal,
      voidBytes,
      voids,
    });
    if (damage !== null) problems.push({ code: "LEDGER_DAMAGED", ...damage });
    if (head.number > (info.witness?.number ?? 0)) {
      const state = info.witness === null ? "missing or torn" : "behind";
      warnings.push(`The witness of ${info.chain} is ${state}, so a cut tail would not be noticed.`);
    }
  }
  const events = chains.reduce((sum, chain) => sum + chain.events, 0);
  return { ok: problems.length === 0, events, problems, warnings, chains };
}

async function tallyOf(
  source: ChainSource,
  info: ChainInfo,
  onProgress: (offset: number) => void,
): Promise<Tally> {
  const isLong = info.size > (source.host ?? SYSTEM_HOST).threadBytes;
  const path = isLong ? source.pathOf?.(info.chain) : undefined;
  const split =
    path === undefined
      ? null
      : await (await import("./halves.js")).tallyInHalves(source, info, path, onProgress);
  return split ?? tally(source, info, NO_HEAD, onProgress);
}
