import * as Schema from "effect/Schema";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { CairnSession } from "../../src/adapters/openai-agents/index.js";
import { schemaText } from "../../src/engine/replay/schema-text.js";
import { defineEvent, defineProjection } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { never } from "../runtime/support.js";
import { amounts, bulky, collect, deposit, open, STORES } from "../support/ledgers.js";
import { everythingUnder, PACKAGE_ROOT, scratchFolder, startNode } from "../support/scratch.js";
import { refusal } from "../team/support.js";

test("erasing a session removes all that it stored, and nothing of another", async () => {
  const dir = scratchFolder();
  const [ledger, person] = [await open({ dir }), await open({ dir, actor: "person" })];
  for (const session of ["mine", "mine too"]) {
    const words = `<${session}>`;
    const approved = ledger.step("k", () => words.repeat(20_000), { session, approval: `Send ${words}?` });
    const [{ id }] = await vi.waitUntil(async () => {
      const waiting = (await person.decision.list()).questions.filter(({ status }) => status === "open");
      return waiting.length > 0 && waiting;
    }, 20_000);
    await person.decision.resolve({ id, answer: "approve", reason: `I know ${words}` });
    await approved;
    await ledger.step("same", () => "shared".repeat(20_000), { session });
    await ledger.append([deposit(words, 1, { session })]);
    await new CairnSession(ledger, { sessionId: session }).addItems([{ role: "user", content: words }]);
  }
  expect(await ledger.erase({ session: "mine", reason: "asked" })).toMatchObject({
    isPreview: false,
    blobs: 1,
  });
  expect(everythingUnder(dir)).not.toContain("<mine>");
  expect(everythingUnder(dir)).toContain("I know <mine too>");
  expect(await ledger.step("same", never, { session: "mine too" })).toHaveLength(120_000);
  await expect(ledger.step("k", never, { session: "mine" })).rejects.toMatchObject(refusal("NOT_FOUND"));
  expect((await ledger.verify()).ok).toBe(true);
});

test("erasing by text finds it escaped, in bytes and in blobs, and leaves a near miss", async () => {
  const ledger = await open({ store: memoryStore() });
  const text = '9 "Mühl" Lane\nLeeds';
  const forms = [
    text,
    JSON.stringify({ text }),
    JSON.stringify(JSON.stringify(text).replace("ü", "\\u00fc")),
    ...["", "a", "ab"].map((before) => Buffer.from(before + text)),
    Buffer.from(JSON.stringify([text, "x".repeat(100_000)])),
  ];
  for (const [index, form] of forms.entries()) await ledger.step(`k${index}`, () => form);
  await ledger.step("near", () => Buffer.from(text.replace(/s$/, "t")));
  expect((await ledger.erase({ text, reason: "asked", yes: true })).events).toHaveLength(forms.length);
  expect(await ledger.step("near", never)).toBeInstanceOf(Buffer);
});

test("an erasure that would restore a revoked grant is refused, and one that is skipped says so", async () => {
  const schema = z.object({ doc: z.string(), by: z.string() });
  const events = ["granted", "revoked"].map((type) => defineEvent({ type, schema }));
  const evolve = (_, { type }) => type === "granted";
  const access = defineProjection({
    name: "access",
    events,
    initial: false,
    key: ({ data }) => data.doc,
    evolve,
  });
  const ledger = await open({ store: memoryStore(), events });
  await ledger.append(events.map(({ type }) => ({ type, data: { doc: "d", by: `${type} by me` } })));
  expect(await ledger.project(access, { key: "d" })).toBe(false);
  const request = { text: "revoked by me", reason: "asked", yes: true };
  await expect(ledger.erase(request)).rejects.toMatchObject(refusal("CONFLICT", /"access"/));
  expect(await ledger.project(access, { key: "d" })).toBe(false);
  expect((await ledger.erase({ ...request, force: true })).skipped).toMatchObject([{ type: "revoked" }]);
});

test("a changed upcaster or schema does not read the old snapshot", async () => {
  const store = memoryStore();
  const schema = z.object({ n: z.number() });
  const first = await open({ store, events: [defineEvent({ type: "paid", schema })] });
  await first.append(Array(1000).fill({ type: "paid", data: { n: 1 } }));
  const total = async (options) => {
    const events = [defineEvent({ type: "paid", schema, version: 2, ...options })];
    const sum = defineProjection({
      name: "sum",
      version: 1,
      events,
      initial: 0,
      evolve: (all, { data }) => all + data.n,
    });
    return (await open({ store, events })).project(sum);
  };
  const upcasters = [({ n }) => ({ n: n * 100 })];
  expect(await total({ upcasters: [({ n }) => ({ n: n * 10 })] })).toBe(10_000);
  expect(store.cache.folders()).toHaveLength(1);
  expect(await total({ upcasters })).toBe(100_000);
  expect(await total({ upcasters, schema: z.object({ n: z.number().transform((n) => -n) }) })).toBe(-100_000);
});

