import { setTimeout } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { memoryStore } from "../../src/sdk/testing.js";
import { collect, deposit, open, STORES } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";
import { passSeconds, refusal } from "../team/support.js";
import { ENDLESS_BURST, never } from "./support.js";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Like PostgreSQL, it lets a writer assume that the head is its own. */
function counting() {
  const plain = memoryStore();
  const openChain = async (chain) => ({ ...(await plain.openChain(chain)), isLocked: true });
  const store = { ...plain, host: ENDLESS_BURST, openChain };
  return { store, listings: vi.spyOn(store, "chains") };
}

const PLACES = { "a folder": STORES.file, "one long burst": () => ({ store: counting().store }) };

describe.each(Object.entries(PLACES))("a ledger that is busy with steps, in %s", (_, place) => {
  async function pair() {
    const options = place();
    const [busy, other] = [await open(options), await open(options)];
    await busy.step("warm", () => 1);
    return { busy, other };
  }

  test.each([false, true])("sees each step of another (idempotent: %s)", async (idempotent) => {
    const { busy, other } = await pair();
    for (let round = 0; round < 10; round++) {
      await other.step(`theirs ${round}`, () => round);
      expect(await busy.step(`theirs ${round}`, never, { idempotent })).toBe(round);
      await busy.step(`mine ${round}`, () => round, { idempotent });
      expect(await busy.step(`mine ${round}`, never, { idempotent })).toBe(round);
    }
  });

  test("runs no step that another begins at the same time", async () => {
    const ran = [];
    const race = async (ledger) => {
      for (let key = 0; key < 100; key++)
        await ledger
          .step(`${key}`, () => ran.push(key))
          .catch(({ code }) => expect(code).toBe("STEP_UNKNOWN"));
    };
    await Promise.all(Object.values(await pair()).map(race));
    expect(ran.sort((one, other) => one - other)).toEqual(times(100, (key) => key));
  });

  test.each(["busy", "other"])(
    "gives the result that the %s ledger resolved it with meanwhile",
    async (name) => {
      const ledgers = await pair();
      const resolving = () => ledgers[name].step.resolve({ key: "k", result: "first", session: "default" });
      expect(await ledgers.busy.step("k", resolving)).toBe("first");
    },
  );
});

test("a run that its own ledger has replaced or ended writes nothing", async () => {
  const ledger = await open({ store: counting().store });
  const ended = await ledger.session.run("a", (run) => run.step("k", () => 1).then(() => run));
  await expect(ended.step("late", never, { idempotent: true })).rejects.toMatchObject(
    refusal("LEASE_EXPIRED"),
  );
  const replaced = ledger.session.run("b", (run) =>
    run.step("k", async () => {
      passSeconds(31);
      await ledger.session.run("b", () => {});
    }),
  );
  await expect(replaced).rejects.toMatchObject(refusal("LEASE_EXPIRED"));
  expect(await ledger.step.show({ key: "k", session: "b" })).toMatchObject({ status: "unknown" });
});

test("runs share their commits, and a series of steps reads nothing", async () => {
  const { store, listings } = counting();
  const ledger = await open({ store });
  const commits = async () => (await store.chains(["activity"]))[0].witness.number;
  await Promise.all(times(50, (index) => ledger.session.run(`${index}`, (run) => run.step("k", () => 1))));
  expect(await commits()).toBe(4);
  const held = await Promise.allSettled(times(3, () => ledger.session.run("same", () => setTimeout(50))));
  expect(held.map(({ reason }) => reason?.code)).toEqual([undefined, "CLAIM_HELD", "CLAIM_HELD"]);

  await ledger.session.run("long", async (run) => {
    await run.step("first", () => 1);
    listings.mockClear();
    for (let key = 0; key < 50; key++) await run.step(`${key}`, () => 1);
    expect(listings).not.toHaveBeenCalled();
  });
});

test("an event wakes only the approval, wait or turn that it is for", async () => {
  const { store, listings } = counting();
  const ledger = await open({ store, cwd: scratchFolder() });
  const ended = [];
  const waits = {
    approval: (run) => run.step("k", () => 1, { approval: "Sure?" }),
    deposit: (run) => run.waitFor("k", { types: ["deposited"], where: { account: run.id } }),
    turn: (run) => run.turn.next({ wait: 600 }),
  };
  for (const [kind, wait] of Object.entries(waits))
    for (const id of times(30, (index) => `${kind} ${index}`))
      ledger.session.run(id, wait, { lease: 600 }).then(
        () => ended.push(id),
        () => {},
      );
  await vi.waitUntil(
    async () => (await collect(ledger.read({ types: ["decision.asked"] }))).length === 30,
    20_000,
  );
  for (let seen = -1; seen < listings.mock.calls.length; await setTimeout(200))
    seen = listings.mock.calls.length;

  listings.mockClear();
  await ledger.append([deposit("nobody's", 1), deposit("deposit 7", 2)]);
  await ledger.step.approve({ session: "approval 8", key: "k", user: "user-1" });
  await ledger.queue.add({ session: "turn 9", text: "Go" });
  await expect.poll(() => ended.toSorted()).toEqual(["approval 8", "deposit 7", "turn 9"]);
  expect(listings.mock.calls.length).toBeLessThan(60);
});
