import { expect, test } from "vitest";
import { memoryStore } from "../../src/sdk/testing.js";
import { amounts, deposit, histories, open } from "../support/ledgers.js";

/** The same store, with some of its open chain's methods replaced. */
const intercepted = (store, replace) => ({
  ...store,
  openChain: async (log) => {
    const chain = await store.openChain(log);
    return { ...chain, ...replace(chain) };
  },
});

test("a writer that loses the race decides again", async () => {
  const store = memoryStore();
  const rival = await open({ store });
  await rival.append([deposit("a", 0)]);
  const interference = [() => rival.append([deposit("a", 1)])];
  const append = (chain) => async (bytes) => {
    await interference.pop()?.();
    return chain.append(bytes);
  };
  const ledger = await open({ store: intercepted(store, (chain) => ({ append: append(chain) })) });
  await ledger.transact(histories(), (state) => [deposit("a", state.get("a").length)]);
  expect(await amounts(ledger.read())).toEqual([0, 1, 2]);
  expect((await ledger.verify()).chains[0].voids).toMatchObject([{ reason: "lost-race" }]);
});

test("a commit is synced, then witnessed, then acknowledged, and a duplicate is synced too", async () => {
  const steps = [];
  const logged = (chain, name) => (value) => {
    steps.push(name);
    return chain[name](value);
  };
  const spy = (chain) =>
    Object.fromEntries(["append", "sync", "witness"].map((name) => [name, logged(chain, name)]));
  const ledger = await open({ store: intercepted(memoryStore(), spy) });
  await ledger.append([deposit("a", 0)]);
  steps.length = 0;
  await ledger.append([deposit("a", 1, { key: "k" })]);
  await ledger.append([deposit("a", 1, { key: "k" })]);
  expect(steps).toEqual(["append", "sync", "witness", "sync"]);
});

test("a failed sync is never acknowledged", async () => {
  const store = memoryStore();
  await (await open({ store })).append([deposit("a", 0)]);
  const ledger = await open({
    store: intercepted(store, () => ({ sync: () => Promise.reject(new Error("EIO")) })),
  });
  await expect(ledger.append([deposit("a", 1)])).rejects.toThrow("EIO");
});
