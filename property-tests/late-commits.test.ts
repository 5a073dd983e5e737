import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { memoryStore } from "../src/sdk/testing.js";
import { bulky, histories, open } from "../test/support/ledgers.js";

/** Two clones write in turn. The reader has the first one's chain, and the other's as far as `receive` has brought it. */
async function clones() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const [here, there] = [memoryStore(), memoryStore()];
  const writers = { here: await open({ store: here }), there: await open({ store: there }) };
  let received = [];
  let amount = 0;
  const store = {
    ...here,
    chains: async (logs) => [...(await here.chains(logs)), ...(logs.includes("work") ? received : [])],
    read: (chain, ...range) => (chain === received[0]?.chain ? there : here).read(chain, ...range),
  };
  const write = async (clone, count) => {
    for (let index = 0; index < count; index++) {
      vi.setSystemTime(Date.now() + 5);
      await writers[clone].append([bulky(`account ${++amount % 50}`, amount)]);
    }
  };
  const receive = async () => {
    received = await there.chains(["work"]);
  };
  return { store, write, receive };
}

test("commits that arrive late give the state of a full replay", async () => {
  const step = fc.record({
    clone: fc.constantFrom("here", "here", "there"),
    count: fc.integer({ min: 1, max: 25 }),
    receives: fc.boolean(),
    reader: fc.constantFrom("live", "cold", "none"),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 10 }), async (steps) => {
    const { store, write, receive } = await clones();
    const [live, projection] = [await open({ store }), histories()];
    for (const { clone, count, receives, reader } of steps) {
      await write(clone, count);
      if (receives) await receive();
      if (reader === "none") continue;
      const state = await (reader === "live" ? live : await open({ store })).project(projection);
      expect(state).toEqual(await live.project(histories({ version: undefined })));
    }
  });
  await fc.assert(property, { numRuns: 25 });
});

test.each([
  ["built in one go", 600],
  ["kept up as it grew", 5],
])("a snapshot %s is replayed only from near a late commit", async (_, eventsPerRead) => {
  const { store, write, receive } = await clones();
  let folded = 0;
  const counting = histories({ evolve: (amounts, { data }) => [...amounts, data.amount + 0 * folded++] });
  const read = async () => (await open({ store })).project(counting);
  for (let written = 0; written < 600; written += eventsPerRead) {
    await write("here", eventsPerRead);
    if (written + eventsPerRead === 600) await write("there", 1).then(() => write("here", 10));
    await read();
  }
  await receive();
  folded = 0;
  expect(await read()).toEqual(await (await open({ store })).project(histories({ version: undefined })));
  expect(folded).toBeGreaterThan(10);
  expect(folded).toBeLessThan(70);
});
