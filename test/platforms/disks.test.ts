// File systems that lack an operation or take long over one, as exFAT, shared folders and macOS's full sync do.
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Disk, localDisk } from "../../src/engine/stores/file/disk.js";
import { fileStore } from "../../src/engine/stores/file/store.js";
import { storeContract } from "../../src/sdk/testing.js";
import { deposit, open } from "../support/ledgers.js";
import { posixTest } from "../support/posix.js";
import { PACKAGE_ROOT, Project, scratchFolder, startNode } from "../support/scratch.js";

const failing = (code) => () => {
  throw Object.assign(new Error(code), { code });
};
const noFolderSync = (code) => ({
  fsync: (_, done) => done(Object.assign(new Error(code), { code })),
});

function storeOn(calls, dir = join(scratchFolder(), "ledger"), machine = {}) {
  const disk = new Disk({ ...localDisk.machine, fs: { ...fs, ...calls }, ...machine });
  return fileStore(() => ({ current: dir, home: dir }), disk);
}

/** Writers in processes of their own, whose `fs` is changed by `patch`. */
async function race(dir, count, patch) {
  const { root } = new Project().write({ "patch.cjs": `const fs = require("fs"); ${patch}` });
  const writer = ["--require", join(root, "patch.cjs"), join(PACKAGE_ROOT, "test/support/writer.mjs"), dir];
  const ends = await Promise.all(
    ["a", "b", "c"].map((name) => startNode([...writer, name, String(count)]).done),
  );
  expect(ends.map(({ status }) => status)).toEqual([0, 0, 0]);
  const { ok, chains } = await (await open({ dir })).verify();
  expect({ ok, chains }).toMatchObject({ ok: true, chains: [{ events: 3 * count }] });
  return ends.map(({ stderr }) => stderr).join("");
}

test.each([
  ["no hard links", { linkSync: failing("EPERM") }],
  ["no hard links, as macOS says it", { linkSync: failing("ENOTSUP") }],
  ["no sync of folders", noFolderSync("EINVAL")],
  ["an rmSync that does nothing", { rmSync: () => {} }],
])("with %s, the store keeps its contract", async (_, calls) => {
  for (const { run } of storeContract(() => storeOn(calls))) await run();
});

posixTest("a folder whose sync fails for another reason stops the write", async () => {
  const ledger = await open({ store: storeOn(noFolderSync("EIO")) });
  await expect(ledger.append([deposit("a", 1)])).rejects.toMatchObject({ code: "LEDGER_UNREACHABLE" });
});

test("without hard links, writers that find the clone's file still empty wait for it", async () => {
  const dir = scratchFolder();
  fs.mkdirSync(join(dir, "heads"));
  fs.writeFileSync(join(dir, "heads/clone"), "");
  let reads = 0;
  const readFileSync = (path, ...rest) => {
    if (++reads === 3) fs.writeFileSync(join(dir, "heads/clone"), "filled");
    return fs.readFileSync(path, ...rest);
  };
  const early = await storeOn({ readFileSync }, dir).ownChain("work", "");
  expect([early, reads >= 3]).toEqual([await storeOn({}, dir).ownChain("work", ""), true]);
});

test("without hard links, first writers that race share one chain", async () => {
  const patch =
    'fs.linkSync = () => { console.error("refused"); throw Object.assign(new Error(), { code: "EPERM" }); };';
  expect(await race(scratchFolder(), 3, patch)).toContain("refused");
});

test("a host name that changes with the network keeps the chain", async () => {
  const dir = scratchFolder();
  const chainOn = (name) => storeOn({}, dir, { hostname: () => name }).ownChain("work", "");
  expect(await chainOn("laptop.local")).toBe(await chainOn("dhcp-17.example"));
});

const slowSync = (ms, times) => `let left = ${times};
  const { fdatasync, mkdirSync, rmdirSync } = fs;
  fs.fdatasync = (file, done) => {
    if (left-- <= 0) return fdatasync(file, done);
    console.error("slow");
    setTimeout(fdatasync, ${ms}, file, done);
  };
  const held = new Set();
  fs.mkdirSync = (path, ...rest) => [mkdirSync(path, ...rest), held.add(path)][0];
  fs.rmdirSync = (path) => (held.delete(path) || console.error("stale"), rmdirSync(path));`;

test("with syncs of 30 ms, for longer than a lock lasts, no lock goes stale", async () => {
  const seen = await race(scratchFolder(), 35, slowSync(30, 1000));
  expect(new Set(seen.trim().split("\n"))).toEqual(new Set(["slow"]));
});

test("a sync that outlasts the lock loses nothing", async () => {
  expect(await race(scratchFolder(), 3, slowSync(2500, 1))).toContain("slow");
});

test("a slow disk's syncs never hold the event loop, and a quick one's save the round trip", async () => {
  const blocking = async (delayMs) => {
    let [count, now] = [0, 0];
    const calls = {
      fdatasync: (_, done) => {
        now += delayMs;
        done(null);
      },
      fdatasyncSync: () => count++,
      fsyncSync: () => count++,
    };
    const host = { ...localDisk.machine.host, steadyNow: () => now };
    const ledger = await open({ store: storeOn(calls, undefined, { host }) });
    for (let n = 0; n < 10; n++) await ledger.append([deposit("a", n)]);
    await ledger.erase({ text: "a", reason: "Asked to", yes: true });
    return count;
  };
  expect(await blocking(20)).toBe(0);
  expect(await blocking(0.1)).toBeGreaterThan(5);
});
