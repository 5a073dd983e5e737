import { describe, expect, test } from "vitest";
import { storeAt } from "../../src/engine/open.js";
import { memoryStore, storeContract } from "../../src/sdk/testing.js";
import { scratchFolder } from "../support/scratch.js";

describe.each([
  ["memory", memoryStore],
  ["file", () => storeAt(scratchFolder())],
])("the %s store", (_, newStore) => {
  test.each(storeContract(newStore))("$name", ({ run }) => run());
});

test("a store that ignores an overwrite fails the contract", async () => {
  const cases = storeContract(() => ({ ...memoryStore(), overwrite: async () => {} }));
  const outcomes = await Promise.allSettled(cases.map(({ run }) => run()));
  expect(outcomes.filter(({ status }) => status === "rejected")).toHaveLength(2);
});
