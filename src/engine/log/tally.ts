import { ChainReader } from "./chain.js";
import type { Damage } from "./damage.js";
import type { VoidRange } from "./scanner.js";
import type { Head } from "./seal.js";
import type { ChainInfo, ChainSource } from "./source.js";

/** What a stretch of a chain was found to hold. */
export interface Tally {
  /** The newest intact commit. */
  readonly head: Head;
  readonly events: number;
  readonly voidBytes: number;
  readonly voids: readonly VoidRange[];
  readonly damage: Damage | null;
}

const MAX_VOIDS_LISTED = 100;

export async function tally(
  source: ChainSource,
  info: ChainInfo,
  from: Head,
  onProgress: (offset: number) => void = () => {},
): Promise<Tally> {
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
  const reader = new ChainReader(source, info, from, { onVoid });
  let events = 0;
  const damage = await reader.drain(({ lines, end }) => {
    events += lines.length;
    if (end === reader.head.end) onProgress(end);
  });
  return { head: reader.head, events, voidBytes, voids, damage };
}

export function joined(first: Tally, second: Tally): Tally {
  return {
    ...second,
    events: first.events + second.events,
    voidBytes: first.voidBytes + second.voidBytes,
    voids: [...first.voids, ...second.voids].slice(0, MAX_VOIDS_LISTED),
  };
}
