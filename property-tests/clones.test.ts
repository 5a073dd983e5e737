// Clones with their own keys and clocks share one real remote. An outsider, whose key they refuse, uses it too.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Member, team } from "../test/support/members.js";

const HONEST = 3;
const OUTSIDER = HONEST;

const act = (weight, does, who = fc.nat(HONEST - 1), rest = {}) => ({
  weight,
  arbitrary: fc.record({ does: fc.constant(does), who, pick: fc.nat(), ...rest }),
});
const step = fc.oneof(
  act(6, "write"),
  act(8, "sync", undefined, {
    input: fc.constantFrom({}, {}, {}, { pullOnly: true }, { pushOnly: true }, { restore: true }),
  }),
  act(3, "erase"),
  act(2, "clock ahead", fc.constant(0)),
  act(1, "clock right"),
  act(1, "stray ref"),
  act(1, "lost ref"),
  act(2, "outsider", fc.constant(OUTSIDER), { knowsItIsRefused: fc.boolean() }),
);

test("after erasures, refusals and wrong clocks, honest clones agree and erased words are nowhere", {
  timeout: 3_600_000,
}, async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), async (steps) => {
    const { remote, members } = team(HONEST + 1);
    const honest = members.slice(0, HONEST);
    const keys = [];
    for (const member of honest) keys.push(await member.key());
    for (const member of honest) member.accept(keys);
    const written = [];
    const erased = new Set();

    async function eraseOne(member, pick) {
      const notes = (await member.notes()).filter(({ erased }) => !erased);
      const target = notes[pick % notes.length];
      if (target !== undefined) await member.erase(target.id);
      return target?.data.text;
    }

    for (const { does, who, pick, input, knowsItIsRefused } of steps) {
      const member = members[who];
      if (does === "write") await member.note(written[written.push(`<${written.length}>`) - 1]);
      if (does === "sync") await member.sync(input);
      if (does === "erase") erased.add(await eraseOne(member, pick));
      // Two clones with the same wrong clock would accept each other's events, and that cannot be undone.
      if (does === "clock ahead") member.daysAhead = 365;
      if (does === "clock right" && members[0].daysAhead > 0) {
        members[0].daysAhead = 0;
        await members[0].sync({ redate: true });
      }
      if (does === "stray ref") remote.git("update-ref", `refs/cairn/stray${pick % 2}`, "main");
      if (does === "lost ref" && remote.refs().length > 0)
        remote.git("update-ref", "-d", remote.refs()[pick % remote.refs().length]);
      if (does === "outsider") {
        member.accept(knowsItIsRefused ? keys : [...keys, await member.key()]);
        await member.sync({ pullOnly: true });
        await eraseOne(member, pick);
        await member.sync();
      }
    }

    // From here on, people do only what the messages tell them.
    members[0].daysAhead = 0;
    await members[0].sync({ redate: true });
    for (const member of [...honest, ...honest, ...honest]) {
      const { problems } = await member.sync();
      const named = problems.map(({ message }) => message).join();
      for (const { id, data } of await member.notes()) {
        if (!named.includes(id)) continue;
        erased.add(data.text);
        await member.erase(id);
      }
    }

    const fresh = new Member(remote.clone());
    fresh.accept(keys);
    for (const member of [...honest, ...honest]) await member.sync();
    const expected = written.filter((text) => !erased.has(text)).sort();
    const log = await honest[0].notes();
    expect(log).toHaveLength(written.length);
    expect(log.flatMap((event) => (event.erased ? [] : event.data.text)).sort()).toEqual(expected);
    for (const member of [...honest, fresh]) {
      expect(await member.sync()).toMatchObject({ ok: true, sent: 0 });
      expect((await member.notes()).map(({ id, data }) => [id, data])).toEqual(
        log.map(({ id, data }) => [id, data]),
      );
      if (written.length > 0)
        expect(await member.use((ledger) => ledger.verify())).toMatchObject({ ok: true, warnings: [] });
      const everything = member.everything() + remote.history();
      expect(written.filter((text) => erased.has(text) && everything.includes(`"${text}"`))).toEqual([]);
    }
  });
  await fc.assert(property, { numRuns: Number(process.env.CAIRN_TEST_RUNS ?? 5), endOnFailure: true });
});
