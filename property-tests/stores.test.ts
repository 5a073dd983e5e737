import fc from "fast-check";
import { expect, test } from "vitest";
import { amounts, collect, deposit, open, STORES } from "../test/support/ledgers.js";

const account = fc.constantFrom("a", "b", "c");
const event = fc.record({ account, amount: fc.nat(30), isKeyed: fc.boolean() });
const step = fc.record({
  writer: fc.nat(1),
  reopens: fc.boolean(),
  events: fc.array(event, { minLength: 1, maxLength: 4 }),
  // How many events the writer has not seen, and the account that it cares about.
  expectation: fc.option(fc.record({ behind: fc.nat(3), account: fc.option(account) })),
});

const toEvent = ({ account, amount, isKeyed }) =>
  deposit(account, amount, isKeyed ? { key: `${account}${amount}` } : {});

/** What a list in memory would do. Null is a conflict. */
function modelAppend(model, events, expectation) {
  const fresh = events.filter(
    ({ key }, index) => !key || [...model, ...events.slice(0, index)].every((other) => other.key !== key),
  );
  const unseen = expectation ? model.slice(Math.max(0, model.length - expectation.behind)) : [];
  const hasMoved = unseen.some(({ data }) => (expectation.account ?? data.account) === data.account);
  return hasMoved && fresh.length > 0 ? null : fresh;
}

test.each(Object.entries(STORES))("the %s store behaves as a list does", async (_, place) => {
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 15, size: "max" }),
    fc.nat(),
    async (steps, cut) => {
      const options = place();
      const writers = [await open(options), await open(options)];
      const model = [];
      for (const { writer, reopens, events, expectation } of steps) {
        if (reopens) writers[writer] = await open(options);
        const stored = await collect(writers[writer].read());
        const where = expectation?.account ? { account: expectation.account } : {};
        const condition = expectation && {
          expect: { head: stored[stored.length - 1 - expectation.behind]?.id ?? null, where },
        };
        const outcome = await writers[writer]
          .append(events.map(toEvent), condition ?? {})
          .catch((error) => error);
        const fresh = modelAppend(model, events.map(toEvent), expectation);
        expect(outcome).toMatchObject(
          fresh === null ? { code: "CONFLICT" } : { duplicates: events.length - fresh.length },
        );
        model.push(...(fresh ?? []));
      }
      const stored = await collect(writers[0].read());
      expect(stored).toMatchObject(model);
      if (model.length === 0) return;
      const rest = model.slice((cut % model.length) + 1).map(({ data }) => data.amount);
      expect(await amounts(writers[1].read({ after: stored[cut % model.length].id }))).toEqual(rest);
      expect(await writers[1].verify()).toMatchObject({ ok: true, events: model.length });
    },
  );
  await fc.assert(property, { numRuns: 40 });
});

test("any JSON object comes back as it went in", async () => {
  const ledger = await open(STORES.memory());
  const object = fc.dictionary(fc.string({ unit: "binary" }), fc.jsonValue({ stringUnit: "binary" }));
  const property = fc.asyncProperty(
    object,
    fc.string({ unit: "binary", minLength: 1 }),
    async (value, label) => {
      const after = (await ledger.head({ log: "activity" })) ?? undefined;
      const { events } = await ledger.append([
        { type: "pinged", data: { value }, actor: label, session: label },
      ]);
      const [read] = await collect(ledger.read({ types: ["pinged"], after }));
      expect(read).toEqual({ ...events[0], actor: label, data: JSON.parse(JSON.stringify({ value })) });
    },
  );
  await fc.assert(property, { numRuns: 300 });
});
