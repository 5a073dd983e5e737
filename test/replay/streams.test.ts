import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { SYSTEM_HOST } from "../../src/engine/host.js";
import { openLedger as openCore } from "../../src/engine/index.js";
import { fileStore } from "../../src/engine/stores/file/store.js";
import { defineEvent, defineProjection, openLedger } from "../../src/sdk/index.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { collect, counting, deposit, histories, open, STORES } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";

const ordered = (options = {}) =>
  defineEvent({
    type: "ordered",
    schema: z.object({ order: z.string(), memo: z.string().default("") }),
    index: ["order"],
    ...options,
  });
const order = (name, memo = "") => ({ type: "ordered", data: { order: name, memo } });
const memos = async (events) => (await collect(events)).map(({ data }) => data.memo);

describe("an indexed field", () => {
  test("gives what a scan gives, and reads little of the log", async () => {
    const { store, counts } = counting(memoryStore());
    const ledger = await open({ store, events: [ordered()] });
    for (let n = 0; n < 600; n++) await ledger.append([order(`o${n % 200}`, `${n} ${"m".repeat(900)}`)]);
    const scanning = await open({ store, events: [ordered({ index: [] })] });
    await collect(ledger.read({ where: { order: "none" } }));

    for (const page of [{}, { limit: 2 }, { limit: 2, reverse: true }]) {
      const options = { where: { order: "o7" }, ...page };
      counts.bytes = 0;
      const found = await collect(ledger.read(options));
      expect(counts.bytes).toBeLessThan(10_000);
      expect(found).toHaveLength(page.limit ?? 3);
      expect(found).toEqual(await collect(scanning.read(options)));
    }
  });

  test("follows upcasters and erasures, and holds no erased value", async () => {
    const store = memoryStore();
    const first = defineEvent({ type: "ordered", schema: z.object({ ref: z.string() }) });
    await (await open({ store, events: [first] })).append([{ type: "ordered", data: { ref: "a" } }]);
    const ledger = await open({
      store,
      events: [ordered({ version: 2, upcasters: [({ ref }) => ({ order: ref })] })],
    });
    const { events } = await ledger.append([order("a", "second"), order("b")]);
    expect(await memos(ledger.read({ where: { order: "a" } }))).toEqual(["", "second"]);
    await ledger.erase({ id: events[0].id, reason: "Asked to" });
    expect(await memos(ledger.read({ where: { order: "a" } }))).toEqual([""]);
  });
});

test("a scattered session costs few bytes in a folder, and few reads in any other store", async () => {
  const [costs, dir] = [[], scratchFolder()];
  for (const inner of [fileStore(() => ({ current: dir, home: dir })), memoryStore()]) {
    const { store, counts } = counting(inner);
    const ledger = await open({ store, events: [ordered()] });
    for (let n = 0; n < 160; n++)
      await ledger.append([{ ...order("o", String(n).padStart(500)), session: `s${n % 8}` }]);
    await collect(ledger.read({ session: "none" }));
    Object.assign(counts, { bytes: 0, reads: 0 });
    const found = await memos(ledger.read({ session: "s3" }));
    expect(found.map(Number)).toEqual(Array.from({ length: 20 }, (_, n) => 8 * n + 3));
    costs.push({ ...counts });
  }
  expect(costs[0].bytes).toBeLessThan(20 * 1000);
  expect(costs[1].reads).toBeLessThanOrEqual(5);
});

test("indexing long sessions that take turns writes in proportion to them", async () => {
  const written = async (rounds) => {
    const inner = memoryStore();
    let bytes = 0;
    const write = (name, content) => {
      bytes += content.length;
      return inner.cache.write(name, content);
    };
    const host = { ...SYSTEM_HOST, snapshotEveryBytes: 1024 };
    const ledger = await open({
      store: { ...inner, host, cache: { ...inner.cache, write } },
      events: [ordered()],
    });
    for (let n = 0; n < 100 * rounds; n++)
      await ledger.append([{ ...order("o", String(n).padStart(400)), session: `s${n % 100}` }]);
    bytes = 0;
    const found = await memos(ledger.read({ session: "s3" }));
    expect(found.map(Number)).toEqual(Array.from({ length: rounds }, (_, n) => 100 * n + 3));
    return bytes;
  };
  const [short, long] = [await written(16), await written(64)];
  expect(long).toBeLessThan(6 * short);
});

