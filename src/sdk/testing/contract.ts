// What every store must do. The first cases call the store directly, and the rest use two ledgers that share it.

import { notStrictEqual, ok, rejects, deepStrictEqual as same } from "node:assert";
import * as Schema from "effect/Schema";
import type { NewEventOf } from "../../../projections/kernel/event.js";
import { defineProjection } from "../../../projections/kernel/projection.js";
import { defineEvent } from "../../../projections/shared/schema.js";
import { sha256Hex } from "../../engine/log/digest.js";
import type { Store } from "../../engine/stores/store.js";
import { type Ledger, openLedger } from "../ledger.js";

export interface ContractCase {
  readonly name: string;
  run(): Promise<void>;
}

const Counted = defineEvent({
  type: "counted",
  schema: Schema.Struct({ number: Schema.Int, text: Schema.optionalKey(Schema.String) }),
  facts: ["number"],
});
const numbers = defineProjection({
  name: "numbers",
  version: 1,
  events: [Counted],
  initial: [] as number[],
  evolve: (all, { data }) => [...all, data.number],
});

type Counter = Ledger<typeof Counted>;
type Case = (store: Store, one: Counter, other: Counter) => Promise<void>;

function counted(number: number, text?: string): NewEventOf<typeof Counted> {
  return { type: "counted", data: text === undefined ? { number } : { number, text } };
}

async function textIn(store: Store): Promise<string> {
  const chains = await store.chains(["work"]);
  return Buffer.concat(
    await Promise.all(chains.map(({ chain, size }) => store.read(chain, 0, size))),
  ).toString();
}

const CASES: Readonly<Record<string, Case>> = {
  "is empty until it is written": async (store, one) => {
    same(await store.chains(["work", "activity"]), []);
    same(await one.head(), null);
  },

  "appends bytes, and reads or overwrites any part of them": async (store) => {
    const chain = await store.ownChain("work", "");
    const open = await store.openChain(chain);
    same([await open.append(Buffer.from("abc")), await open.append(Buffer.from("def"))], [3, 6]);
    await open.sync().finally(() => open.close());
    await store.overwrite(chain, [{ offset: 2, bytes: Buffer.from("XY") }]);
    same(Buffer.from(await store.read(chain, 1, 100)).toString(), "bXYef");
    same((await store.read(chain, 6, 1)).length, 0);
    same(await store.chains(["activity"]), []);
  },

  "keeps a blob until it is removed": async (store) => {
    const content = Buffer.of(0, 255, 10);
    const hash = sha256Hex(content);
    await store.putBlob(hash, content);
    same([Buffer.from((await store.getBlob(hash)) ?? []), await store.listBlobs()], [content, [hash]]);
    await store.removeBlob(hash);
    same([await store.getBlob(hash), await store.listBlobs()], [null, []]);
  },

  "shows one ledger what another wrote, with its witness": async (store, one, other) => {
    const { events } = await one.append([counted(1, "é\t\n"), counted(2, "x".repeat(500_000))]);
    same([await other.project(numbers), await other.head()], [[1, 2], events[1]?.id]);
    same((await store.chains(["work"]))[0]?.witness?.lastId, events[1]?.id);
    const { problems, warnings } = await other.verify();
    same([problems, warnings], [[], []]);
  },

  "makes each decision on the state that it follows": async (_, one, other) => {
    const turns = Array.from({ length: 30 }, (_, index) => (index % 2 === 0 ? one : other));
    await Promise.all(turns.map((ledger) => ledger.transact(numbers, (all) => [counted(all.length)])));
    same(await one.project(numbers), [...turns.keys()]);
  },

  "lets one of several appends on a head win": async (_, one, other) => {
    const racing = [one, other, one, other].map((ledger) =>
      ledger.append([counted(1)], { expect: { head: null } }),
    );
    const outcomes = (await Promise.allSettled(racing)).map((outcome) =>
      outcome.status === "rejected" ? outcome.reason.code : "won",
    );
    same(outcomes.sort(), ["CONFLICT", "CONFLICT", "CONFLICT", "won"]);
  },

  "stores a key once": async (_, one, other) => {
    await Promise.all([one, one, other].map((ledger) => ledger.append([{ ...counted(1), key: "k" }])));
    same(await other.project(numbers), [1]);
  },

  "wakes a subscriber": async (_, one, other) => {
    const subscription = other.subscribe({ types: ["counted"], after: null });
    for (const number of [1, 2]) {
      const next = subscription.next();
      await one.append([counted(number)]);
      same((await next).value.data, { number });
    }
  },

  "writes another chain once one is retired": async (store, one) => {
    await one.append([counted(1)]);
    const chain = await store.ownChain("work", "");
    await store.retire(chain);
    await rejects(store.sync(chain), { code: "OUTCOME_UNKNOWN" });
    notStrictEqual(await store.ownChain("work", ""), chain);
    const later = await openLedger({ store, events: [Counted] });
    await later.append([counted(2)]).finally(() => later.close());
    same(await one.project(numbers), [1, 2]);
  },

  "loses erased words, and nothing else": async (store, one, other) => {
    const { events } = await one.append([counted(1, "private"), counted(2, "public".repeat(20_000))]);
    await other.project(numbers);
    const cached = store.cache.folders();
    await one.erase({ id: events[0]?.id, reason: "contract" });
    const text = await textIn(store);
    ok(text.includes("public") && !text.includes("private"));
    ok(!store.cache.folders().some((folder) => cached.includes(folder)));
    same([await other.project(numbers), (await other.verify()).problems], [[1, 2], []]);
  },
};

/** The cases that a store must pass. `newStore` gives an empty one each time. */
export function storeContract(newStore: () => Store | Promise<Store>): ContractCase[] {
  return Object.entries(CASES).map(([name, check]) => ({
    name,
    run: async () => {
      const store = await newStore();
      const open = (): Promise<Counter> => openLedger({ store, events: [Counted] });
      const [one, other] = [await open(), await open()];
      await check(store, one, other).finally(() => Promise.all([one.close(), other.close()]));
    },
  }));
}
