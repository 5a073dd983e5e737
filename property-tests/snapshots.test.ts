import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryStore } from "../src/sdk/testing.js";
import { bulky, deposit, histories, open } from "../test/support/ledgers.js";

const account = fc.nat(40).map(String);
const event = fc.oneof(
  fc.tuple(account, fc.nat()).map(([name, amount]) => bulky(name, amount)),
  fc.tuple(account, fc.nat()).map(([name, amount]) => deposit(name, amount)),
  account.map((name) => ({ type: "closed", data: { account: name } })),
);
const step = fc.record({
  events: fc.array(event, { minLength: 1, maxLength: 20, size: "max" }),
  reader: fc.constantFrom("first", "second", "cold", "none"),
  losesFile: fc.option(fc.nat(), { freq: 2 }),
});

test("a snapshot plus its tail equals a full replay, now and at any point, whatever the cache loses", async () => {
  let segmentsWritten = 0;
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 1, maxLength: 12, size: "max" }),
    async (steps) => {
      const base = memoryStore();
      const names = [];
      const write = (name, content) => names.push(name) > 0 && base.cache.write(name, content);
      const store = { ...base, cache: { ...base.cache, write } };
      const live = { first: await open({ store }), second: await open({ store }) };
      const projection = histories();
      const replayed = () => live.first.project(histories({ version: undefined }));
      const past = [];
      for (const { events, reader, losesFile } of steps) {
        const at = (await live.first.append(events)).events[0].id;
        past.push([at, await replayed()]);
        if (losesFile !== null) base.cache.remove(names.at(-1 - (losesFile % 4)));
        if (reader !== "none")
          expect(await (live[reader] ?? (await open({ store }))).project(projection)).toEqual(past.at(-1)[1]);
      }
      for (const [at, state] of past) expect(await live.second.project(projection, { at })).toEqual(state);
      segmentsWritten += names.length;
    },
  );
  await fc.assert(property, { numRuns: 40 });
  expect(segmentsWritten).toBeGreaterThan(100);
});
