import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { storeAt } from "../../src/engine/open.js";
import { foldOf } from "../../src/engine/replay/folds.js";
import { KEY_INDEXES } from "../../src/engine/replay/keys.js";
import { Listing } from "../../src/engine/replay/position.js";
import { Snapshots } from "../../src/engine/replay/snapshot.js";
import { amounts, bulky, deposit, histories, note, open } from "../support/ledgers.js";
import {
  chainFile,
  everythingUnder,
  filesUnder,
  Project,
  SWITCHABLE_CHECK,
  scratchFolder,
} from "../support/scratch.js";

async function fiveCommits() {
  const dir = scratchFolder();
  const ledger = await open({ dir });
  for (const amount of [1, 2, 3, 4, 5]) await ledger.append([deposit(`account-${amount}`, amount)]);
  await ledger.close();
  return { dir, file: chainFile(dir) };
}

const edit = (file, change) => writeFileSync(file, change(readFileSync(file, "utf8")));

test.each([
  ["an edit", (text) => text.replace("account-2", "account-x"), [1, 3, 4, 5]],
  ["two edits", (text) => text.replace(/account-[24]/g, "account-x"), [1, 3, 5]],
  ["an edit of the last commit", (text) => text.replace("account-5", "account-x"), [1, 2, 3, 4]],
  ["a broken header", (text) => text.replace("chain.started", "chain.startex"), [1, 2, 3, 4, 5]],
  ["a removed commit", (text) => text.split("\n\n").toSpliced(3, 1).join("\n\n"), [1, 2, 4, 5]],
  ["a cut tail", (text) => text.slice(0, text.indexOf("account-4")), [1, 2, 3]],
  ["an emptied file", () => "", []],
])("after %s, a repair keeps what is intact, destroys nothing, and work goes on", async (_, harm, kept) => {
  const { dir, file } = await fiveCommits();
  edit(file, harm);
  const damaged = readFileSync(file);
  const ledger = await open({ dir });
  const [{ line }] = (await ledger.verify()).problems;
  const preview = await ledger.audit.repair({ dryRun: true });
  expect((await ledger.verify()).ok).toBe(false);

  expect((await ledger.audit.repair()).repairs.map((repair) => ({ ...repair, salvage: null }))).toEqual(
    preview.repairs,
  );
  await ledger.append([deposit("a", 6)]);
  expect(await amounts((await open({ dir })).read({ types: ["deposited"] }))).toEqual([...kept, 6]);
  expect(await ledger.verify()).toMatchObject({ ok: true, repairs: [{ damage: { line } }] });
  expect(readFileSync(file)).toEqual(damaged);
  expect((await ledger.audit.repair()).repairs).toEqual([]);
});

test("a writer that never met the damage is fenced off", async () => {
  const dir = scratchFolder();
  const writer = await open({ dir });
  await writer.append([deposit("account-1", 1)]);
  await writer.append(Array(10).fill(bulky("a", 2)));
  edit(chainFile(dir), (text) => text.replace("account-1", "account-x"));
  await (await open({ dir })).audit.repair();
  await new Promise((resolve) => setTimeout(resolve, 50));
  await writer.append([deposit("a", 3)]);
  expect(await amounts((await open({ dir })).read({ types: ["deposited"] }))).toEqual([
    ...Array(10).fill(2),
    3,
  ]);
});

test("words can be erased from a salvaged event and from a damaged one, and the rest exported", async () => {
  const { dir, file } = await fiveCommits();
  edit(file, (text) => text.replace('"amount":2', '"amount":9'));
  const ledger = await open({ dir });
  await ledger.audit.repair();
  for (const text of ["account-2", "account-4"]) await ledger.erase({ text, reason: "r", yes: true });
  expect(everythingUnder(dir)).not.toMatch(/account-[24]/);
  const { file: bundle } = await ledger.audit.export({ out: join(scratchFolder(), "bundle") });
  expect(await ledger.verify({ bundle })).toMatchObject({ ok: true, erased: 1, repairs: { length: 1 } });
  expect(await amounts((await open({ dir: bundle })).read({ types: ["deposited"] }))).toEqual([1, 3, 4, 5]);
});