describe("during a rolling deploy", () => {
  const counts = (definition) =>
    defineProjection({
      name: "orders",
      version: 1,
      events: [definition],
      initial: 0,
      key: ({ data }) => `order:${data.order}`,
      evolve: (count) => count + 1,
    });

  async function withNewer(schema, data) {
    const store = memoryStore();
    const older = ordered();
    const ledger = await open({ store, events: [older] });
    await ledger.append([order("a"), order("b")]);
    const newer = defineEvent({ type: "ordered", version: 2, upcasters: [(old) => old], schema });
    await (await open({ store, events: [newer] })).append([{ type: "ordered", data }]);
    return { ledger, projection: counts(older) };
  }

  test("a newer event stops only the readers of its own key", async () => {
    const { ledger, projection } = await withNewer(z.object({ order: z.string() }), { order: "b" });
    expect(await ledger.project(projection, { key: "order:a" })).toBe(1);
    expect(await memos(ledger.read({ where: { order: "a" } }))).toEqual([""]);
    const unreadable = { code: "EVENT_UNREADABLE" };
    await expect(ledger.project(projection, { key: "order:b" })).rejects.toMatchObject(unreadable);
    await expect(ledger.project(projection)).rejects.toMatchObject(unreadable);
    await expect(collect(ledger.read({ where: { order: "b" } }))).rejects.toMatchObject(unreadable);
  });

  test("one whose key has been renamed stops all, since any might be meant", async () => {
    const { ledger, projection } = await withNewer(z.object({ ref: z.string() }), { ref: "a" });
    const unreadable = { code: "EVENT_UNREADABLE" };
    await expect(ledger.project(projection, { key: "order:a" })).rejects.toMatchObject(unreadable);
    await expect(collect(ledger.read({ where: { order: "a" } }))).rejects.toMatchObject(unreadable);
  });

  test("a fold that throws for one key serves the others, and a mended one recovers it", async () => {
    const store = memoryStore();
    let isBroken = true;
    const evolve = (amounts, { data }) => {
      if (isBroken && data.amount < 0) throw new Error("negative");
      return [...amounts, data.amount];
    };
    const ledger = await open({ store });
    const projection = histories({ evolve });
    await ledger.append([
      deposit("a", -1),
      deposit("a", 2),
      ...Array.from({ length: 900 }, (_, n) => deposit(`b${n}`, n)),
    ]);
    await ledger.transact(projection, (accounts) => [deposit("b1", accounts.get("b1").length)]);
    expect(await ledger.project(projection, { key: "b1" })).toEqual([1, 1]);
    await expect(ledger.project(projection, { key: "a" })).rejects.toThrow(/failed on event .* negative/);
    isBroken = false;
    expect(await (await open({ store })).project(projection, { key: "a" })).toEqual([-1, 2]);
  });
});

