// Verifies a long chain on two threads. The second starts after a seal in the middle, and its answer counts only if
// the first arrives at that very seal.
import { NO_ID } from "./ids.js";
import { asBuffer, LINE_FEED } from "./line.js";
import { type Head, NO_HEAD, parseSeal, SEAL_OPENING } from "./seal.js";
import type { ChainInfo, ChainSource } from "./source.js";
import { joined, type Tally, tally } from "./tally.js";
import { startThread } from "./thread.js";

/** Over half, since the other thread takes time to start. */
const FIRST_SHARE = 0.55;
const WINDOW_SHARE = 0.02;
const MAX_WINDOW_BYTES = 2 * 1024 * 1024;

/** Null if the chain cannot be split, or is damaged before the middle. */
export async function tallyInHalves(
  source: ChainSource,
  info: ChainInfo,
  path: string,
  onProgress: (offset: number) => void,
): Promise<Tally | null> {
  const middle = await sealNearMiddle(source, info);
  const erased = await source.erased?.(info.chain, "last seen");
  const thread = middle && startThread({ gives: "tally", path, info, from: middle, erased });
  if (!thread) return null;
  const told = new Promise<Tally | null>((resolve) => {
    const end = (): void => resolve(null);
    thread.on("message", resolve).on("error", end).on("exit", end);
  });
  try {
    const witness = info.witness && info.witness.number <= middle.number ? info.witness : null;
    const first = await tally(source, { ...info, size: middle.end, witness }, NO_HEAD, onProgress);
    if (first.damage !== null || first.head.seal !== middle.seal || first.head.end !== middle.end)
      return null;
    const second = await told;
    // The other thread cannot tell damage from an erasure or a pruning that began meanwhile.
    const isSure = second?.damage === null && (await source.erased?.(info.chain, "now")) === erased;
    if (!isSure) return joined(first, await tally(source, info, first.head, onProgress));
    onProgress(second.head.end);
    return joined(first, second);
  } finally {
    void thread.terminate();
  }
}

async function sealNearMiddle(source: ChainSource, { chain, size }: ChainInfo): Promise<Head | null> {
  const offset = Math.floor(size * FIRST_SHARE);
  const bytes = asBuffer(
    await source.read(chain, offset, Math.min(Math.ceil(size * WINDOW_SHARE), MAX_WINDOW_BYTES)),
  );
  const start = bytes.indexOf(SEAL_OPENING) + 1;
  const end = start === 0 ? -1 : bytes.indexOf(LINE_FEED, start);
  const found = end === -1 ? null : parseSeal(bytes.toString("latin1", start, end));
  return found && { number: found.number, seal: found.seal, end: offset + end + 1, lastId: NO_ID };
}
