import { erasedWords } from "./line.js";
import { type Commit, headOf } from "./scanner.js";
import { formatSeal, type Head, sealOf } from "./seal.js";

const OPENING = Buffer.from("\n");
const LINE_ENDING = Buffer.from("]\n");

/** An accepted commit as one write. Erased fields are left out, even if they have not been overwritten yet. */
export function commitBytes({ lines, seal, prev, number }: Commit): Buffer {
  const parts = lines.flatMap(({ facts, words, erasedDigest }) => [
    facts,
    erasedDigest === undefined ? words : erasedWords(erasedDigest, words.length),
    LINE_ENDING,
  ]);
  return Buffer.concat([
    OPENING,
    ...parts,
    Buffer.from(formatSeal({ seal, prev, number, count: lines.length })),
  ]);
}

/** The same lines, sealed to follow `after` in another chain. */
export function resealed(commits: readonly Commit[], after: Head): { bytes: Buffer; head: Head } {
  let head = after;
  const copies = commits.map((original) => {
    const number = head.number + 1;
    const copy = { ...original, number, prev: head.seal, seal: sealOf(head.seal, number, original.lines) };
    const bytes = commitBytes(copy);
    head = headOf({ ...copy, end: head.end + bytes.length });
    return bytes;
  });
  return { bytes: Buffer.concat(copies), head };
}