describe.each(Object.keys(STORES))("values in a %s store", (kind) => {
  const Filed = defineEvent({
    type: "filed",
    schema: z.object({ due: z.date(), scan: z.instanceof(Uint8Array), more: z.unknown().optional() }),
    facts: ["due"],
    redact: true,
    erased: { scan: new Uint8Array() },
  });
  const file = (scan, more?, key?) => ({
    type: "filed",
    key,
    data: { due: new Date(5), scan, ...(more && { more }) },
  });
  const sizes = defineProjection({
    name: "sizes",
    events: [Filed],
    initial: [],
    evolve: (all, { data }) => [...all, [data.due.getTime(), data.scan.length]],
  });

  test("Dates, bytes, Maps and bigints come back, and their text is redacted", async () => {
    const options = { ...STORES[kind](), events: [Filed] };
    const more = {
      seen: new Map([["password", "made-up-9f8e7d6c"]]),
      big: 2n ** 70n,
      like: { $cairn: "Date" },
    };
    const event = file(new Uint8Array([0, 255]), more, "once");
    await (await open(options)).append([event]);
    const ledger = await open(options);
    expect((await ledger.append([event])).duplicates).toBe(1);
    const seen = new Map([["password", "[redacted:secret]"]]);
    expect((await collect(ledger.read()))[0].data).toStrictEqual({ ...event.data, more: { ...more, seen } });
    await expect(ledger.append([file(new Uint8Array(), new URL("a:b"))])).rejects.toThrow(
      /data\.more.*is a URL/,
    );
  });

  test.each([openLedger, openCore])(
    "an event over 1 MiB goes in a blob, which its erasure removes",
    async (opening) => {
      const ledger = await opening({ ...STORES[kind](), events: [Filed] });
      const scan = Buffer.alloc(3_000_000, "a private letter ");
      const { events } = await ledger.append([file(scan, undefined, "once")]);
      expect((await ledger.append([file(scan, undefined, "once")])).duplicates).toBe(1);
      expect((await collect(ledger.read()))[0].data.scan.equals(scan)).toBe(true);
      expect(await ledger.project(sizes)).toEqual([[5, scan.length]]);
      expect((await ledger.erase({ text: "private letter" })).events).toHaveLength(1);
      expect(await ledger.erase({ id: events[0].id, reason: "Asked to" })).toMatchObject({ blobs: 1 });
      expect(await ledger.project(sizes)).toEqual([[5, 0]]);
      await ledger.close();
    },
  );
});

test("data that only looks tagged comes back as it was given", async () => {
  const ledger = await open({ store: memoryStore() });
  const data = { when: { $cairn: "Date", value: 5 } };
  await ledger.append([{ type: "pinged", data }]);
  expect((await collect(ledger.read({ log: "activity" })))[0].data).toStrictEqual(data);
});

test("a refused append leaves no blob, and a lost blob is named", async () => {
  const dir = scratchFolder();
  const ledger = await open({ dir, events: [ordered()] });
  await ledger.append([order("a")]);
  const large = [order("b", "m".repeat(2_000_000))];
  await expect(ledger.append(large, { expect: { head: null } })).rejects.toMatchObject({ code: "CONFLICT" });
  expect(readdirSync(dir)).not.toContain("blobs");
  await ledger.append(large);
  rmSync(join(dir, "blobs"), { recursive: true });
  await expect(collect(ledger.read())).rejects.toThrow(/its blob \w{64} is missing/);
});

describe("many subscribers", () => {
  test("share one read of each append, and each gets its own events", async () => {
    const { store, counts } = counting(memoryStore());
    const ledger = await open({ store });
    const streams = Array.from({ length: 200 }, (_, n) => ledger.subscribe({ session: `s${n}` }));
    const firsts = streams.map((stream) => stream.next());
    await ledger.append([deposit("a", 0, { session: "s0" })]);
    await firsts[0];
    counts.reads = 0;
    await ledger.append(streams.slice(1).map((_, n) => deposit("a", n + 1, { session: `s${n + 1}` })));
    expect((await Promise.all(firsts)).map(({ value }) => value.data.amount)).toEqual(
      streams.map((_, n) => n),
    );
    expect(counts.reads).toBeLessThan(5);
  });

  test("a slow one misses nothing, and holds no other back", async () => {
    const ledger = await open({ store: memoryStore() });
    const [slow, quick] = [ledger.subscribe(), ledger.subscribe()];
    const waiting = slow.next();
    for (let n = 0; n < 40; n++) {
      await ledger.append([{ type: "deposited", data: { account: "a", amount: n, memo: "m".repeat(9000) } }]);
      expect((await quick.next()).value.data.amount).toBe(n);
    }
    const got = [(await waiting).value];
    while (got.length < 40) got.push((await slow.next()).value);
    expect(got.map(({ data }) => data.amount)).toEqual([...got.keys()]);
  });
});
