import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { SYSTEM_HOST } from "../../src/engine/host.js";
import { storeAt } from "../../src/engine/open.js";
import { parseFolderName, SnapshotFolder } from "../../src/engine/replay/manifest.js";
import { Segment } from "../../src/engine/replay/segment.js";
import { defineProjection } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { Closed, collect, counting, Deposited, deposit, histories, open } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";

const COMMITS = 400;
const memos = () =>
  defineProjection({
    name: "memos",
    version: 1,
    events: [Deposited],
    initial: "",
    key: ({ data }) => data.account,
    evolve: (_, { data }) => data.memo.slice(0, 20),
  });
const closings = () =>
  defineProjection({
    name: "closings",
    version: 1,
    events: [Closed],
    initial: 0,
    evolve: (count) => count + 1,
  });

/** About 4 MB, with snapshots of both projections. */
async function longHistory() {
  const { store, counts } = counting({
    ...memoryStore(),
    host: { ...SYSTEM_HOST, snapshotEveryBytes: 4096 },
  });
  const ledger = await open({ store });
  const ids = [];
  for (let n = 0; n < COMMITS; n++) {
    const data = { account: `a${n}`, amount: n, memo: `memo ${n} of it`.padEnd(10_000) };
    ids.push(
      (
        await ledger.append([
          { type: "deposited", data },
          { type: "closed", data: { account: "z" } },
        ])
      ).events[0].id,
    );
  }
  await ledger.project(memos());
  await ledger.project(closings());
  const measured = async (use) => {
    const fresh = await open({ store });
    counts.bytes = 0;
    return { answer: await use(fresh), share: counts.bytes / (COMMITS * 10_000) };
  };
  const cached = () =>
    store.cache.folders().flatMap((folder) => store.cache.list(folder).map((file) => `${folder}/${file}`));
  const cacheHolds = (text) => cached().some((name) => Buffer.from(store.cache.read(name)).includes(text));
  return { store, ledger, ids, measured, cacheHolds };
}

describe("with snapshots along the log", () => {
  test("any point of the past replays little, also after verify has checked them", async () => {
    const { ledger, ids, measured } = await longHistory();
    expect(await ledger.verify()).toMatchObject({ ok: true });
    for (const n of [3, 111, 222, 333]) {
      const { answer, share } = await measured((fresh) => fresh.project(memos(), { at: ids[n] }));
      expect(answer.size).toBe(n + 1);
      expect(share).toBeLessThan(0.15);
    }
  });

  test("an erasure sets back only the projections that read the event, and only that far", async () => {
    const { ledger, ids, measured, cacheHolds } = await longHistory();
    expect(cacheHolds("memo 360 of it")).toBe(true);
    await ledger.erase({ id: ids[360], reason: "Asked to" });
    expect(cacheHolds("memo 360 of it")).toBe(false);

    const untouched = await measured((fresh) => fresh.project(closings()));
    expect(untouched.answer).toBe(COMMITS);
    expect(untouched.share).toBeLessThan(0.03);
    const touched = await measured((fresh) => fresh.project(memos()));
    expect([touched.answer.size, touched.answer.has("a360")]).toEqual([COMMITS - 1, false]);
    expect(touched.share).toBeLessThan(0.25);
    expect(cacheHolds("memo 360 of it")).toBe(false);
    expect(await ledger.verify()).toMatchObject({ ok: true });
  });

  test.each([
    ["a changed row", (rows) => rows.set([...rows.keys()][0], "forged")],
    ["a missing row", (rows) => rows.delete([...rows.keys()][0])],
    ["an added row", (rows) => rows.set("a399", "forged")],
  ])("after verify, no earlier snapshot with %s is used", async (_, change) => {
    const { store, ledger, ids, measured } = await longHistory();
    const past = async () => (await measured((fresh) => fresh.project(memos(), { at: ids[250] }))).answer;
    const honest = await past();
    for (const folder of store.cache
      .folders()
      .map((name) => new SnapshotFolder(store.cache, parseFolderName(name)))) {
      const earlier = folder.read("earlier");
      const manifests = earlier.manifests.map((manifest, index) => {
        const rows = new Map(new Segment(folder, manifest.segments.at(-1)).entries());
        if (!(rows.size > 1 && index > 2)) return manifest;
        change(rows);
        return {
          ...manifest,
          segments: manifest.segments.with(-1, Segment.write(folder, `Z${index}`, rows).info),
        };
      });
      folder.write("earlier", { ...earlier, manifests });
    }
    expect(await past()).not.toEqual(honest);
    await ledger.verify();
    expect(await past()).toEqual(honest);
  });
});

describe("with hundreds of chains", () => {
  /** As a sync would leave them. */
  async function addChains(dir, amounts) {
    const names = [];
    for (const amount of amounts) {
      const store = memoryStore();
      await (await open({ store })).append([deposit("a", amount)]);
      const [{ chain, size, witness }] = await store.chains(["work"]);
      const target = storeAt(dir);
      await target.ownChain("work", "");
      const copy = await target.openChain(chain);
      await copy.append(await store.read(chain, 0, size));
      await copy.witness(witness);
      copy.close();
      names.push({ chain, store, size });
    }
    return names;
  }
  const range = (from, to) => Array.from({ length: to - from }, (_, n) => from + n);
  const sorted = async (ledger) =>
    (await ledger.project(histories(), { key: "a" })).toSorted((a, b) => a - b);

  test("a command opens few of them, and sees each that changes", async () => {
    const dir = scratchFolder();
    const chains = await addChains(dir, range(0, 200));
    const running = await open({ dir });
    expect(await sorted(running)).toEqual(range(0, 200));

    const opened = vi.spyOn(fs, "openSync");
    const fresh = await open({ dir });
    await fresh.append([deposit("a", 200)]);
    expect(await sorted(fresh)).toEqual(range(0, 201));
    expect(new Set(opened.mock.calls.map(([path]) => path)).size).toBeLessThan(80);
    opened.mockRestore();

    const { chain, store, size } = chains[0];
    await (await open({ store })).append([deposit("a", 201)]);
    const copy = await storeAt(dir).openChain(chain);
    await copy.append(await store.read(chain, size, 1e6));
    expect(await sorted(running)).toEqual(range(0, 202));
    copy.close();

    await addChains(dir, range(202, 270));
    for (const ledger of [running, await open({ dir })]) expect(await sorted(ledger)).toEqual(range(0, 270));
    const all = await collect(running.read());
    expect(await collect(running.read({ reverse: true, limit: 30 }))).toEqual(all.slice(-30).reverse());
    expect(await running.project(histories(), { key: "a", at: all[99].id })).toHaveLength(100);
    await running.erase({ id: all[5].id, reason: "Asked to" });
    expect(await sorted(await open({ dir }))).toHaveLength(269);
    expect(await running.verify()).toMatchObject({ ok: true, events: 271 });
  });

  test("a dormant chain that is cut short is damage", async () => {
    const dir = scratchFolder();
    const [{ chain, size }] = await addChains(dir, range(0, 100));
    await sorted(await open({ dir }));
    fs.truncateSync(join(dir, `${chain}.jsonl`), size - 1);
    await expect(sorted(await open({ dir }))).rejects.toMatchObject({ code: "LEDGER_DAMAGED" });
  });
});
