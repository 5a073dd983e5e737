import { cpSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { storeAt } from "../src/engine/open.js";
import { bulky, collect, histories, open } from "../test/support/ledgers.js";
import { Remote } from "../test/support/remote.js";
import { everythingUnder, scratchFolder } from "../test/support/scratch.js";

class Killed extends Error {}

/** A store whose process dies at its nth call, halfway through if that is an append. */
function dying(target, life) {
  const call = async (name, args) => {
    if (life.calls-- > 0)
      return name === "openChain" ? dying(await target.openChain(...args), life) : target[name](...args);
    if (name === "append" && life.calls === -1) await target.append(args[0].subarray(0, args[0].length / 2));
    throw new Killed();
  };
  return new Proxy(target, {
    get: (_, name) => {
      if (typeof target[name] !== "function") return target[name];
      return name === "close" ? () => target.close() : (...args) => call(name, args);
    },
  });
}

const clone = fc.nat(2);
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ clone, writes: fc.integer({ min: 1, max: 3 }) }) },
  {
    weight: 3,
    arbitrary: fc.record({
      clone,
      syncs: fc.constantFrom({}, { pullOnly: true }, { pushOnly: true }),
      remote: fc.nat(1),
    }),
  },
  {
    weight: 3,
    arbitrary: fc.record({ clone, syncs: fc.constant({}), remote: fc.nat(1), diesAt: fc.nat(60) }),
  },
  { weight: 1, arbitrary: fc.record({ clone, erases: fc.nat() }) },
  { weight: 1, arbitrary: fc.record({ clone, copies: clone }) },
);

test("any offline work and any syncs, cut short anywhere, end in one state with nothing lost", {
  timeout: 600_000,
}, async () => {
  const accounts = histories();
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 20 }), async (steps) => {
    const remotes = [new Remote(), new Remote()];
    const folders = [scratchFolder(), scratchFolder(), scratchFolder()];
    const written = [];
    const erased = new Set();
    for (const { clone, writes, syncs, remote, diesAt = Number.POSITIVE_INFINITY, erases, copies } of steps) {
      if (copies !== undefined) {
        folders.push(folders[clone]);
        const copy = scratchFolder();
        cpSync(folders[copies], copy, { recursive: true });
        folders[clone] = copy;
      }
      const ledger = await open({
        store: dying(storeAt(folders[clone]), { calls: diesAt }),
        cwd: remotes[0].root,
      });
      for (let count = 0; count < (writes ?? 0); count++)
        await ledger.append([bulky(`<${written.length}>`, written.push(written.length) - 1)]);
      const known = erases === undefined ? [] : await collect(ledger.read({ types: ["deposited"] }));
      const target = known[erases % known.length];
      if (target !== undefined && erased.add(target.data.amount))
        await ledger.erase({ id: target.id, reason: "r" });
      const outcome = await (syncs &&
        ledger.sync({ ...syncs, remote: remotes[remote].root }).catch((error) => error));
      if (!(outcome?.cause instanceof Killed)) expect(outcome?.problems ?? outcome ?? []).toEqual([]);
      if (diesAt === Number.POSITIVE_INFINITY) await ledger.project(accounts);
      await ledger.close();
    }

    const ledgers = await Promise.all(folders.map((dir) => open({ dir, cwd: remotes[0].root })));
    for (const ledger of [...ledgers, ...ledgers])
      expect((await ledger.sync({ remote: remotes[0].root })).problems).toEqual([]);
    await ledgers[0].sync({ remote: remotes[1].root });
    const logs = await Promise.all(ledgers.map((ledger) => collect(ledger.read({ types: ["deposited"] }))));
    expect(logs[0].map(({ data }) => data.amount).sort((one, other) => one - other)).toEqual(written);
    for (const [index, ledger] of ledgers.entries()) {
      expect(logs[index]).toEqual(logs[0]);
      expect([...(await ledger.project(accounts)).values()].flat().sort()).toEqual(
        written.filter((amount) => !erased.has(amount)).sort(),
      );
      expect((await ledger.verify()).problems.filter(({ code }) => code !== "NO_LEDGER")).toEqual([]);
    }
    const everywhere = [
      ...folders.flatMap((folder) => everythingUnder(folder).match(/"<\d+>"/g) ?? []),
      ...remotes.flatMap((remote) => remote.history().match(/"<\d+>"/g) ?? []),
    ];
    expect([...erased].filter((amount) => everywhere.includes(`"<${amount}>"`))).toEqual([]);
  });
  await fc.assert(property, { numRuns: Number(process.env.CAIRN_TEST_RUNS ?? 12), endOnFailure: true });
});
