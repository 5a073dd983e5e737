import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { team } from "../team/support.js";
import { never } from "./support.js";

const inOrder =
  (keys, action = never, input = {}) =>
  async (run) => {
    const results = [];
    for (const key of keys)
      results.push(await run.step(key, () => action(key), { input: input[key] ?? key }));
    return results.join("");
  };

async function recorded(program) {
  const [ledger] = await team(["runtime"]);
  await program(ledger);
  return ledger;
}

test("the same code gets the same results, and nothing is run or written", async () => {
  const ledger = await recorded(inOrder("abc", (key) => key.toUpperCase()));
  const head = await ledger.head({ log: "activity" });
  expect(await ledger.replay("default", inOrder("abc"))).toEqual({
    divergence: null,
    matched: 3,
    result: "ABC",
  });
  expect(await ledger.head({ log: "activity" })).toBe(head);
  await expect(ledger.replay("default", never)).rejects.toThrow("must not run");
  await expect(ledger.replay("other", never)).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test.each([
  ["adds a step", inOrder("axbc"), { kind: "added", key: "x", expected: { key: "b" }, matched: 1 }],
  ["changes an input", inOrder("abc", never, { c: 1 }), { kind: "changed", key: "c", matched: 2 }],
  ["swaps two", inOrder("acb"), { kind: "skipped", key: "b", matched: 1 }],
  ["stops early", inOrder("ab"), { kind: "skipped", key: "c", matched: 2 }],
  [
    "hides the error",
    (run) => inOrder("x")(run).catch(() => inOrder("abc")(run)),
    { kind: "added", key: "x", matched: 0 },
  ],
])("code that %s is told where", async (_, program, divergence) => {
  const ledger = await recorded(inOrder("abc", String));
  expect(await ledger.replay("default", program)).toMatchObject({ divergence });
});

test("parallel branches, nested steps and failures replay without a false alarm", async () => {
  const program = (wait) => (run) =>
    Promise.all([
      inOrder("abc", () => wait(1))(run),
      inOrder("xy", () => wait(30))(run),
      run.step("outer", () => run.step("inner", () => 1), { idempotent: true }),
      run.step("bad", () => Promise.reject(new Error("down"))).catch(({ message }) => message),
    ]);
  const ledger = await recorded(program(setTimeout));
  expect(await ledger.replay("default", program(never))).toEqual({
    divergence: null,
    matched: 7,
    result: ["", "", 1, "down"],
  });
});

test("a recording that ends inside a step says so", async () => {
  const ledger = await recorded((run) => new Promise((begun) => run.step("a", () => new Promise(begun))));
  expect((await ledger.replay("default", (run) => run.step("a", never))).divergence).toMatchObject({
    kind: "unfinished",
  });
  await ledger.close({ timeout: 0 });
});
