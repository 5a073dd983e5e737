import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryStore } from "../src/sdk/testing.js";
import { amounts, deposit, open, storeHolding, workChainOf } from "../test/support/ledgers.js";

const commits = fc.array(
  fc.array(fc.string({ unit: "binary", maxLength: 4 }), { minLength: 1, maxLength: 3 }),
  { minLength: 1, maxLength: 3 },
);

/** A chain whose events are numbered from 0, with the size and the count of events after each commit. */
async function written(accountsByCommit) {
  const store = memoryStore();
  const ledger = await open({ store });
  const marks = [{ size: 0, count: 0 }];
  for (const accounts of accountsByCommit) {
    const { count } = marks.at(-1);
    await ledger.append(accounts.map((account, index) => deposit(account, count + index)));
    marks.push({ size: (await workChainOf(store)).bytes.length, count: count + accounts.length });
  }
  return { ...(await workChainOf(store)), marks };
}

test("a commit is all or nothing at every cut point, and the next writer carries on", async () => {
  const property = fc.asyncProperty(commits, async (accountsByCommit) => {
    const { chain, bytes, marks } = await written(accountsByCommit);
    for (let cut = 0; cut <= bytes.length; cut++) {
      const held = { chain, bytes: bytes.subarray(0, cut) };
      const append = async (added) => {
        held.bytes = Buffer.concat([held.bytes, added]);
        return held.bytes.length;
      };
      const openChain = async () => ({
        chain,
        isLocked: false,
        append,
        sync: async () => {},
        witness: async () => {},
        close() {},
      });
      const ledger = await open({
        store: { ...storeHolding([held]), ownChain: async () => chain, openChain },
      });
      const upTo = (size) => [...Array(marks.findLast((mark) => mark.size <= size).count).keys()];
      expect(await amounts(ledger.read())).toEqual(upTo(cut));
      await ledger.append([deposit("next", -1)]);
      // The next write's opening line feed completes a commit that lacked only its last byte.
      expect(await amounts(ledger.read())).toEqual([...upTo(cut + 1), -1]);
    }
  });
  await fc.assert(property, { numRuns: 4 });
});

test("any set of chains reads in one order, however the store lists them", async () => {
  const property = fc.asyncProperty(fc.array(fc.nat(2), { minLength: 1, maxLength: 25 }), async (turns) => {
    const stores = [memoryStore(), memoryStore(), memoryStore()];
    const appended = [];
    for (const turn of turns)
      appended.push(
        (await (await open({ store: stores[turn] })).append([deposit("a", appended.length)])).events[0],
      );
    const chains = await Promise.all([...new Set(turns)].map((turn) => workChainOf(stores[turn])));
    const expected = appended
      .sort((one, other) => (one.id < other.id ? -1 : 1))
      .map(({ data }) => data.amount);
    for (const listed of [chains, chains.toReversed()]) {
      expect(await amounts((await open({ store: storeHolding(listed) })).read())).toEqual(expected);
    }
  });
  await fc.assert(property, { numRuns: 40 });
});
