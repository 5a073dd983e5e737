import * as Schema from "effect/Schema";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineEvent, defineProjection } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { collect, deposit, note, open, workChainOf } from "../support/ledgers.js";

const dataOf = async (ledger) => (await collect(ledger.read())).map(({ data }) => data);

describe.each([
  ["Zod", z.object({ n: z.string().regex(/^\d+$/).transform(Number) })],
  [
    "asynchronous Zod",
    z.object({
      n: z
        .string()
        .refine(async (text) => /^\d+$/.test(text))
        .transform(Number),
    }),
  ],
  ["Valibot", v.object({ n: v.pipe(v.string(), v.digits(), v.transform(Number)) })],
  ["Effect", Schema.Struct({ n: Schema.FiniteFromString })],
  ["Effect's adapter", Schema.toStandardSchemaV1(Schema.Struct({ n: Schema.FiniteFromString }))],
])("a schema from %s", (_, schema) => {
  test("validates input, which is stored as given and read as output", async () => {
    const Counted = defineEvent({ type: "counted", schema });
    const store = memoryStore();
    const ledger = await open({ store, events: [Counted] });
    await expect(ledger.append([{ type: "counted", data: { n: "x" } }])).rejects.toThrow(
      /Event 1 \(counted\): n: /,
    );
    await ledger.append(Array(600).fill({ type: "counted", data: { n: "7" } }));
    const sum = defineProjection({
      name: "sum",
      events: [Counted],
      initial: 0,
      evolve: (total, { data }) => total + data.n,
    });
    expect(await ledger.project(sum)).toBe(4200);
    expect((await dataOf(ledger))[0]).toEqual({ n: 7 });
    expect((await dataOf(await open({ store })))[0]).toEqual({ n: "7" });
  });
});

describe("versions", () => {
  const V1 = defineEvent({ type: "named", schema: z.object({ name: z.string() }) });
  const schema = z.object({ names: z.array(z.string()), count: z.number() });
  const upcasters = [({ name }) => ({ names: [name] }), ({ names }) => ({ names, count: names.length })];
  const V3 = defineEvent({ type: "named", version: 3, schema, upcasters });

  test("old events are upcast on read and never rewritten", async () => {
    const store = memoryStore();
    const old = await open({ store, events: [V1] });
    await old.append([{ type: "named", data: { name: "a" } }]);
    const before = await workChainOf(store);
    const current = await open({ store, events: [V3] });
    expect(await dataOf(current)).toEqual([{ names: ["a"], count: 1 }]);
    expect(await workChainOf(store)).toEqual(before);

    await current.append([{ type: "named", data: { names: [], count: 0 } }]);
    await expect(dataOf(old)).rejects.toThrow(/has version 3, and this program knows 1/);
    const changed = await open({ store, events: [defineEvent({ type: "named", schema })] });
    await expect(dataOf(changed)).rejects.toMatchObject({
      code: "EVENT_UNREADABLE",
      hint: expect.stringContaining("upcaster"),
    });
  });

  test("a bad definition is refused when it is made", async () => {
    expect(() => defineEvent({ type: "named", version: 3, schema })).toThrow(/version 3 and 0 upcasters/);
    expect(() => defineEvent({ type: 'a"b', schema })).toThrow(/unusable type/);
    expect(() => defineEvent({ type: "named", schema: {} })).toThrow(/no schema/);
    await expect(open({ events: [defineEvent({ type: "check.ran", schema })] })).rejects.toThrow(
      /already defined/,
    );
  });
});

test("facts stand before the tab and words after it, and users' events are not redacted", async () => {
  const store = memoryStore();
  const ledger = await open({ store });
  await ledger.append([deposit("password=hunter22", 5)]);
  const [facts, words] = (await workChainOf(store)).bytes.toString().split("\n")[4].split("\t");
  expect(facts).toContain('"data":{"amount":5}');
  expect(words).toMatch(/^\["[\w-]{43}",\{"account":"password=hunter22"\}\]\]$/);
});

test("a note is redacted and repaired before it is hashed, and the result says so", async () => {
  const store = memoryStore();
  const result = await (await open({ store })).append([note("password=hunter22 \ud800")]);
  expect(result).toMatchObject({
    redactions: 1,
    events: [{ data: { text: "password=[redacted:secret] \ufffd" } }],
  });
  expect((await workChainOf(store)).bytes.toString()).not.toContain("hunter22");
});

test.each([
  ["an unknown type", [{ type: "deposit", data: {} }], "INVALID_EVENT"],
  ["a receipt", [{ type: "check.ran", data: {} }], "INVALID_EVENT"],
  ["a misspelt field", [{ type: "note.added", data: { text: "a", file: "b" } }], "INVALID_EVENT"],
  ["data that is no object", [{ type: "pinged", data: [1] }], "INVALID_EVENT"],
  ["a value that cannot be stored", [{ type: "pinged", data: { seen: new WeakSet() } }], "INVALID_EVENT"],
  ["an impossible time", [deposit("a", 1, { at: "2027-02-30" })], "INVALID_EVENT"],
  ["an empty key", [deposit("a", 1, { key: "" })], "INVALID_EVENT"],
  ["a null event", [null], "INVALID_EVENT"],
  ["an event that is not in a list", deposit("a", 1), "INVALID_INPUT"],
  ["an oversized event", [note("é".repeat(600_000))], "TOO_LARGE"],
  ["an oversized commit", Array(20).fill(note("x".repeat(1_000_000))), "TOO_LARGE"],
])("%s is refused, and nothing is written", async (_, events, code) => {
  const store = memoryStore();
  await expect((await open({ store })).append(events)).rejects.toMatchObject({ code });
  expect(await store.chains(["work", "activity"])).toEqual([]);
});
