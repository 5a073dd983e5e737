// Schedules that the simulator meets too rarely to be relied on.
import fs from "node:fs";
import { expect, test } from "vitest";
import { Disk, localDisk } from "../../src/engine/stores/file/disk.js";
import { fileStore } from "../../src/engine/stores/file/store.js";
import { amounts, deposit, histories, open } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";

/** The folder as one process sees it, with some system calls replaced. Its lock keeps nobody out. */
function storeAt(folder, calls = {}) {
  const loadLocker = async () => ({ lockSync: () => () => {} });
  const disk = new Disk({ ...localDisk.machine, loadLocker, fs: { ...fs, ...calls } });
  return fileStore(() => ({ current: folder, home: folder }), disk);
}

const beforeAppend = (store, action) => ({
  ...store,
  openChain: async (chain) => {
    const opened = await store.openChain(chain);
    const append = opened.append.bind(opened);
    return Object.assign(opened, {
      append: async (bytes) => Promise.resolve(action()).then(() => append(bytes)),
    });
  },
});

test("a key is stored once, although its first writer stalls across a failed sync", async () => {
  const folder = scratchFolder();
  const fdatasync = (_, done) => done(new Error("EIO"));
  const keyed = [deposit("a", 1, { key: "k" })];
  await (await open({ store: storeAt(folder) })).append([deposit("a", 0)]);
  const meanwhile = [
    async () => {
      const failing = storeAt(folder, { fdatasync });
      await expect(failing.sync(await failing.ownChain("work", ""))).rejects.toThrow("EIO");
      await (await open({ store: storeAt(folder) })).append(keyed);
    },
  ];
  const stalled = await open({ store: beforeAppend(storeAt(folder), () => meanwhile.pop()?.()) });
  expect(await stalled.append(keyed)).toMatchObject({ duplicates: 1 });
  expect(await amounts(stalled.read({ types: ["deposited"] }))).toEqual([0, 1]);
  expect(await stalled.verify()).toMatchObject({ ok: true, warnings: [] });
});

// Its bytes would be void after the commit that it saw, but would count if a power cut took that commit.
test("a writer whose decision has seen past its head writes nothing", async () => {
  const folder = scratchFolder();
  const rival = await open({ store: storeAt(folder) });
  await rival.append([deposit("a", 0)]);
  const store = storeAt(folder);
  const afterFirstListing = [() => rival.append([deposit("a", 1)])];
  const chains = async (logs) => {
    const listed = await store.chains(logs);
    await afterFirstListing.pop()?.();
    return listed;
  };
  const ledger = await open({ store: { ...store, chains } });
  await ledger.transact(histories(), (state) => [deposit("a", state.get("a").length)]);
  expect(await amounts(ledger.read())).toEqual([0, 1, 2]);
  expect((await ledger.verify()).chains).toMatchObject([{ voidBytes: 0 }]);
});

test("an erasure is not called finished until its overwriting is on disk", async () => {
  const folder = scratchFolder();
  const author = await open({ store: storeAt(folder) });
  const { events } = await author.append([deposit("9 Mill Lane", 0)]);
  // The eraser dies between its write and its sync.
  const dying = storeAt(folder, { fdatasync: (_, done) => done(null) });
  await (await open({ store: dying })).erase({ id: events[0].id, reason: "r" });

  const store = storeAt(folder);
  const steps = [];
  const sync = (chain) => store.sync(chain).then(() => steps.push(`sync ${chain}`));
  const write = (name, content) => {
    if (name.endsWith("finished")) steps.push("finished");
    return store.cache.write(name, content);
  };
  await (await open({ store: { ...store, sync, cache: { ...store.cache, write } } })).append([
    deposit("a", 1),
  ]);
  expect(steps).toEqual([`sync ${await store.ownChain("work", "")}`, "finished"]);
});
