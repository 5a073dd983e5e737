// On a small ledger, every change that can be made in one place.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Journal } from "../../src/engine/replay/journal.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { deposit, note, open, storeHolding, workChainOf } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";

async function smallLedger() {
  const store = memoryStore();
  const ledger = await open({ store });
  await ledger.append([note("één"), deposit("a", 1)]);
  await ledger.append([deposit("b", 2, { key: "k" })]);
  await ledger.append([note("last")]);
  const written = await workChainOf(store);
  const damageIn = async (bytes) =>
    (await new Journal(storeHolding([{ ...written, bytes: Buffer.from(bytes) }]), {}).verify()).problems[0];
  return { ledger, bytes: written.bytes, damageIn };
}

/** Where the first line of the commit that holds this byte begins. */
const commitAt = (bytes, offset) => bytes.lastIndexOf("\n\n[", offset - 1 < 0 ? 0 : offset - 1) + 2;
const lineAt = (bytes, offset) => bytes.toString("latin1", 0, offset).split("\n").length;

test("every changed byte is reported at its commit", async () => {
  const { bytes, damageIn } = await smallLedger();
  for (let offset = 0; offset < bytes.length; offset++) {
    for (const byte of new Set([bytes[offset] ^ 1, bytes[offset] ^ 32, bytes[offset] ^ 128, 10, 9, 0])) {
      if (byte === bytes[offset]) continue;
      const changed = Buffer.from(bytes).fill(byte, offset, offset + 1);
      const place = commitAt(bytes, offset);
      expect(await damageIn(changed), `byte ${offset}`).toMatchObject({
        code: "LEDGER_DAMAGED",
        offset: place,
        line: lineAt(changed, place),
      });
    }
  }
});

test("every removed line and every swap of two is reported at the first commit that it touches", async () => {
  const { bytes, damageIn } = await smallLedger();
  const lines = bytes.toString().split("\n");
  const filled = [...lines.keys()].filter((index) => lines[index] !== "");
  for (const index of filled) {
    const line = lines.lastIndexOf("", index) + 2;
    expect(await damageIn(lines.toSpliced(index, 1).join("\n"))).toMatchObject({ line });
    for (const other of filled.filter((later) => later > index))
      expect(
        await damageIn(lines.with(index, lines[other]).with(other, lines[index]).join("\n")),
      ).toMatchObject({ line });
  }
});

test("every cut tail is reported at the first commit that it loses", async () => {
  const { bytes, damageIn } = await smallLedger();
  for (let size = 0; size < bytes.length; size++)
    expect(await damageIn(bytes.subarray(0, size))).toMatchObject({
      offset: Math.min(size, commitAt(bytes, size)),
    });
});

test("every changed byte of a bundle is caught", async () => {
  const { ledger } = await smallLedger();
  const bundle = join(scratchFolder(), "ledger.cairn");
  await ledger.audit.export({ out: bundle });
  const intact = readFileSync(bundle);
  expect((await ledger.verify({ bundle })).ok).toBe(true);
  for (let offset = 0; offset < intact.length; offset++) {
    writeFileSync(bundle, Buffer.from(intact).fill(intact[offset] ^ 1, offset, offset + 1));
    const outcome = await ledger.verify({ bundle }).then(
      ({ problems }) => problems[0],
      (error) => error,
    );
    expect(outcome?.code, `byte ${offset}`).toMatch(/^LEDGER_|UNSUPPORTED_FORMAT/);
  }
});
