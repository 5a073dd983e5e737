// Finds places in a chain without reading it from the start. These are hints: the scan forward checks them.
import { MAX_COMMIT_BYTES } from "./limits.js";
import { Block, idBefore } from "./line.js";
import { type Head, MAX_SEAL_BYTES, NO_HEAD, parseSeal, sealOpening } from "./seal.js";
import type { ChainSource } from "./source.js";

const FIRST_WINDOW_BYTES = 16 * 1024;
const MAX_WINDOW_BYTES = 2 * MAX_COMMIT_BYTES;

/** Whether the chain still has `head`'s seal where `head` says that it is. */
export async function holdsHead(source: ChainSource, chain: string, head: Head): Promise<boolean> {
  if (head.end === 0) return true;
  const start = Math.max(0, head.end - MAX_SEAL_BYTES);
  const { text } = new Block(await source.read(chain, start, head.end - start), start);
  const opening = text.lastIndexOf(sealOpening(head.seal));
  return opening !== -1 && start + text.indexOf("\n", opening + 1) + 1 === head.end;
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
    const block = new Block(await source.read(chain, start, reached.end - start), start);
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
function stepBack({ text, offset }: Block, head: Head): Head | null {
  const own = text.lastIndexOf(sealOpening(head.seal), head.end - offset);
  const prev = own === -1 ? undefined : parseSeal(text, own + 1)?.prev;
  const opening = prev === undefined ? -1 : text.lastIndexOf(sealOpening(prev), own - 1);
  if (prev === undefined || opening < 1 || text.lastIndexOf("\n", opening - 1) === -1) return null;
  const end = offset + text.indexOf("\n", opening + 1) + 1;
  return {
    number: head.number - 1,
    seal: prev,
    end,
    lastId: idBefore(text, text.lastIndexOf("\t", opening)),
  };
}
