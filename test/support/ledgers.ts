import { onTestFinished } from "vitest";
import { z } from "zod";
import { defineEvent, defineProjection, openLedger } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { scratchFolder } from "./scratch.js";

export const Deposited = defineEvent({
  type: "deposited",
  schema: z.object({ account: z.string(), amount: z.number(), memo: z.string().optional() }),
  facts: ["amount"],
});
export const Closed = defineEvent({ type: "closed", schema: z.object({ account: z.string() }) });
const Pinged = defineEvent({ type: "pinged", log: "activity", schema: z.looseObject({}) });

export const deposit = (account, amount, rest = {}) => ({
  type: "deposited",
  data: { account, amount },
  ...rest,
});
export const note = (text) => ({ type: "note.added", data: { text } });

/** Long enough that a few of them make the engine write a snapshot. */
export const bulky = (account, amount) => ({
  type: "deposited",
  data: { account, amount, memo: "m".repeat(20_000) },
});

/** Each account's deposits in order, so that a wrong order or a doubled event shows. */
export const histories = (options = {}) =>
  defineProjection({
    name: "histories",
    version: 1,
    events: [Deposited, Closed],
    initial: [],
    key: (event) => event.data.account,
    evolve: (amounts, event) => (event.type === "closed" ? null : [...amounts, event.data.amount]),
    ...options,
  });

export async function open(options = {}) {
  const ledger = await openLedger({ events: [Deposited, Closed, Pinged], actor: "tester", ...options });
  onTestFinished(() => ledger.close());
  return ledger;
}

/** Each gives the options that open one new ledger, as often as they are used. */
export const STORES = {
  file: () => ({ dir: scratchFolder() }),
  memory: () => ({ store: memoryStore() }),
};

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

export const amounts = async (events) => (await collect(events)).map((event) => event.data.amount);

/** A memory store that holds the given chains. */
export function storeHolding(chains) {
  return {
    ...memoryStore(),
    chains: async (logs) =>
      chains
        .filter(({ chain }) => logs.includes(chain.split("/")[0]))
        .map(({ chain, bytes, witness = null }) => ({ chain, size: bytes.length, witness })),
    read: async (name, offset, length) =>
      chains.find(({ chain }) => chain === name).bytes.subarray(offset, offset + length),
  };
}

export async function workChainOf(store) {
  const [{ chain, size, witness }] = await store.chains(["work"]);
  return { chain, witness, bytes: Buffer.from(await store.read(chain, 0, size)) };
}

/** Counts what is read of a store's chains. */
export function counting(inner) {
  const counts = { reads: 0, bytes: 0 };
  const read = async (...place) => {
    const bytes = await inner.read(...place);
    counts.reads++;
    counts.bytes += bytes.length;
    return bytes;
  };
  return { counts, store: { ...inner, read } };
}
