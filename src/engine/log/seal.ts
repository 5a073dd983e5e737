// A seal line:  {"seal":"<64 hex>","prev":"<64 hex>","number":42,"count":1}
import { DIGEST_LENGTH, sha256Hex } from "./digest.js";
import { NO_ID } from "./ids.js";
import { LINE_FEED } from "./line.js";

export interface Seal {
  readonly seal: string;
  readonly prev: string;
  readonly number: number;
  readonly count: number;
}

/** A chain's newest commit, with what a reader or writer needs to carry on from it. */
export interface Head {
  readonly number: number;
  readonly seal: string;
  /** The offset just past the seal's line feed. */
  readonly end: number;
  readonly lastId: string;
}

/** The head of a chain that has no header yet. The header is commit 0. */
export const NO_HEAD: Head = { number: -1, seal: "0".repeat(64), end: 0, lastId: NO_ID };

/** Longer than any seal line. */
export const MAX_SEAL_BYTES = 256;

// Hex digits need no check here: a seal counts only if it equals the digest that is computed for it.
const AFTER_THE_DIGESTS = /","number":(0|[1-9]\d{0,14}),"count":([1-9]\d{0,6})\}$/y;

/** Reads a line without its line feed. */
export function parseSeal(line: string): Seal | null {
  if (!line.startsWith('{"seal":"') || !line.startsWith('","prev":"', 73)) return null;
  AFTER_THE_DIGESTS.lastIndex = 147;
  const match = AFTER_THE_DIGESTS.exec(line);
  return (
    match && {
      seal: line.slice(9, 73),
      prev: line.slice(83, 147),
      number: Number(match[1]),
      count: Number(match[2]),
    }
  );
}

export function formatSeal({ seal, prev, number, count }: Seal): string {
  return `{"seal":"${seal}","prev":"${prev}","number":${number},"count":${count}}\n`;
}

/** How a seal's line begins, with the line feed before it. No event can hold these bytes. */
export const SEAL_OPENING = '\n{"seal":"';

export function sealOpening(seal: string): string {
  return `${SEAL_OPENING}${seal}"`;
}

/** What a seal covers of a line: its bytes from `start` through `tab`, and the digest of its erasable fields. */
export interface SealedLine {
  readonly bytes: Buffer;
  readonly start: number;
  readonly tab: number;
  readonly digest: string;
}

/** A reused buffer for a seal's input. This is safe because it is filled and hashed synchronously. */
let gathered = Buffer.allocUnsafeSlow(8 * 1024);

export function sealOf(prev: string, number: number, lines: readonly SealedLine[]): string {
  let room = MAX_SEAL_BYTES;
  for (const { start, tab } of lines) room += tab - start + DIGEST_LENGTH + 2;
  if (gathered.length < room) gathered = Buffer.allocUnsafeSlow(2 * room);

  let length = gathered.write(`cairn seal 1\n${prev}\n${number}\n${lines.length}\n`, "latin1");
  for (const line of lines) {
    length += line.bytes.copy(gathered, length, line.start, line.tab + 1);
    length += gathered.write(line.digest, length, "latin1");
    gathered[length++] = LINE_FEED;
  }
  return sha256Hex(new Uint8Array(gathered.buffer, 0, length));
}
