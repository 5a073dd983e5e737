// A checkpoint is a C2SP tlog checkpoint for each chain, one after another. A chain's seals are its tree's leaves.
import { hash } from "node:crypto";
import { CairnError } from "../../../projections/kernel/errors.js";
import { ChainReader } from "./chain.js";
import { leafHash, type MerkleTree, type Range, TreeBuilder } from "./merkle.js";
import { NO_HEAD } from "./seal.js";
import {
  fromBase64,
  type PublicKey,
  parseNote,
  type SignedNote,
  type SigningKey,
  signerOf,
  signNote,
} from "./signed-note.js";
import type { ChainInfo, ChainSource } from "./source.js";

/** `size` counts the header too. */
export interface TreeHead extends MerkleTree {
  readonly chain: string;
}

export interface Checkpoint {
  readonly text: string;
  readonly heads: readonly TreeHead[];
  readonly notes: readonly SignedNote[];
}

export const CHECKPOINT_OPENING = "cairn/";
const BODY = /^cairn\/((?:work|activity)\/[a-z0-9]{1,64})\n([1-9]\d{0,14})\n(\S{44})\n(.*\n)?$/;

export function sealLeaf(seal: string): Buffer {
  return leafHash(Buffer.from(seal, "hex"));
}

/** The tree over each range of a chain's commits, in one pass. A range past the end gives a smaller tree. */
export async function treesOf(
  source: ChainSource,
  info: ChainInfo,
  ranges: readonly Range[],
): Promise<MerkleTree[]> {
  const builders = ranges.map((range) => ({ range, tree: new TreeBuilder() }));
  const end = Math.max(0, ...ranges.map((range) => range[1]));
  for await (const commits of new ChainReader(source, info, NO_HEAD, { yieldsHeader: true })) {
    for (const { number, seal } of commits) {
      const leaf = sealLeaf(seal);
      for (const { range, tree } of builders) if (number >= range[0] && number < range[1]) tree.add(leaf);
    }
    if ((commits.at(-1)?.number ?? 0) >= end) break;
  }
  return builders.map(({ tree: { size, root } }) => ({ size, root }));
}

function bodyOf({ chain, size, root }: TreeHead): string {
  return `${CHECKPOINT_OPENING}${chain}\n${size}\n${root.toString("base64")}\n`;
}

/** An extension line that ties several notes together, so that none can be taken out. */
function tieOf(heads: readonly TreeHead[]): string {
  return heads.length === 1 ? "" : `with ${hash("sha256", heads.map(bodyOf).join(""), "base64")}\n`;
}

export function signCheckpoint(heads: readonly TreeHead[], key: SigningKey): Checkpoint {
  const tie = tieOf(heads);
  return parseCheckpoint(heads.map((head) => signNote(bodyOf(head) + tie, key)).join(""), "The checkpoint");
}

/** Accepts changed line endings and trailing spaces. They are normalised before the signatures are checked. */
export function parseCheckpoint(saved: string, name: string): Checkpoint {
  const lines = saved.trim().split(/\r\n?|\n/);
  const text = lines.map((line) => `${line.trimEnd()}\n`).join("");
  const refuse = (line: number, problem: string): never => {
    const hint = "Give the file exactly as `cairn audit checkpoint` wrote it.";
    throw new CairnError("INVALID_INPUT", `${name} is not a checkpoint: at line ${line}, ${problem}.`, hint);
  };
  const heads: TreeHead[] = [];
  const notes: SignedNote[] = [];
  let line = 1;
  for (const piece of text.split(/^(?=cairn\/)/m)) {
    if (!piece.startsWith(CHECKPOINT_OPENING))
      refuse(line, `the text does not begin with "${CHECKPOINT_OPENING}"`);
    const note =
      parseNote(`${piece.trimEnd()}\n`) ?? refuse(line, "the note has no empty line and signature");
    const [, chain = "", size, encoded = ""] = BODY.exec(note.text) ?? [];
    const root = fromBase64(encoded);
    if (root?.length !== 32) return refuse(line, "the note is not a chain, a size and a root");
    heads.push({ chain, size: Number(size), root });
    notes.push(note);
    line += piece.split("\n").length - 1;
  }
  const tie = tieOf(heads);
  const isChanged = notes.some((note, index) => note.text !== bodyOf(heads[index] as TreeHead) + tie);
  if (isChanged || new Set(heads.map(({ chain }) => chain)).size < heads.length)
    refuse(1, "its notes were not made together, or one was changed or taken out");
  return { text, heads, notes };
}

/** A key that signed the checkpoint, if every note has a good signature by a known one. */
export function checkpointSigner(
  { notes }: Checkpoint,
  known: readonly PublicKey[],
): ReturnType<typeof signerOf> {
  const signers = notes.map((note) => signerOf(note, known));
  if (signers.includes("forged")) return "forged";
  return signers.includes("unknown") ? "unknown" : (signers[0] ?? "unknown");
}

/** One sentence for each chain that differs from its signed head. */
export async function differencesFrom(
  heads: readonly TreeHead[],
  source: ChainSource,
  chains: readonly ChainInfo[],
): Promise<string[]> {
  const differences: string[] = [];
  for (const head of heads) {
    const info = chains.find(({ chain }) => chain === head.chain);
    const [tree] = info === undefined ? [] : await treesOf(source, info, [[0, head.size]]);
    const difference = differenceFrom(head, tree);
    if (difference !== null) differences.push(difference);
  }
  return differences;
}

export function differenceFrom({ chain, size, root }: TreeHead, tree: MerkleTree | undefined): string | null {
  if (tree === undefined || tree.size === 0) return `Chain ${chain} was signed, and is gone.`;
  if (tree.size < size)
    return `Chain ${chain} was signed at commit ${size - 1}, and now ends at ${tree.size - 1}.`;
  return tree.root.equals(root) ? null : `Chain ${chain} was rewritten at or before commit ${size - 1}.`;
}
