// The Merkle tree of RFC 6962. Proofs are planned as ranges of leaves, so that one pass in constant memory builds them.

import { hash } from "node:crypto";
import { isCount } from "./json.js";

/** Leaves from `start` up to, but not including, `end`. */
export type Range = readonly [start: number, end: number];

const HASH_BYTES = 32;
const LEAF = Buffer.of(0);
const NODE = Buffer.of(1);

export function leafHash(entry: Uint8Array): Buffer {
  return hash("sha256", Buffer.concat([LEAF, entry]), "buffer");
}

function nodeHash(left: Uint8Array, right: Uint8Array): Buffer {
  return hash("sha256", Buffer.concat([NODE, left, right]), "buffer");
}

export class TreeBuilder {
  size = 0;
  /** The root of one full subtree for each set bit of the size, largest first. */
  readonly #peaks: Buffer[] = [];

  add(leaf: Buffer): void {
    let peak = leaf;
    // A shift would cut the count to 32 bits.
    for (let count = this.size++; count % 2 === 1; count = Math.floor(count / 2))
      peak = nodeHash(this.#peaks.pop() as Buffer, peak);
    this.#peaks.push(peak);
  }

  get root(): Buffer {
    if (this.size === 0) return hash("sha256", "", "buffer");
    return this.#peaks.reduceRight((right, left) => nodeHash(left, right));
  }
}

/** The subtrees whose roots prove that a leaf is in a tree, from the leaf up. */
export function planInclusion(index: number, [start, end]: Range): Range[] {
  if (end - start === 1) return [];
  const [left, right] = halves([start, end]);
  return index < left[1] ? [...planInclusion(index, left), right] : [...planInclusion(index, right), left];
}

/** The subtrees whose roots prove that a tree begins with the tree of `size` leaves. */
export function planConsistency(size: number, [start, end]: Range): Range[] {
  if (size === end) return start === 0 ? [] : [[start, end]];
  const [left, right] = halves([start, end]);
  return size <= left[1] ? [...planConsistency(size, left), right] : [...planConsistency(size, right), left];
}

export interface MerkleTree {
  readonly size: number;
  readonly root: Buffer;
}

export function checkInclusion(
  index: number,
  leaf: Buffer,
  tree: MerkleTree,
  proof: readonly Buffer[],
): boolean {
  if (!isCount(index) || !isCount(tree.size) || index >= tree.size) return false;
  const plan = planInclusion(index, [0, tree.size]);
  if (plan.length !== proof.length || ![leaf, ...proof].every(isHash)) return false;
  const root = proof.reduce(
    (own, sibling, step) =>
      (plan[step] as Range)[0] > index ? nodeHash(own, sibling) : nodeHash(sibling, own),
    leaf,
  );
  return root.equals(tree.root);
}

export function checkConsistency(older: MerkleTree, newer: MerkleTree, proof: readonly Buffer[]): boolean {
  if (!isCount(older.size) || !isCount(newer.size) || older.size === 0 || older.size > newer.size)
    return false;
  const plan = planConsistency(older.size, [0, newer.size]);
  if (plan.length !== proof.length || !proof.every(isHash)) return false;
  if (plan.length === 0) return older.root.equals(newer.root);
  // An old tree that is a whole subtree of the new one is not in the proof, since the verifier has its root.
  const isLeftOut = (plan[0] as Range)[1] !== older.size;
  let oldRoot = isLeftOut ? older.root : (proof[0] as Buffer);
  let newRoot = oldRoot;
  for (let step = isLeftOut ? 0 : 1; step < plan.length; step++) {
    const sibling = proof[step] as Buffer;
    const isOld = (plan[step] as Range)[0] < older.size;
    if (isOld) oldRoot = nodeHash(sibling, oldRoot);
    newRoot = isOld ? nodeHash(sibling, newRoot) : nodeHash(newRoot, sibling);
  }
  return isHash(oldRoot) && oldRoot.equals(older.root) && newRoot.equals(newer.root);
}

/** The left half's size is the largest power of two that is less than the whole. */
function halves([start, end]: Range): [Range, Range] {
  let width = 1;
  while (width * 2 < end - start) width *= 2;
  return [
    [start, start + width],
    [start + width, end],
  ];
}

function isHash(bytes: Buffer): boolean {
  return bytes.length === HASH_BYTES;
}
