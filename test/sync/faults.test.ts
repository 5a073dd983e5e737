import { execFileSync } from "node:child_process";
import { appendFileSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { EventErased } from "../../projections/audit/events.js";
import { draft } from "../../projections/kernel/event.js";
import { openJournal } from "../../src/engine/open.js";
import { collect, open } from "../support/ledgers.js";
import { team } from "../support/members.js";
import { chainFile, everythingUnder, scratchFolder } from "../support/scratch.js";

const codesOf = ({ problems }) => problems.map(({ code }) => code);
const verified = (member) => member.use((ledger) => ledger.verify());

async function syncAll(...members) {
  for (const member of members) await member.sync();
}

/** The first member has shared a note, and the second has it. */
async function shared(size) {
  const { remote, members } = team(size);
  const { id } = await members[0].note("9 Mill Lane");
  await syncAll(members[0], members[1]);
  return { remote, members, id };
}

describe("an erasure from another clone", () => {
  test.each([
    [20, "id"],
    [900, "id"],
    [0, "text"],
  ])("removes the output after %i void bytes, when it is by %s", async (voids, by) => {
    const [author, eraser] = team(2).members;
    await author.note("first");
    appendFileSync(chainFile(author.project.ledger), "x".repeat(voids));
    const command = ["node", "-p", "'Quince'.toUpperCase()"];
    const { id } = await author.use((ledger) => ledger.check({ name: "dump", command }));
    await syncAll(author, eraser);
    expect(author.everything()).toContain("QUINCE");
    await eraser.use((ledger) =>
      ledger.erase({ ...(by === "id" ? { id } : { text: "Quince" }), yes: true, reason: "r" }),
    );
    await syncAll(eraser, author);
    expect(author.everything()).not.toMatch(/quince/i);
    expect(await verified(author)).toMatchObject({ ok: true, warnings: [], erased: by === "id" ? 2 : 1 });
  });

  test("is reported by verify until it is carried out, wherever the line is", async () => {
    const [author, eraser] = team(2).members;
    await author.note("first");
    const file = chainFile(author.project.ledger);
    appendFileSync(file, "x".repeat(900));
    const { id } = await author.note("9 Mill Lane");
    await syncAll(author, eraser);
    const before = readFileSync(file);
    await eraser.erase(id);
    await syncAll(eraser, author);
    writeFileSync(file, before);
    expect((await verified(author)).warnings).toEqual([expect.stringContaining("not overwritten")]);
  });

  test("that misstates a digest costs only its own chain", async () => {
    const { members, id } = await shared(3);
    const [author, eraser, faulty] = members;
    const { journal } = openJournal({ cwd: faulty.project.root });
    const other = await author.note("kept");
    const place = { chain: "work/a", offset: 0, bytes: 1, blobs: [], reason: "r" };
    await journal.correct("work", [
      draft(EventErased, { event: other.id, digest: "a".repeat(43), ...place }),
    ]);
    await journal.close();
    await eraser.erase(id);
    await syncAll(eraser, faulty);
    expect((await author.sync()).problems).toMatchObject([{ message: expect.stringContaining("misstates") }]);
    expect(await author.texts()).toEqual(["[erased]", "kept"]);
  });
});

describe("a clone whose key is not accepted", () => {
  test("leaves the refs of others alone, and fails nobody's sync", async () => {
    const { members, id } = await shared(3);
    const [author, outsider, ci] = members;
    for (const member of members) member.accept([await author.key()]);
    await outsider.erase(id);
    expect(await outsider.sync()).toMatchObject({
      ok: false,
      replaced: [],
      problems: [{ code: "HELD_BACK" }],
    });
    await author.note("later");
    for (const member of [author, ci])
      expect(await member.sync()).toMatchObject({ ok: true, problems: [{ code: "SKIPPED" }] });
    expect(await ci.texts()).toEqual(["9 Mill Lane", "later"]);
  });

  test("cannot stop an author by erasing all the same, and --restore brings no words back", async () => {
    const { remote, members, id } = await shared(3);
    const [author, outsider, ci] = members;
    for (const member of [author, ci]) member.accept([await author.key()]);
    await outsider.erase(id);
    await outsider.sync();
    await author.note("later");
    expect((await author.sync({ restore: true })).problems.at(-1).message).toContain(`cairn erase ${id}`);
    expect([(await ci.sync()).ok, await ci.texts()]).toEqual([true, ["later"]]);
    expect(remote.history()).not.toContain("Mill Lane");
    await author.erase(id);
    await syncAll(author, ci);
    expect(await ci.texts()).toEqual(["[erased]", "later"]);
  });

  test("has its erasure undone only by name", async () => {
    const { members, id } = await shared(3);
    const [author, outsider, ci] = members;
    for (const member of [author, ci]) member.accept([await author.key()]);
    await outsider.erase(id);
    await outsider.sync();
    await author.sync({ restore: true, allow: [id] });
    await ci.sync();
    expect(await ci.texts()).toEqual(["9 Mill Lane"]);
  });
});

test("refs that are no chains are skipped", async () => {
  const { remote, members } = await shared(3);
  const targets = { copy: remote.refs()[0], branch: "main", tree: "main^{tree}", blob: "main:README.md" };
  for (const [name, target] of Object.entries(targets))
    remote.git("update-ref", `refs/cairn/${name}`, target);
  const synced = await members[2].sync({ pullOnly: true });
  expect([synced.ok, synced.received, codesOf(synced)]).toEqual([true, 1, Array(4).fill("SKIPPED")]);
});

test("a stray copy of a chain goes with an erasure, unless it holds more than the eraser has", async () => {
  const { remote, members, id } = await shared(2);
  const [author, eraser] = members;
  const [ref] = remote.refs();
  for (const name of ["backup", "old/Copy-1"]) remote.git("update-ref", `refs/cairn/${name}`, ref);
  const targets = { branch: "main", tree: "main^{tree}", blob: "main:README.md" };
  for (const [name, target] of Object.entries(targets))
    remote.git("update-ref", `refs/cairn/${name}`, target);
  await author.note("later");
  await author.sync();
  remote.git("update-ref", "refs/cairn/longer", ref);
  remote.git("update-ref", ref, `${ref}~1`);

  await eraser.erase(id);
  const removed = ["refs/cairn/backup", "refs/cairn/old/Copy-1"];
  expect((await eraser.sync({ dryRun: true })).removed.sort()).toEqual(removed);
  const synced = await eraser.sync();
  expect([synced.ok, synced.removed.sort()]).toEqual([true, removed]);
  expect(synced.problems.at(-1).message).toMatch(/words that were erased.*:refs\/cairn\/longer/);
  expect((await author.sync()).removed).toEqual(["refs/cairn/longer"]);
  expect(remote.history() + author.everything() + eraser.everything()).not.toContain("Mill Lane");
  expect(remote.refs()).toContain("refs/cairn/branch");
});

test("an erasure that misstates a digest does not cost a fresh clone its target's chain", async () => {
  const { members, id } = await shared(4);
  const [author, eraser, faulty, fresh] = members;
  const other = await author.note("kept");
  await eraser.erase(id);
  await syncAll(author, eraser);
  const { journal } = openJournal({ cwd: faulty.project.root });
  const wrong = { digest: "a".repeat(43), chain: "work/a", offset: 0, bytes: 1, blobs: [], reason: "r" };
  await journal.correct(
    "work",
    [id, other.id].map((event) => draft(EventErased, { event, ...wrong })),
  );
  await journal.close();
  await faulty.sync();
  expect((await fresh.sync()).problems).toMatchObject([{ message: expect.stringContaining("misstates") }]);
  expect(await fresh.texts()).toEqual(["[erased]", "kept"]);
  expect(await verified(fresh)).toMatchObject({ ok: true, warnings: [] });
});

test("doctor warns of events from the future", async () => {
  const [member] = team(1).members;
  member.daysAhead = 365;
  await member.note("early");
  expect(member.project.cairn("doctor").stdout).toMatch(/warning +clock .*\n.*sync --redate/);
});

describe("a clock that was a year ahead", () => {
  test.each(["before", "after"])(
    "is put right %s a push, and its events keep their order and links",
    async (when) => {
      const { remote, members, id } = await shared(3);
      const [author, wrong, ci] = members;
      await wrong.note("on time");
      wrong.daysAhead = 365;
      const task = await wrong.use((ledger) => ledger.task.add({ title: "Only one" }));
      await wrong.erase((await wrong.note("Quince")).id);
      await wrong.erase(id);
      if (when === "after") expect(codesOf(await wrong.sync())).toEqual(["HELD_BACK"]);
      wrong.daysAhead = 0;
      await wrong.use((ledger) => ledger.task.claim({ id: task.id }));
      await wrong.note("right again");
      expect((await wrong.sync()).problems[0].message).toContain("cairn sync --redate");
      expect([(await ci.sync()).ok, await ci.texts()]).toEqual([true, ["9 Mill Lane"]]);

      expect(await wrong.sync({ redate: true })).toMatchObject({
        ok: true,
        problems: [],
        redated: { length: 2 },
      });
      await wrong.note("afterwards");
      for (const member of [wrong, author, ci]) {
        expect((await member.sync()).problems).toEqual([]);
        expect(await member.texts()).toEqual([
          "[erased]",
          "on time",
          "[erased]",
          "right again",
          "afterwards",
        ]);
        expect(await verified(member)).toMatchObject({ ok: true, warnings: [] });
        expect(member.everything() + remote.history()).not.toMatch(/Quince|Mill Lane/);
      }
      expect(ci.project.json("task", "list").tasks).toMatchObject([{ owner: expect.any(String) }]);
      const events = await ci.use((ledger) => collect(ledger.read({ since: new Date(Date.now() + 60_000) })));
      expect(events).toEqual([]);
    },
  );

  test("is not assumed by a clone whose clock is behind", async () => {
    const [, slow] = (await shared(2)).members;
    slow.daysAhead = -30;
    await expect(slow.sync({ redate: true })).rejects.toMatchObject({ code: "NOT_ALLOWED" });
  });
});

test("a host needs no atomic pushes, and one that refuses the refs is explained", async () => {
  const { remote, members, id } = await shared(2);
  remote.git("config", "receive.advertiseAtomic", "false");
  await members[1].erase(id);
  expect(await members[1].sync()).toMatchObject({ ok: true, replaced: { length: 1 } });
  remote.git("config", "receive.hideRefs", "refs/cairn");
  await members[1].note("more");
  await expect(members[1].sync()).rejects.toMatchObject({
    hint: expect.stringContaining("cairn audit export"),
  });
});

test.skipIf(process.platform !== "linux")(
  "a copy made with hard links leaves the original alone",
  async () => {
    const [original, copy] = [scratchFolder(), scratchFolder()];
    const one = await open({ dir: original });
    const { id } = await one.note({ text: "9 Mill Lane" });
    await one.close();
    execFileSync("cp", ["-al", `${original}/.`, copy]);
    const before = everythingUnder(original);
    const other = await open({ dir: copy });
    await other.erase({ id, reason: "r" });
    await other.note({ text: "only here" });
    expect(everythingUnder(original)).toBe(before);
    expect(everythingUnder(copy)).not.toContain("Mill Lane");
    expect(await other.verify()).toMatchObject({ ok: true, events: 3 });
  },
);

test.runIf(process.geteuid?.() === 0)(
  "what root writes in a user's ledger belongs to that user",
  async () => {
    const [, member] = (await shared(2)).members;
    const { ledger } = member.project;
    execFileSync("chown", ["-R", "65534", ledger]);
    await member.note("x".repeat(100_000));
    await member.use((opened) => opened.status());
    await member.sync();
    const names = readdirSync(ledger, { recursive: true });
    expect(names.filter((name) => lstatSync(join(ledger, name)).uid !== 65534)).toEqual([]);
  },
);
