// Finds places in a chain without reading it from the start. These are hints: the scan forward checks them.
import { ChainReader } from "./chain.js";
import { MAX_COMMIT_BYTES } from "./limits.js";
import { asBuffer, type Block, LINE_FEED, Line, TAB } from "./line.js";
import { headOf } from "./scanner.js";
import { type Head, MAX_SEAL_BYTES, NO_HEAD, parseSeal, sealOpening } from "./seal.js";
import type { ChainSource } from "./source.js";

const FIRST_WINDOW_BYTES = 16 * 1024;
const MAX_WINDOW_BYTES = 2 * MAX_COMMIT_BYTES;

/** Whether the chain still has `head`'s seal where `head` says that it is. */
export async function holdsHead(source: ChainSource, chain: string, head: Head): Promise<boolean> {
  return head.end === 0 || endsInSeal(await source.read(chain, ...sealRange(head)), head);
}

export function sealRange({ end }: Head): [offset: number, length: number] {
  return [Math.max(0, end - MAX_SEAL_BYTES), Math.min(end, MAX_SEAL_BYTES)];
}

/** `range` holds the bytes of the head's `sealRange`. */
export function endsInSeal(range: Uint8Array, head: Head): boolean {
  const bytes = asBuffer(range);
  const opening = bytes.lastIndexOf(sealOpening(head.seal));
  return opening !== -1 && bytes.indexOf(LINE_FEED, opening + 1) + 1 === sealRange(head)[1];
}

/** Follows `prev` links back from `head`, to the newest commit that `isFarEnough` accepts, or to the start. */
export async function rewind(
  source: ChainSource,
  chain: string,
  head: Head,
  isFarEnough: (head: Head) => boolean,
): Promise<Head> {
  let reached = head;
  let windowBytes = FIRST_WINDOW_BYTES;
  while (reached.number > 0 && !isFarEnough(reached)) {
    const start = Math.max(0, reached.end - windowBytes);
    const block = { bytes: asBuffer(await source.read(chain, start, reached.end - start)), offset: start };
    const before = reached;
    for (let step = stepBack(block, reached); step !== null; step = stepBack(block, reached)) {
      reached = step;
      if (isFarEnough(reached)) return reached;
    }
    if (reached !== before) continue;
    if (start === 0 || windowBytes > MAX_WINDOW_BYTES) return NO_HEAD;
    windowBytes *= 4;
  }
  return reached.number > 0 ? reached : NO_HEAD;
}

/** The commit before `head`, if the block holds its seal and its last line. */
function stepBack(block: Block, head: Head): Head | null {
  const { bytes, offset } = block;
  const own = bytes.lastIndexOf(sealOpening(head.seal), head.end - offset);
  const prev =
    own < 1 ? undefined : parseSeal(bytes.toString("latin1", own + 1, head.end - offset - 1))?.prev;
  const opening = prev === undefined ? -1 : bytes.lastIndexOf(sealOpening(prev), own - 1);
  const lineStart = opening < 1 ? 0 : bytes.lastIndexOf(LINE_FEED, opening - 1) + 1;
  if (prev === undefined || lineStart === 0) return null;
  const lastId = new Line(block, lineStart, bytes.indexOf(TAB, lineStart), opening).id;
  return {
    number: head.number - 1,
    seal: prev,
    end: offset + bytes.indexOf(LINE_FEED, opening + 1) + 1,
    lastId,
  };
}

/** The commit of this number, found back from `head`. Unlike `rewind`, it can give the header. */
export async function headAt(source: ChainSource, chain: string, head: Head, number: number): Promise<Head> {
  if (number >= head.number) return head;
  if (number !== 0)
    return number < 0 ? NO_HEAD : rewind(source, chain, head, (reached) => reached.number <= number);
  const reader = new ChainReader(source, { chain, size: head.end, witness: null }, NO_HEAD, {
    yieldsHeader: true,
  });
  const header = (await reader.next())?.[0];
  return header === undefined ? NO_HEAD : headOf(header);
}
