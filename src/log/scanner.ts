// The one place that decides which bytes of a chain count. Readers, writers and `verify` all use it.
import { sha256Hex, wordsDigest } from "./digest.js";
import { MAX_COMMIT_BYTES } from "./limits.js";
import { type Block, Line } from "./line.js";
import { type Head, parseSeal, type Seal, sealPreamble } from "./seal.js";

/** An accepted commit, which is also the head of its chain up to there. */
export interface Commit extends Head {
  readonly chain: string;
  readonly lines: readonly Line[];
}

/** Bytes that count for nothing: a commit that lost a race, or lines that no correct seal covers. */
export interface VoidRange {
  readonly offset: number;
  readonly bytes: number;
  readonly reason: "lost-race" | "unsealed";
}

export interface Scan {
  readonly commits: readonly Commit[];
  readonly voids: readonly VoidRange[];
  /** Bytes before this offset are decided. The rest may be part of a commit that is still to be read. */
  readonly settled: number;
  /** A correct seal that neither follows the head nor lost a race to it. The scan stopped there. */
  readonly stray: Seal | null;
}

const LINE_FEED = 10;
const OPEN_BRACKET = 91;
const CLOSE_BRACKET = 93;

/** Scans a block that begins at the start of a line, somewhere after `from`. Linear in the block's size. */
export function scanBlock(chain: string, block: Block, from: Head): Scan {
  const { text, offset } = block;
  const commits: Commit[] = [];
  const voids: VoidRange[] = [];
  let head = from;
  let settled = 0;
  let pending: Line[] = [];
  let tab = -1;

  const discard = (end: number, reason: VoidRange["reason"]): void => {
    while (settled < end && text.charCodeAt(settled) === LINE_FEED) settled++;
    if (settled < end) voids.push({ offset: offset + settled, bytes: end - settled, reason });
    settled = end;
  };

  for (
    let start = 0, end = text.indexOf("\n");
    end !== -1;
    start = end + 1, end = text.indexOf("\n", start)
  ) {
    if (text.charCodeAt(start) === OPEN_BRACKET && text.charCodeAt(end - 1) === CLOSE_BRACKET) {
      if (tab < start) tab = indexOrEnd(text, "\t", start);
      if (tab < end) {
        pending.push(new Line(block, start, tab, end));
        continue;
      }
    }
    const seal = pending.length === 0 ? null : parseSeal(text, start);
    const lines = seal === null || seal.count === pending.length ? pending : pending.slice(-seal.count);
    if (seal === null || !isCorrect(seal, lines, block)) {
      discard(pending.length === 0 && start === end ? start : end + 1, "unsealed");
    } else {
      discard((lines[0] as Line).start, "unsealed");
      if (seal.number <= head.number) {
        discard(end + 1, "lost-race");
      } else if (seal.number === head.number + 1 && seal.prev === head.seal) {
        const lastId = (lines[lines.length - 1] as Line).id;
        const commit = { chain, number: seal.number, seal: seal.seal, end: offset + end + 1, lastId, lines };
        commits.push(commit);
        head = commit;
      } else {
        return { commits, voids, settled: offset + settled, stray: seal };
      }
    }
    settled = end + 1;
    if (pending.length > 0) pending = [];
  }
  return { commits, voids, settled: offset + settled, stray: null };
}

function indexOrEnd(text: string, sought: string, from: number): number {
  const index = text.indexOf(sought, from);
  return index === -1 ? text.length : index;
}

function isCorrect({ seal, prev, number, count }: Seal, lines: readonly Line[], block: Block): boolean {
  if (lines.length !== count) return false;
  if ((lines[count - 1] as Line).end - (lines[0] as Line).start > MAX_COMMIT_BYTES) return false;
  const { buffer, byteOffset } = block.bytes;
  let sealed = sealPreamble(prev, number, count);
  for (const { start, tab, end } of lines) {
    const words = new Uint8Array(buffer, byteOffset + tab + 1, end - tab - 2);
    sealed += `${block.text.slice(start, tab + 1)}${wordsDigest(words)}\n`;
  }
  return sha256Hex(block.isAscii ? sealed : Buffer.from(sealed, "latin1")) === seal;
}
