import { erasedWords } from "./line.js";
import type { Commit } from "./scanner.js";
import { formatSeal } from "./seal.js";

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
