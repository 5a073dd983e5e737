import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SYSTEM_HOST } from "../../src/engine/host.js";
import { Disk, localDisk } from "../../src/engine/stores/file/disk.js";
import { fileStore } from "../../src/engine/stores/file/store.js";
import { collect, counting, open } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";

/** 1.5 MB in commits of one to seven events, and a ledger on it that takes that for a long chain. */
async function longChain() {
  const dir = scratchFolder();
  const plain = await open({ dir });
  const event = (n) => ({
    type: "deposited",
    data: { account: "é", amount: n, memo: `memo ${n};`.padEnd(4000) },
  });
  await Promise.all(
    [0, 1].map(async (caller) => {
      for (let n = caller; n < 90; n += 2)
        await plain.append(Array.from({ length: 1 + (n % 7) }, () => event(n)));
    }),
  );
  const disk = new Disk({ ...localDisk.machine, host: { ...SYSTEM_HOST, threadBytes: 200_000 } });
  const { store, counts } = counting(fileStore(() => ({ current: dir, home: dir }), disk));
  const path = join(dir, "work", fs.readdirSync(join(dir, "work"))[0]);
  return { plain, threaded: await open({ store }), counts, path };
}

test("a thread gives the events of a plain read, erased ones too, and does most of the reading", async () => {
  const { plain, threaded, counts, path } = await longChain();
  fs.appendFileSync(path, "\n[torn");
  await plain.erase({ text: "memo 60;", reason: "Asked to", yes: true });
  expect(await collect(threaded.read())).toEqual(await collect(plain.read()));
  expect(counts.bytes).toBeLessThan(fs.statSync(path).size / 4);
});

test("damage that the thread meets is reported as a plain read reports it", async () => {
  const { plain, threaded, path } = await longChain();
  fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace("memo 70;", "memo 07;"));
  const outcome = async (ledger) => {
    const ids = [];
    const reading = async () => {
      for await (const { id } of ledger.read()) ids.push(id);
    };
    return { error: await reading().catch(({ message }) => message), ids };
  };
  const expected = await outcome(plain);
  expect(expected.error).toMatch(/damaged/);
  expect(await outcome(threaded)).toEqual(expected);
});

test("an erasure during the read is no damage", async () => {
  const { plain, threaded } = await longChain();
  const count = (await collect(plain.read())).length;
  let seen = 0;
  for await (const _ of threaded.read())
    if (++seen === 50) await plain.erase({ text: "memo 85;", reason: "Asked to", yes: true });
  expect(seen).toBe(count);
});

test("verify on two threads says what it says on one, and reads about half on this one", async () => {
  const { plain, threaded, counts, path } = await longChain();
  fs.appendFileSync(path, "\n[torn");
  await plain.append([{ type: "deposited", data: { account: "a", amount: 1 } }]);
  await plain.erase({ text: "memo 80;", reason: "Asked to", yes: true });
  fs.rmSync(join(path, "../../cache"), { recursive: true, force: true });
  const expected = await plain.verify();
  expect([expected.ok, expected.chains.some(({ voidBytes }) => voidBytes > 0)]).toEqual([true, true]);
  expect(await threaded.verify()).toEqual(expected);
  expect(counts.bytes).toBeLessThan(0.8 * fs.statSync(path).size);
});

test.each([2, 46, 48, 50, 52, 70, 89])("verify on two threads finds a change to event %i", async (n) => {
  const { plain, threaded, path } = await longChain();
  fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace(`memo ${n};`, `mema ${n};`));
  const expected = await plain.verify();
  expect(expected.ok).toBe(false);
  expect(await threaded.verify()).toEqual(expected);
});

test("verify on two threads finds a cut tail", async () => {
  const { plain, threaded, path } = await longChain();
  fs.truncateSync(path, fs.statSync(path).size - 50_000);
  const expected = await plain.verify();
  expect(expected.ok).toBe(false);
  expect(await threaded.verify()).toEqual(expected);
});
