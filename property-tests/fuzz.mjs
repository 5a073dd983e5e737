// `fuzz.mjs TARGET RUNS SEED` feeds a parser mangled input. It must answer or refuse, and never fail otherwise.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { readPlan } from "../projections/index.js";
import { checkpointSigner, parseCheckpoint } from "../src/engine/log/checkpoint.js";
import { sha256Hex } from "../src/engine/log/digest.js";
import { parsePublicKey } from "../src/engine/log/signed-note.js";
import { checkProof, parseProof } from "../src/features/audit/proof.js";
import { CairnError, openLedger } from "../src/sdk/index.js";
import { memoryStore } from "../src/sdk/testing.js";

const [name, runs, seed] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "cairn-fuzz-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

const store = memoryStore();
const ledger = await openLedger({ store });
const notes = [];
for (const text of ["one", "two", "three", "four"]) notes.push(await ledger.note({ text }));
await ledger.erase({ id: notes[3].id, reason: "fuzz" });
const signed = await ledger.audit.checkpoint();
const { file } = await ledger.audit.export({ out: join(folder, "bundle") });
const [info] = await store.chains(["work"]);
const bundle = readFileSync(file);
const indexAt = Number(bundle.subarray(-81, -66));

async function textsIn(options) {
  const { events } = await (await openLedger(options)).log({ types: ["note.added"] });
  return events.map(({ data }) => data.text);
}

async function readBundle(bytes) {
  writeFileSync(file, bytes);
  const { ok, signer } = await ledger.verify({ bundle: file });
  if (ok && signer !== null)
    assert.deepEqual(await textsIn({ dir: file }), ["one", "two", "three", "[erased]"]);
}

const TARGETS = {
  scanner: [
    await store.read(info.chain, 0, info.size),
    async (bytes) => {
      const chains = async () => [{ chain: info.chain, size: bytes.length, witness: null }];
      const read = async (_, offset, length) => bytes.subarray(offset, offset + length);
      const texts = await textsIn({ store: { ...memoryStore(), chains, read } });
      assert.deepEqual(texts, ["one", "two", "three"].slice(0, texts.length));
    },
  ],
  "Markdown plan": [
    "# Goal\n\n## Phase 1: A\n- [x] a `b`\n  - **Files:** c\n\n> d\n\n## Phase 2: B\nDepends on: 1\n| e | f |\n|-|-|\n1. [g](h)\n",
    (bytes) => readPlan(bytes.toString()),
  ],
  "JSON plan": [
    '{"goal":"g","phases":[{"id":"a","title":"A","checks":["t"]},{"title":"B","dependsOn":["a"]},"C"]}',
    (bytes) => readPlan(bytes.toString()),
  ],
  checkpoint: [
    signed.checkpoint,
    (bytes) => {
      const checkpoint = parseCheckpoint(bytes.toString(), "input");
      if (typeof checkpointSigner(checkpoint, [parsePublicKey(signed.publicKey)]) !== "string")
        assert.deepEqual(checkpoint.heads, parseCheckpoint(signed.checkpoint, "original").heads);
    },
  ],
  proof: [
    JSON.stringify(await ledger.audit.prove({ event: notes[1].id })),
    (bytes) =>
      assert.equal(checkProof(parseProof(bytes.toString(), "input")).event?.data.text ?? "two", "two"),
  ],
  bundle: [bundle, readBundle],
  // The checksum is made to fit, so that the mangling reaches what lies behind it.
  "bundle index": [
    bundle.subarray(indexAt, -81),
    (index) =>
      readBundle(
        Buffer.concat([
          bundle.subarray(0, indexAt),
          index,
          Buffer.from(`${bundle.subarray(-81, -65)}${sha256Hex(index)}\n`),
        ]),
      ),
  ],
};

const [sample, parse] = TARGETS[name];
const token = fc.constantFrom(
  "\n",
  "\r\n",
  "\t",
  "[",
  "]",
  "{",
  '"',
  "\\",
  "- ",
  "> ",
  "*",
  "`",
  " ",
  "9",
  "-1",
  "1e99",
  "null",
  "\0",
  "\ufeff",
  "—",
);
const edit = fc.record({
  at: fc.nat(sample.length),
  removed: fc.oneof(fc.nat(2), fc.nat(300)),
  // Null puts the removed bytes back, as often as `times` says.
  added: fc.oneof(fc.constant(null), token, fc.uint8Array({ maxLength: 8 })),
  times: fc.oneof({ arbitrary: fc.nat(2), weight: 12 }, { arbitrary: fc.nat(20_000), weight: 1 }),
});

function mangle(bytes, { at, removed, added, times }) {
  const piece = Buffer.from(added ?? bytes.subarray(at, at + removed));
  return Buffer.concat([bytes.subarray(0, at), ...Array(times).fill(piece), bytes.subarray(at + removed)]);
}

let refused = 0;
const property = fc.asyncProperty(fc.array(edit, { maxLength: 3 }), async (edits) => {
  try {
    await parse(edits.reduce(mangle, Buffer.from(sample)));
  } catch (error) {
    if (!(error instanceof CairnError) || error.code === "INTERNAL") throw error;
    refused++;
  }
});
await fc.assert(property, { numRuns: Number(runs), seed: Number(seed) });
console.log(refused);
