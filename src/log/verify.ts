import { ChainReader } from "./chain.js";
import type { Damage } from "./damage.js";
import type { VoidRange } from "./scanner.js";
import { NO_HEAD } from "./seal.js";
import type { ChainInfo, ChainSource } from "./source.js";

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

const MOST_VOIDS_LISTED = 100;

/** Reads every byte of a chain, and trusts no cache. `onProgress` gets the offset that has been reached. */
export async function verifyChain(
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
    if (voids.length < MOST_VOIDS_LISTED) voids.push(range);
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
