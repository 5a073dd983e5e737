import { describe, expect, test } from "vitest";
import { amounts, collect, deposit, open, STORES } from "../support/ledgers.js";

describe.each(Object.entries(STORES))("%s store", (_, place) => {
  const pair = async () => {
    const options = place();
    return [await open(options), await open(options)];
  };

  test("an empty ledger reads as empty", async () => {
    const ledger = await open(place());
    expect(await collect(ledger.read())).toEqual([]);
    expect(await ledger.head()).toBeNull();
    expect(await ledger.verify()).toMatchObject({ ok: false, events: 0, problems: [{ code: "NO_LEDGER" }] });
  });

  test("what was appended is what another reader sees", async () => {
    const [writer, reader] = await pair();
    const extras = { actor: "ci ☃", session: "s1", key: 'k,"id":"', at: "2020-02-03T04:05:06+01:00" };
    const { events } = await writer.append([deposit("a", 1, extras), deposit("é\t\n", 2)]);
    expect(events[0]).toMatchObject({
      ...extras,
      v: 1,
      at: "2020-02-03T03:05:06.000Z",
      data: { account: "a", amount: 1 },
    });
    expect(await collect(reader.read())).toEqual(events);
    expect(await reader.head()).toBe(events[1].id);
    expect(await reader.verify()).toMatchObject({ ok: true, events: 2, problems: [], warnings: [] });
  });

  test("one bad event refuses the whole commit", async () => {
    const ledger = await open(place());
    await expect(ledger.append([deposit("a", 1), deposit("a", "2")])).rejects.toThrow(
      /Event 2 \(deposited\): amount/,
    );
    await expect(ledger.append([deposit("a", 1), { type: "pinged", data: {} }])).rejects.toThrow(
      /activity log/,
    );
    expect(await collect(ledger.read({ log: "all" }))).toEqual([]);
  });

  test("callers that wait together share a commit, in the order of their calls", async () => {
    const ledger = await open(place());
    const numbers = [...Array(50).keys()];
    await Promise.all(numbers.map((amount) => ledger.append([deposit("a", amount)])));
    expect(await amounts(ledger.read())).toEqual(numbers);
    expect((await ledger.verify()).chains[0].commits).toBe(1);
  });

  test("a key is stored once, whoever repeats it and whenever", async () => {
    const [one, other] = await pair();
    const keyed = [deposit("a", 1, { key: "k" })];
    const results = await Promise.all([one.append(keyed), one.append(keyed), other.append(keyed)]);
    expect(new Set(results.map(({ events }) => events[0].id)).size).toBe(1);
    expect(results.map(({ duplicates }) => duplicates).sort()).toEqual([0, 1, 1]);
    const fresh = deposit("a", 2, { key: "l" });
    expect((await one.append([...keyed, fresh, fresh])).duplicates).toBe(2);
    await expect(one.append([deposit("a", 9, { key: "k" })])).rejects.toMatchObject({ code: "KEY_REUSED" });
    expect(await amounts(one.read())).toEqual([1, 2]);
  });

  test("an expectation with a filter ignores other events, and its own retry", async () => {
    const ledger = await open(place());
    const head = (await ledger.append([deposit("a", 1)])).events[0].id;
    await ledger.append([deposit("b", 2)]);
    const ofA = { expect: { head, types: ["deposited"], where: { account: "a" } } };
    await ledger.append([deposit("a", 3, { key: "k" })], ofA);
    expect((await ledger.append([deposit("a", 3, { key: "k" })], ofA)).duplicates).toBe(1);
    await expect(ledger.append([deposit("a", 4)], ofA)).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("reads filter, resume after an id, and never split a commit", async () => {
    const ledger = await open(place());
    const { events } = await ledger.append([
      deposit("a", 1, { at: "2020-01-01" }),
      deposit("b", 2, { actor: "bo", session: "s" }),
    ]);
    await ledger.append([{ type: "pinged", data: { amount: 3 } }]);
    await ledger.append([deposit("a", 4)]);
    const read = (options) => amounts(ledger.read(options));
    expect(await read()).toEqual([1, 2, 4]);
    expect(await read({ log: "all" })).toEqual([1, 2, 3, 4]);
    expect(await read({ types: ["pinged"] })).toEqual([3]);
    expect(await read({ actor: "bo" })).toEqual([2]);
    expect(await read({ session: "s" })).toEqual([2]);
    expect(await read({ where: { account: "a" } })).toEqual([1, 4]);
    expect(await read({ until: "2020-06-01" })).toEqual([1]);
    expect(await read({ since: new Date("2020-06-01") })).toEqual([2, 4]);
    expect(await read({ after: events[0].id })).toEqual([2, 4]);
    expect(await read({ at: events[0].id })).toEqual([1, 2]);
    expect(await read({ at: "2020-06-01" })).toEqual([]);
  });

  test("a subscription begins at its call, sees other writers, and ends", async () => {
    const [reader, writer] = await pair();
    await writer.append([deposit("a", 1)]);
    const live = reader.subscribe({ types: ["deposited"] });
    const whole = reader.subscribe({ after: null });
    await writer.append([deposit("a", 2)]);
    expect((await live.next()).value.data.amount).toBe(2);
    const waiting = live.next();
    await writer.append([deposit("a", 3)]);
    expect((await waiting).value.data.amount).toBe(3);
    const last = live.next();
    await live.return();
    expect((await last).done).toBe(true);
    for (const amount of [1, 2, 3]) expect((await whole.next()).value.data.amount).toBe(amount);
    const rest = amounts(whole);
    await reader.close();
    expect(await rest).toEqual([]);
  });

  test("closing waits for writes, and refuses later ones", async () => {
    const [writer, reader] = await pair();
    const pending = writer.append([deposit("a", 1)]);
    await writer.close();
    expect(await amounts(reader.read())).toEqual([1]);
    await pending;
    await expect(writer.append([deposit("a", 2)])).rejects.toMatchObject({ code: "LEDGER_CLOSED" });
  });
});
