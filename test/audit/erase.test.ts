import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineEvent, defineProjection } from "../../src/sdk/index.js";
import { bulky, collect, deposit, histories, note, open } from "../support/ledgers.js";
import { BROKEN, NODE_PROJECT, opened } from "../support/node-project.js";
import {
  chainFile,
  everythingUnder,
  filesUnder,
  Project,
  SWITCHABLE_CHECK,
  scratchFolder,
} from "../support/scratch.js";

const PRIVATE = 'Flat 9, "Élan"';
const holdsPrivate = (folder) => everythingUnder(folder).includes("Flat 9");

async function withPrivateNote() {
  const dir = scratchFolder();
  const ledger = await open({ dir });
  const { events } = await ledger.append([note("before"), note(`Lives at ${PRIVATE}`)]);
  await ledger.append([note("after")]);
  return { dir, ledger, id: events[1].id, file: chainFile(dir) };
}

test("the words leave the chain, its void copies and the cache, and every proof still holds", async () => {
  const { dir, ledger, id, file } = await withPrivateNote();
  const [checkpoint, proof] = [join(dir, "../", `${id}.checkpoint`), join(dir, "../", `${id}.proof`)];
  const commit = readFileSync(file, "utf8").split("\n\n")[1];
  appendFileSync(file, `\n${commit}\n`);
  await ledger.append(Array(4).fill(bulky("a", 1)));
  await ledger.status();
  appendFileSync(file, `\n${commit.slice(0, commit.indexOf("Flat 9") + 7)}`);
  expect(everythingUnder(join(dir, "cache"))).toContain("Flat 9");
  await ledger.audit.checkpoint({ out: checkpoint });

  await ledger.erase({ id, reason: "personal" });
  expect(holdsPrivate(dir)).toBe(false);
  expect(await ledger.verify({ checkpoint })).toMatchObject({ ok: true, events: 8, erased: 1, warnings: [] });
  await ledger.audit.prove({ event: id, checkpoint, out: proof });
  expect((await ledger.verify({ proof })).event).toMatchObject({ id, erased: true });
  expect((await ledger.resume()).brief).toMatch(/after.*\[erased\].*before/s);
  expect((await ledger.erase({ id, reason: "again" })).events).toEqual([]);
});

test.each([0, 20, 60])(
  "an eraser that died %i bytes into the overwrite is finished by the next writer",
  async (done) => {
    const { dir, ledger, id, file } = await withPrivateNote();
    const before = readFileSync(file);
    await ledger.erase({ id, reason: "personal" });
    const after = readFileSync(file);
    const reached = before.findIndex((byte, index) => byte !== after[index]) + done;
    writeFileSync(file, Buffer.concat([after.subarray(0, reached), before.subarray(reached)]));

    const later = await open({ dir });
    expect(holdsPrivate(dir)).toBe(true);
    expect(JSON.stringify(await collect(later.read()))).not.toContain("Flat 9");
    expect(await later.verify()).toMatchObject({ ok: true, warnings: [expect.stringContaining(id)] });
    await later.append([note("next")]);
    expect(holdsPrivate(dir)).toBe(false);
  },
);

test("erased words with no erasure event are damage", async () => {
  const { dir, ledger, id } = await withPrivateNote();
  await ledger.erase({ id, reason: "personal" });
  for (const file of filesUnder(dir).filter((path) => /[./]mend/.test(path))) rmSync(file);
  expect((await (await open({ dir })).verify()).problems).toMatchObject([
    { code: "LEDGER_DAMAGED", line: 5 },
  ]);
});

test("an erasure's own reason can be erased", async () => {
  const { dir, ledger, id } = await withPrivateNote();
  await ledger.erase({ id, reason: `It said ${PRIVATE}` });
  await ledger.erase({ text: PRIVATE, reason: `Still ${PRIVATE}`, yes: true });
  expect(holdsPrivate(dir)).toBe(false);
  expect(await (await open({ dir })).verify()).toMatchObject({ ok: true, erased: 2 });
});

