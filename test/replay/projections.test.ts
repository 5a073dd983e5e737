import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fold } from "../../projections/index.js";
import { defineProjection } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { bulky, collect, Deposited, deposit, histories, note, open } from "../support/ledgers.js";
import { chainFile, filesUnder, scratchFolder } from "../support/scratch.js";

const total = (options) =>
  defineProjection({
    name: "total",
    version: 1,
    events: [Deposited],
    initial: 0,
    evolve: (sum, { data }) => sum + data.amount,
    ...options,
  });

test("single and keyed projections, now and in the past", async () => {
  const ledger = await open({ store: memoryStore() });
  expect(await ledger.project(total())).toBe(0);
  const { events } = await ledger.append([deposit("b", 1), note("skipped"), deposit("a", 2)]);
  await ledger.append([deposit("a", 3), { type: "closed", data: { account: "b" } }]);
  expect(await ledger.project(total())).toBe(6);
  expect([...(await ledger.project(histories()))]).toEqual([["a", [2, 3]]]);
  expect(await ledger.project(histories(), { key: "b" })).toBeUndefined();
  expect([...(await ledger.project(histories(), { at: events[0].id }))]).toEqual([
    ["a", [2]],
    ["b", [1]],
  ]);
  expect(await ledger.project(total(), { at: new Date(0) })).toBe(0);
  expect(fold(total(), await collect(ledger.read()))).toBe(6);
  await expect(ledger.project(total(), { at: "yesterday" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("neither a caller nor a fold that mutates can corrupt later answers", async () => {
  const ledger = await open({ store: memoryStore() });
  const mutating = histories({
    evolve: (amounts, { data }) => {
      amounts.push(data.amount);
      return amounts;
    },
  });
  await ledger.append([deposit("a", 1), deposit("b", 2)]);
  (await ledger.project(mutating, { key: "a" })).push("junk");
  expect(Object.fromEntries(await ledger.project(mutating))).toEqual({ a: [1], b: [2] });
});

test("a fold that fails names its event, and leaves no half-applied commit behind", async () => {
  const ledger = await open({ store: memoryStore() });
  let isBroken = true;
  const fragile = total({
    evolve: (sum, { data }) => (isBroken && data.amount === 2 ? undefined : sum + data.amount),
  });
  const { events } = await ledger.append([deposit("a", 1), deposit("a", 2)]);
  await expect(ledger.project(fragile)).rejects.toThrow(`failed on event ${events[1].id}`);
  isBroken = false;
  expect(await ledger.project(fragile)).toBe(3);
});

test.each([1, 3])("state that cannot be copied is refused, after %i large events", async (count) => {
  const ledger = await open({ store: memoryStore() });
  await ledger.append(Array(count).fill(bulky("a", 1)));
  await expect(ledger.project(total({ evolve: () => () => 0 }))).rejects.toMatchObject({
    code: "PROJECTION_FAILED",
  });
});

describe("snapshots", () => {
  async function snapshotted() {
    const dir = scratchFolder();
    const folded = [];
    const evolve = (amounts, { data }) => {
      folded.push(data.amount);
      return [...amounts, data.amount];
    };
    const ledger = await open({ dir });
    const { events } = await ledger.append([1, 2, 3].map((amount) => bulky("a", amount)));
    await ledger.project(histories({ evolve }));
    await ledger.append([deposit("a", 4)]);
    const replayed = async (changes = {}, options = {}) => {
      folded.length = 0;
      const state = await (await open({ dir })).project(histories({ evolve, ...changes }), {
        key: "a",
        ...options,
      });
      return { state, folded };
    };
    return { dir, replayed, events };
  }

  test("a cold read folds only the tail", async () => {
    const { replayed, events } = await snapshotted();
    expect(await replayed()).toEqual({ state: [1, 2, 3, 4], folded: [4] });
    expect(await replayed({}, { at: events[0].id })).toEqual({ state: [1, 2, 3], folded: [] });
    expect(await replayed({}, { at: new Date(0) })).toEqual({ state: undefined, folded: [] });
  });

  test("a new version, new code or no version replays it all", async () => {
    const { replayed } = await snapshotted();
    expect((await replayed({ version: undefined })).folded).toEqual([1, 2, 3, 4]);
    expect((await replayed({ evolve: (amounts) => [...amounts, 0] })).state).toEqual([0, 0, 0, 0]);
    expect((await replayed({ version: 2 })).folded).toEqual([1, 2, 3, 4]);
  });

  test("no changed byte of the cache changes an answer", async () => {
    const { dir, replayed } = await snapshotted();
    const files = filesUnder(join(dir, "cache")).map((path) => [path, readFileSync(path)]);
    expect(files).toHaveLength(2);
    for (const [target, bytes] of files) {
      for (let index = 0; index < bytes.length; index += 2) {
        for (const [path, original] of files) writeFileSync(path, original);
        writeFileSync(
          target,
          bytes.map((byte, at) => (at === index ? byte ^ 0x41 : byte)),
        );
        expect((await replayed()).state).toEqual([1, 2, 3, 4]);
      }
    }
  });

  test("the cache can be deleted under an open ledger", async () => {
    const dir = scratchFolder();
    const many = Array.from({ length: 400 }, (_, index) =>
      deposit(`account ${index}`, index, { key: `key ${index}` }),
    );
    const writer = await open({ dir });
    for (const _ of [1, 2]) await writer.append(many);
    await writer.project(histories());
    const [ledger, accounts] = [await open({ dir }), histories()];
    await ledger.project(accounts, { key: "account 0" });
    await ledger.append(many.slice(0, 1));
    rmSync(join(dir, "cache"), { recursive: true });
    expect((await ledger.project(accounts)).size).toBe(400);
    expect((await ledger.append(many)).duplicates).toBe(400);
  });

  test.each([0, 1, 2])(
    "a snapshot of a commit that a power cut undid is dropped, %i commits later",
    async (later) => {
      const dir = scratchFolder();
      const early = await open({ dir });
      await early.append([deposit("a", 1)]);
      const witnessFile = filesUnder(dir).find((path) => path.endsWith(".witness"));
      const witness = readFileSync(witnessFile);
      await early.append([2, 3, 4].map((amount) => bulky("a", amount)));
      await early.project(histories());
      await early.close();
      // The last commit's seal reached the disk. One of its pages, and its witness, did not.
      writeFileSync(chainFile(dir), readFileSync(chainFile(dir)).fill(0, 8192, 12_288));
      writeFileSync(witnessFile, witness);

      const late = await open({ dir });
      for (let index = 0; index < later; index++) await late.append([deposit("a", 9)]);
      expect(await late.project(histories(), { key: "a" })).toEqual([1, ...Array(later).fill(9)]);
    },
  );

  test("Maps, Sets and Dates survive", async () => {
    const options = { store: memoryStore() };
    const rich = () =>
      total({
        initial: new Map(),
        evolve: (map, { data }) => map.set(data.amount, new Set([new Date(data.amount)])),
      });
    const ledger = await open(options);
    await ledger.append([1, 2, 3].map((amount) => bulky("a", amount)));
    const replayed = await ledger.project(rich());
    expect(replayed.get(2)).toEqual(new Set([new Date(2)]));
    expect(await (await open(options)).project(rich())).toEqual(replayed);
  });

  test("what a cold lookup reads does not grow with history", async () => {
    const bytesRead = async (entities) => {
      const store = memoryStore();
      const writer = await open({ store });
      for (let start = 0; start < entities; start += 500) {
        await writer.append(
          Array.from({ length: 500 }, (_, index) => deposit(`account ${start + index}`, 1)),
        );
        await writer.project(histories(), { key: "" });
      }
      let bytes = 0;
      const counted = (result) => {
        bytes += result?.length ?? 0;
        return result;
      };
      const read = (...args) => store.read(...args).then(counted);
      const cache = { ...store.cache, read: (...args) => counted(store.cache.read(...args)) };
      expect(
        await (await open({ store: { ...store, read, cache } })).project(histories(), { key: "account 7" }),
      ).toEqual([1]);
      return bytes;
    };
    expect(await bytesRead(20_000)).toBeLessThan(4 * (await bytesRead(500)));
  });
});
