import { describe, expect, test } from "vitest";
import {
  checkConsistency,
  checkInclusion,
  leafHash,
  planConsistency,
  planInclusion,
  TreeBuilder,
} from "../../src/engine/log/merkle.js";
import {
  newSigningKey,
  parseNote,
  parsePublicKey,
  parseSigningKey,
  signerOf,
  signNote,
} from "../../src/engine/log/signed-note.js";
import { lacksPublicData, publicJson } from "../support/public-data.js";

const bytes = (text) => Buffer.from(text ?? "", "base64");
const hashes = (proof) => (proof ?? []).map(bytes);

function treeOf(leaves, [start, end] = [0, leaves.length]) {
  const builder = new TreeBuilder();
  for (const leaf of leaves.slice(start, end)) builder.add(leaf);
  return { size: builder.size, root: builder.root };
}
const rootsOf = (leaves, ranges) => ranges.map((range) => treeOf(leaves, range).root);

describe.skipIf(lacksPublicData)("public vectors", () => {
  const leaves = () =>
    publicJson("vectors/merkle-tree.json").leafInputs.map((hex) => leafHash(Buffer.from(hex, "hex")));

  test("roots", () => {
    const { rootHashBySize } = publicJson("vectors/merkle-tree.json");
    expect(rootHashBySize.map((_, size) => treeOf(leaves(), [0, size]).root.toString("hex"))).toEqual(
      rootHashBySize,
    );
  });

  test("inclusion", () => {
    for (const { name, leafIdx, treeSize: size, root, leafHash, proof, wantErr } of publicJson(
      "vectors/merkle-inclusion.json",
    )) {
      expect(checkInclusion(leafIdx, bytes(leafHash), { size, root: bytes(root) }, hashes(proof)), name).toBe(
        !wantErr,
      );
      if (name.endsWith("happy-path"))
        expect(rootsOf(leaves(), planInclusion(leafIdx, [0, size]))).toEqual(hashes(proof));
    }
  });

  test("consistency", () => {
    for (const { name, size1, size2, root1, root2, proof, wantErr } of publicJson(
      "vectors/merkle-consistency.json",
    )) {
      const [older, newer] = [
        { size: size1, root: bytes(root1) },
        { size: size2, root: bytes(root2) },
      ];
      expect(checkConsistency(older, newer, hashes(proof)), name).toBe(!wantErr);
      if (name.endsWith("happy-path"))
        expect(rootsOf(leaves(), planConsistency(size1, [0, size2]))).toEqual(hashes(proof));
    }
  });

  test("signed notes", () => {
    for (const { vkey, text, note, publishedExampleSignerKey: secret } of publicJson(
      "vectors/signed-note.json",
    )) {
      expect([parseNote(note).text, signerOf(parseNote(note), [parsePublicKey(vkey)]).text]).toEqual([
        text,
        vkey,
      ]);
      if (secret !== undefined) expect(signNote(text, parseSigningKey(secret))).toBe(note);
    }
  });
});

test("every proof up to 33 leaves holds, and none does with a hash changed, dropped or added", () => {
  const leaves = Array.from({ length: 33 }, (_, index) => leafHash(Buffer.of(index)));
  const spoiled = (proof) => [
    [...proof, leaves[0]],
    ...proof.flatMap((_, step) => [proof.with(step, leafHash(proof[step])), proof.toSpliced(step, 1)]),
  ];
  for (let size = 1; size <= leaves.length; size++) {
    const tree = treeOf(leaves, [0, size]);
    for (let index = 0; index < size; index++) {
      const older = treeOf(leaves, [0, index + 1]);
      for (const [plan, holds] of [
        [planInclusion(index, [0, size]), (proof) => checkInclusion(index, leaves[index], tree, proof)],
        [planConsistency(older.size, [0, size]), (proof) => checkConsistency(older, tree, proof)],
      ]) {
        expect(holds(rootsOf(leaves, plan))).toBe(true);
        expect(spoiled(rootsOf(leaves, plan)).some(holds)).toBe(false);
      }
    }
  }
});

test("a note tells an unknown key from a bad signature, and is refused if it is malformed", () => {
  const [key, stranger] = [newSigningKey("a"), newSigningKey("a")];
  const note = signNote("one\n\ntwo\n", key);
  const line = note.slice(note.indexOf("—"));
  expect(signerOf(parseNote(note), [stranger.publicKey, key.publicKey])).toBe(key.publicKey);
  expect(signerOf(parseNote(note), [stranger.publicKey])).toBe("unknown");
  expect(signerOf(parseNote(note.replace("two", "too")), [key.publicKey])).toBe("forged");
  expect(parseNote(note + line.repeat(15))).not.toBeNull();
  for (const bad of [
    note.slice(0, -1),
    note.replace("one", "o\te"),
    note.replace("=", ""),
    note + line.repeat(100),
    "text\n\n",
  ])
    expect(parseNote(bad)).toBeNull();
  expect(parsePublicKey(key.publicKey.text.replace(/\+[0-9a-f]{8}\+/, "+00000000+"))).toBeNull();
});