test("by text: a preview first, then both logs and the outputs, and facts that hold it are named", async () => {
  const project = Project.repository({ "say.cjs": `console.log(${JSON.stringify(PRIVATE)})` });
  const ledger = await open({ cwd: project.root });
  await ledger.check({ name: "say", command: ["node", "say.cjs"] });
  await ledger.append([{ type: "pinged", data: { nested: { [PRIVATE]: 1 } } }]);
  await ledger.append([note("text")]);
  expect(project.json("erase", "--text", "tex").events).toHaveLength(1);
  expect(project.json("erase", "--text", PRIVATE)).toMatchObject({
    isPreview: true,
    events: [{ type: "check.ran" }, { type: "pinged" }],
    blobs: 1,
  });
  expect(holdsPrivate(project.ledger)).toBe(true);
  expect(project.cairn("erase", "--text", PRIVATE, "--yes").status).toBe(2);
  project.ok("erase", "--text", PRIVATE, "--yes", "--reason", "personal");
  expect(holdsPrivate(project.ledger)).toBe(false);
  expect(project.cairn("output", "say").stderr).toContain("was erased");
  expect(project.json("erase", "--text", "teste")).toMatchObject({ events: [], remaining: { length: 4 } });
});

test("a failed check stays failed, and an override stays on record", () => {
  const project = Project.repository({ ...SWITCHABLE_CHECK, ".gitignore": "verdict.txt" });
  project.start(["a"]);
  project.ok("check", "test");
  const failed = project.write({ "verdict.txt": "fail" }).json("check", "test");
  const override = project.json("phase", "commit", "a", "--summary", "s", "--override", "in a hurry");
  expect(project.json("erase", failed.id, "--reason", "r").remaining).toMatchObject([{ id: override.id }]);
  project.ok("erase", override.id, "--reason", "r");
  expect(project.json("status")).toMatchObject({
    checks: [{ standing: "failed" }],
    workflow: { overrides: [{ reason: "[erased]", unmet: ["test"] }] },
  });
  expect(project.cairn("audit", "gate").status).toBe(1);
});

test("erasing a start, a receipt or a closing by its id takes the plan, the failures or the reason along", async () => {
  const { project, ledger, check } = await opened({ ...NODE_PROJECT, ...BROKEN });
  const started = await ledger.workflow.start({
    plan: "# Ship\n\nNever mention Zebra.\n\n## Phase 1: Build\n",
  });
  const failed = await check();
  project.write({ "add.test.js": "" });
  const closed = await ledger.phase.commit({ id: "build", summary: "x", override: "Okapi said so" });
  for (const [{ id }, text] of [
    [started, "Zebra"],
    [failed, "-1 == 3"],
    [closed, "Okapi"],
  ]) {
    expect(everythingUnder(project.ledger)).toContain(text);
    await ledger.erase({ id, reason: "Private" });
    expect(everythingUnder(project.ledger)).not.toContain(text);
  }
});

test("erasing the command of another run does not make it meet a named check", () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  project.ok("erase", project.json("check", "--name", "test", "--", "true").id, "--reason", "r");
  expect(project.cairn("audit", "gate").status).toBe(1);
});

test("a user's event keeps its facts, is folded if its stand-ins make it fit, and keeps its key", async () => {
  const Paid = defineEvent({
    type: "paid",
    schema: z.object({ by: z.string(), amount: z.number() }),
    facts: ["amount"],
    erased: { by: "someone" },
  });
  const payments = defineProjection({
    name: "payments",
    events: [Paid],
    initial: [],
    evolve: (all, { data }) => [...all, data],
  });
  const dir = scratchFolder();
  const ledger = await open({ dir, events: [Paid] });
  const bank = await open({ dir });
  const paid = { type: "paid", data: { by: PRIVATE, amount: 5 }, key: "k" };
  await ledger.append([paid]);
  await bank.append([deposit(PRIVATE, 1), deposit("b", 2)]);
  await ledger.project(payments);
  await bank.erase({ text: PRIVATE, reason: "personal", yes: true });

  expect(await ledger.project(payments)).toEqual([{ by: "someone", amount: 5 }]);
  expect(await bank.project(histories())).toEqual(new Map([["b", [2]]]));
  expect((await collect(bank.read({ types: ["deposited"] })))[0]).toMatchObject({
    erased: true,
    data: { amount: 1 },
  });
  expect((await ledger.append([paid])).duplicates).toBe(1);
  expect(holdsPrivate(dir)).toBe(false);
});