test("a damaged chain of erasures is repaired first", async () => {
  const dir = scratchFolder();
  const ledger = await open({ dir });
  for (const name of ["first", "second"])
    await ledger.erase({ id: (await ledger.note({ text: name })).id, reason: name });
  edit(
    filesUnder(join(dir, "work")).find((path) => path.includes("/mend")),
    (text) => text.replace("first", "forst"),
  );
  const later = await open({ dir });
  expect((await later.audit.repair()).repairs).toHaveLength(2);
  expect(await later.verify()).toMatchObject({ ok: true, erased: 1 });
});

test("line endings that were converted are named, and not repaired away", async () => {
  const { dir, file } = await fiveCommits();
  edit(file, (text) => text.replaceAll("\n", "\r\n"));
  await expect((await open({ dir })).audit.repair()).rejects.toThrow(/CRLF/);
});

test("damaging a failed receipt and repairing does not bring back an earlier pass", () => {
  const project = Project.repository({ ...SWITCHABLE_CHECK, ".gitignore": "verdict.txt" });
  project.ok("check", "test");
  project.write({ "verdict.txt": "fail" }).cairn("check", "test");
  edit(chainFile(project.ledger), (text) => text.replace('"failed"', '"foiled"'));
  expect(project.cairn("audit", "gate").status).toBe(3);
  project.ok("audit", "repair");
  expect(project.cairn("audit", "gate")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("before a repair"),
  });
  project.write({ "verdict.txt": "pass" }).ok("check", "test");
  expect(project.ok("audit", "gate")).toContain("Repaired");
});

describe("snapshots", () => {
  async function snapshotted() {
    const dir = scratchFolder();
    const accounts = histories();
    for (const round of [1, 2]) {
      const writer = await open({ dir });
      await writer.append(
        Array.from({ length: 5000 }, (_, index) => deposit(`a${index}`, round, { key: `${round}-${index}` })),
      );
      await writer.project(accounts);
      await writer.close();
    }
    const ledger = await open({ dir });
    await ledger.project(accounts);
    await ledger.append([{ ...note("last"), key: "last" }]);
    return { dir, ledger, accounts };
  }

  test.each([
    ["a changed row", (accounts) => foldOf(accounts), (table) => table.set("a7", [1, 3])],
    ["an added row", (accounts) => foldOf(accounts), (table) => table.set("b", [1])],
    ["a made-up key", () => KEY_INDEXES.work, (table) => table.set("new", table.get("1-1"))],
  ])("%s under a good checksum is reported, and removed", async (_, foldFor, forge) => {
    const { dir, ledger, accounts } = await snapshotted();
    expect(await ledger.verify()).toMatchObject({ ok: true, snapshots: ["cairn.keys.work", "histories"] });
    const snapshots = new Snapshots(storeAt(dir), foldFor(accounts), new Listing([]));
    const progress = snapshots.load();
    forge(progress.table);
    snapshots.save(progress, progress);
    expect((await ledger.verify()).problems).toMatchObject([{ code: "SNAPSHOT_WRONG" }]);
    expect((await ledger.verify()).ok).toBe(true);
  });

  test("an earlier one that a late commit would start from is removed", async () => {
    const { dir, accounts } = await snapshotted();
    const store = storeAt(dir);
    const snapshots = new Snapshots(store, foldOf(accounts), new Listing([]));
    const [good, forged] = [snapshots.load(), snapshots.load()];
    forged.table.set("a7", [1, 3]);
    snapshots.save({ ...forged, cursor: {} }, forged);
    good.table.set("a7", [1, 2]);
    snapshots.save(
      { ...good, table: Object.assign(snapshots.load().table, { changed: good.table.changed }) },
      good,
    );
    expect(snapshots.earlier()).not.toEqual([]);
    const ledger = await open({ dir });
    await ledger.project(accounts);
    expect((await ledger.verify()).ok).toBe(true);
    expect(snapshots.earlier()).toEqual([]);
  });

  test("a corrupt one is no problem, and changes no answer", async () => {
    const { dir, ledger, accounts } = await snapshotted();
    for (const file of filesUnder(join(dir, "cache")).filter((path) => !/(?:manifest|earlier)$/.test(path)))
      writeFileSync(file, readFileSync(file).fill(7, 5000, 5010));
    expect(await ledger.verify()).toMatchObject({ ok: true, warnings: [], snapshots: [] });
    expect(await (await open({ dir })).project(accounts, { key: "a7" })).toEqual([1, 2]);
  });
});
