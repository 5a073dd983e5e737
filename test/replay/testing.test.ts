import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineEvent, defineProjection } from "../../src/sdk/index.js";
import { arbitraryEvent, checkLaws, given } from "../../src/sdk/testing.js";
import { Closed, Deposited, deposit, histories, open, STORES } from "../support/ledgers.js";

describe("given, when, then", () => {
  const closing = (accounts) => {
    if (accounts.get("a") === undefined) throw new Error("There is no such account.");
    return [{ type: "closed", data: { account: "a" } }];
  };
  const opened = given(histories(), [deposit("a", 1)]);

  test("passes on what happens", async () => {
    await opened.thenState(new Map([["a", [1]]]));
    await opened.when(closing).thenEvents([{ type: "closed", data: { account: "a" } }]);
    await opened.when(closing).thenState(new Map());
    await given(histories(), [])
      .when(closing)
      .thenThrows(/no such account/);
  });

  test("fails on what does not", async () => {
    await expect(opened.thenState(new Map())).rejects.toThrow();
    await expect(opened.when(closing).thenEvents([])).rejects.toThrow();
    await expect(opened.when(closing).thenThrows(/./)).rejects.toThrow(/Missing expected rejection/);
    await expect(
      given(histories(), [deposit("a", "1")])
        .when(closing)
        .thenThrows(/./),
    ).rejects.toThrow(/amount/);
  });
});

describe("arbitraries", () => {
  test("give events that a ledger accepts", async () => {
    const tree = z.object({
      name: z.string(),
      get children() {
        return z.array(tree);
      },
    });
    const schema = z.object({
      ...{
        mail: z.email(),
        at: z.iso.datetime(),
        code: z.string().regex(/^[A-Z]{3}$/),
        count: z.int().positive(),
      },
      ...{
        kind: z.enum(["x", "y"]).nullable(),
        pair: z.tuple([z.string(), z.boolean()]),
        tree: tree.optional(),
      },
      tags: z.record(z.string(), z.number()),
    });
    const Rich = defineEvent({ type: "rich", schema });
    const events = fc.sample(arbitraryEvent(Rich), 50);
    expect((await (await open({ ...STORES.memory(), events: [Rich] })).append(events)).events).toHaveLength(
      50,
    );
    expect(new Set(events.map(({ data }) => data.kind)).size).toBe(3);
  });

  test("ask for data where a schema cannot supply it", () => {
    const Plain = defineEvent({ type: "plain", schema: v.object({ name: v.string() }) });
    const Picky = defineEvent({
      type: "picky",
      schema: z.object({ name: z.string().refine((name) => name === "exactly") }),
    });
    for (const definition of [Plain, Picky])
      expect(() => arbitraryEvent(definition)).toThrow(/cannot be made up/);
    expect(fc.sample(arbitraryEvent(Plain, fc.constant({ name: "n" })), 1)).toEqual([
      { type: "plain", data: { name: "n" } },
    ]);
  });
});

describe("the laws", () => {
  class Total {
    constructor(readonly sum) {}
  }
  const folding = (initial, evolve) =>
    defineProjection({ name: "p", events: [Deposited, Closed], initial, evolve });

  test("hold for a sound projection", () => {
    expect(() => checkLaws(histories())).not.toThrow();
  });

  test.each([
    ["does not take every run", 0, (_, { data }) => data.amount.valueOf()],
    ["changes what it is given", [], (all, { id }) => all.push(id) && all],
    ["changes what it is given", 0, (_, { data }) => Number(delete data.account)],
    ["is not deterministic", 0, () => new Date().getFullYear()],
    ["is not deterministic", 0, () => Math.random()],
    ["does not survive a snapshot", null, (total) => new Total((total?.sum ?? 0) + 1)],
    ["does not survive a snapshot", null, () => ({ format: String })],
  ])("catch one that %s", (law, initial, evolve) => {
    expect(() => checkLaws(folding(initial, evolve))).toThrow(law);
  });
});
