import { expect, test } from "vitest";
import { openLedger } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { collect, histories, note, open } from "../support/ledgers.js";

test.each([
  ["a folder in place of the options", () => openLedger("some/folder"), "any of: dir"],
  ["a misspelt option", () => openLedger({ event: [] }), "event: Unknown field"],
  ["an event that was not defined", () => openLedger({ events: [{}] }), "defineEvent"],
  ["a misspelt filter", (ledger) => collect(ledger.read({ type: "x" })), "type: Unknown field"],
  ["one type in place of a list", (ledger) => collect(ledger.subscribe({ types: "x" })), "types: "],
  [
    "a misspelt condition",
    (ledger) => ledger.append([note("x")], { expected: {} }),
    "expected: Unknown field",
  ],
  ["no projection", (ledger) => ledger.project(), "defineProjection"],
  ["a misspelt point", (ledger) => ledger.project(histories(), { until: "2020-01-01" }), "any of: key, at"],
  ["a misspelt field", (ledger) => ledger.note({ txt: "x" }), "Its fields are: text"],
])("%s is refused by name", async (_, call, words) => {
  const ledger = await open({ store: memoryStore() });
  const error = await (async () => call(ledger))().catch((refusal) => refusal);
  expect(error.code).toBe("INVALID_INPUT");
  expect(`${error.message} ${error.hint}`).toContain(words);
  expect(await ledger.head()).toBeNull();
});