test.each([
  (min) => z.object({ n: z.array(z.number().min(min)).default([]) }),
  (min) => v.object({ n: v.array(v.pipe(v.number(), v.minValue(min))) }),
  (min) =>
    Schema.toStandardSchemaV1(
      Schema.Struct({ n: Schema.Array(Schema.Number.check(Schema.isGreaterThan(min))) }),
    ),
])("a schema's text depends on the schema, and not on its use", (make) => {
  const used = make(1);
  used["~standard"].validate({ n: [2] });
  expect(schemaText(used)).toBe(schemaText(make(1)));
  expect(schemaText(used)).not.toBe(schemaText(make(0)));
});

test("a field that the schema drops is not stored, and one that it renames is", async () => {
  const dir = scratchFolder();
  const schema = z
    .object({ old: z.string(), items: z.array(z.object({ id: z.number() })) })
    .transform(({ old, items }) => ({ name: old, items }));
  const ledger = await open({ dir, events: [defineEvent({ type: "said", schema })] });
  const event = {
    type: "said",
    key: "k",
    data: { old: "kept", card: "card-1", items: [{ id: 1, card: "card-2" }] },
  };
  await ledger.append([event]);
  expect((await ledger.append([event])).duplicates).toBe(1);
  expect((await collect(ledger.read())).map(({ data }) => data)).toEqual([
    { name: "kept", items: [{ id: 1 }] },
  ]);
  expect(everythingUnder(dir)).not.toContain("card-");
});

test("another session's key is refused, and not taken for a repeat", async () => {
  const ledger = await open({ store: memoryStore() });
  const of = (session, key = "k") => deposit("a", 1, { key, session });
  await ledger.append([of("A")]);
  expect((await ledger.append([of("A")])).duplicates).toBe(1);
  for (const events of [[of("B")], [of("A", "new"), of("B", "new")]])
    await expect(ledger.append(events)).rejects.toMatchObject(refusal("KEY_REUSED", /another session/));
});

describe.each(Object.entries(STORES))("pages in a %s store", (_, newStore) => {
  test("every page agrees with a whole read, also in a new process", async () => {
    const place = newStore();
    const writer = await open(place);
    for (let amount = 0; amount < 300; amount++) {
      const session = amount % 3 === 0 ? "a" : "b";
      await writer.append([{ ...bulky("x", amount), session }, deposit("x", -amount, { session: "c" })]);
      if (amount % 50 === 0) await writer.append([{ type: "pinged", data: { amount }, session }]);
    }
    for (const ledger of [writer, await open(place)]) {
      for (const [session, log] of [["a"], ["a", "all"], ["c"], ["none"], []]) {
        const all = (await collect(ledger.read({ log }))).filter(
          (event) => !session || event.session === session,
        );
        const ids = all.map(({ id }) => id);
        const page = async (options) =>
          (await collect(ledger.read({ session, log, ...options }))).map(({ id }) => id);
        expect(await page({})).toEqual(ids);
        expect(await page({ limit: 3, after: ids[70] })).toEqual(ids.slice(71, 74));
        expect(await page({ reverse: true })).toEqual(ids.toReversed());
        expect(await page({ reverse: true, limit: 3, before: ids[70] })).toEqual(ids.slice(67, 70).reverse());
      }
    }
    expect((await writer.verify()).ok).toBe(true);
  });
});

test("a session's page reads little of the log, and is not stopped by another session's newer event", async () => {
  const store = memoryStore();
  const newer = defineEvent({
    type: "deposited",
    version: 2,
    upcasters: [(old) => old],
    schema: z.object({}),
  });
  const ledger = await open({ store });
  await ledger.append([deposit("a", 1, { session: "s" })]);
  for (let amount = 0; amount < 100; amount++) await ledger.append([bulky("x", amount)]);
  const events = [{ type: "deposited", data: {}, session: "t" }];
  await ledger.append([deposit("a", 2, { session: "s" })]);
  await (await open({ store, events: [newer] })).append(events);
  await ledger.append([deposit("a", 3, { session: "s" })]);
  expect(await amounts(ledger.read({ session: "s" }))).toEqual([1, 2, 3]);

  const read = vi.spyOn(store, "read");
  expect(await amounts((await open({ store })).read({ session: "s", limit: 2, reverse: true }))).toEqual([
    3, 2,
  ]);
  expect(read.mock.calls.reduce((sum, [, , length]) => sum + length, 0)).toBeLessThan(40_000);
});

test("a subscription ends on a timeout's signal that nothing else holds", async () => {
  const source = `import { openLedger } from "cairnlog/core";
    const ledger = await openLedger({ dir: ${JSON.stringify(scratchFolder())} });
    const live = ledger.subscribe({ signal: AbortSignal.timeout(500) });
    setTimeout(gc, 100);
    setTimeout(() => process.exit(1), 20_000).unref();
    for await (const _ of live);`;
  const { done } = startNode(["--expose-gc", "--input-type=module", "--eval", source], { cwd: PACKAGE_ROOT });
  expect(await done).toMatchObject({ status: 0, stderr: "" });
});
