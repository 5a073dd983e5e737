import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { fileStore } from "../../src/engine/stores/file/store.js";
import { defineEvent } from "../../src/sdk/index.js";
import { collect, open, STORES } from "../support/ledgers.js";
import { everythingUnder, filesUnder, scratchFolder } from "../support/scratch.js";
import { hashOf, OUTPUT, oneTurn, TEN, Worker } from "./support.js";

const Pinged = defineEvent({ type: "pinged", log: "activity", schema: z.object({ n: z.number() }) });
const withPings = () => new Worker({ events: [Pinged] });
const ping = (worker, n) => worker.use((ledger) => ledger.append([{ type: "pinged", data: { n } }]));
const keptFile = ({ project }) =>
  join(
    project.ledger,
    "activity",
    readdirSync(join(project.ledger, "activity")).find((name) => name.startsWith("kept")),
  );

test("old output goes and says so, what a verdict needs is compressed, and checkpoints hold", async () => {
  const worker = new Worker();
  const ids = await worker.checkAll(TEN);
  await worker.prompt("old", "<old prompt>");
  const file = join(scratchFolder(), "checkpoint");
  await worker.use((ledger) => ledger.audit.checkpoint({ out: file, all: true }));
  worker.daysAhead = 31;
  const verdict = () =>
    worker.use(async (ledger) => [(await ledger.audit.gate()).ok, (await ledger.status()).checks]);
  const before = await verdict();

  const stored = () => filesUnder(worker.project.ledger).filter((path) => !path.includes("cache")).length;
  const files = stored();
  const preview = await worker.prune({ yes: false });
  expect(stored()).toBe(files);
  const done = await worker.prune();
  expect(done).toMatchObject({ isPreview: false, activity: preview.activity, blobs: preview.blobs });
  expect(done.compressed.count).toBe(8);
  expect(done.usage.after.blobs).toBeLessThan(done.usage.before.blobs / 20);

  expect(await verdict()).toEqual(before);
  await expect(worker.output(ids[1])).rejects.toThrow(/was pruned/);
  expect(await worker.output(ids[2])).toBe(OUTPUT("word2"));
  expect(everythingUnder(worker.project.ledger)).not.toContain("<old prompt>");
  expect(await worker.verify({ checkpoint: file })).toMatchObject({
    ok: true,
    prunings: [{ events: 1, blobs: done.blobs.count }],
    warnings: [expect.stringContaining("which was pruned")],
  });
  await worker.use((ledger) => ledger.audit.checkpoint({ all: true }));
  expect(await worker.prune()).toMatchObject({ blobs: { count: 0 }, compressed: { count: 0 } });
  expect((await worker.verify()).prunings).toHaveLength(1);

  await worker.use((ledger) => ledger.erase({ text: "word3 passed", yes: true, reason: "r" }));
  expect(filesUnder(worker.project.ledger).join()).not.toContain(hashOf(OUTPUT("word3")).slice(2));
});

test("an open workflow keeps all of its output, and a recent receipt keeps output that an old one shares", async () => {
  const worker = new Worker();
  const [shared] = await worker.checkAll(["shared"]);
  await worker.use((ledger) => ledger.workflow.start({ goal: "Ship" }));
  const ids = await worker.checkAll(TEN);
  worker.daysAhead = 31;
  await worker.check("shared");
  await worker.prune();
  expect([await worker.output(shared), await worker.output(ids[0])]).toEqual([
    OUTPUT("shared"),
    OUTPUT("word0"),
  ]);
});

test("an agent's session goes whole or not at all, and a program's own events stay", async () => {
  const worker = withPings();
  await worker.prompt("long", "began");
  await worker.prompt("short", "forgotten");
  await ping(worker, 1);
  worker.daysAhead = 31;
  const id = await worker.prompt("long", "went on");
  await worker.prune();
  await worker.prompt("next", "after");
  expect(await worker.prompts()).toEqual(["began", "went on", "after"]);
  expect(await worker.use((ledger) => collect(ledger.read({ types: ["pinged"] })))).toHaveLength(1);

  await worker.erase(id);
  expect(everythingUnder(worker.project.ledger)).not.toContain("went on");
  expect(await worker.verify()).toMatchObject({ ok: true, warnings: [] });
});

test("a run goes only with --runs, once it and its forks have finished", async () => {
  const worker = new Worker();
  for (const session of ["done", "source"]) await oneTurn(worker, session);
  await oneTurn(worker, "running", { ends: false });
  await worker.use((ledger) => ledger.step("only", () => 1), { session: "steps" });
  const fork = await worker.use((ledger) => ledger.session.fork({ id: "source" }));
  await worker.use((ledger) => ledger.queue.add({ session: fork.id, text: "later" }));
  worker.daysAhead = 31;
  expect((await worker.prune()).activity.count).toBe(0);
  expect((await worker.prune({ runs: true })).blobs.count).toBe(1);
  const { sessions } = await worker.use((ledger) => ledger.session.list());
  expect(sessions.map(({ id }) => id).sort()).toEqual([fork.id, "running", "source", "steps"].sort());
  const again = await worker.use((ledger) => ledger.step("big", () => "ran again"), { session: "running" });
  expect(again).toBe("running".repeat(70_000));
});

test("a consumer and a subscriber get each event once, through two prunes", async () => {
  const worker = withPings();
  const [consumed, followed] = [[], []];
  const consume = () =>
    worker.use((ledger) =>
      ledger.consume("c", ({ data }) => consumed.push(data.n), { types: ["pinged"], follow: false }),
    );
  const live = await open({ cwd: worker.project.root });
  const subscription = live.subscribe({ types: ["pinged"], after: null })[Symbol.asyncIterator]();
  for (const n of [1, 2, 3]) {
    await worker.prompt(`s${n}`, "old");
    await ping(worker, n);
    if (n === 1) await consume();
    followed.push((await subscription.next()).value.data.n);
    worker.daysAhead += 31;
    expect((await worker.prune()).activity.count).toBe(1);
  }
  await consume();
  expect([consumed, followed]).toEqual([
    [1, 2, 3],
    [1, 2, 3],
  ]);
});

test("a kept chain that is changed or removed is damage", async () => {
  const worker = withPings();
  await worker.prompt("s", "old");
  await ping(worker, 1);
  worker.daysAhead = 31;
  await worker.prune();
  const file = keptFile(worker);
  writeFileSync(file, readFileSync(file, "utf8").replace('"n":1', '"n":2'));
  expect((await worker.verify()).problems).toMatchObject([{ code: "LEDGER_DAMAGED" }]);
  rmSync(file);
  expect((await worker.verify()).problems).toMatchObject([{ code: "LEDGER_DAMAGED" }]);
});

test("a blob that is stored again while a prune runs stays", async () => {
  const folder = scratchFolder();
  const store = fileStore(() => ({ current: folder, home: folder }));
  const [space] = store.spaces;
  const content = Buffer.from(OUTPUT("again"));
  const hash = hashOf(content);
  await store.putBlob(hash, content);
  utimesSync(filesUnder(join(folder, "blobs"))[0], 1, 1);
  await store.putBlob(hash, content);
  await space.removeBlob(hash, 2000);
  expect(await store.getBlob(hash)).toEqual(content);
  await space.removeBlob(hash, Date.now() + 2000);
  expect(await store.listBlobs()).toEqual([]);
});

test("the command previews, and doctor says what takes the space", async () => {
  const worker = new Worker();
  const { project } = worker;
  expect(project.cairn("prune").stderr).toContain("no ledger");
  await worker.prompt("s", "old");
  expect(project.ok("prune")).toMatch(/^Nothing from before .* can be removed/);
  expect(project.ok("prune", "--older-than-days", "0")).toMatch(/activity: 1 event .*add --yes/s);
  expect(project.cairn("prune", "--older-than-days", "-1").status).toBe(2);
  expect(project.ok("prune", "--older-than-days", "0", "--yes")).toMatch(/^Removed.*Before: .*Now: /s);
  expect(project.ok("verify")).toContain("Pruned: 1 event of activity and 0 blobs from before");
  expect(project.cairn("doctor").stdout).toMatch(/space .*work log 0 bytes, activity .*blobs .*cache /);
  await expect((await open(STORES.memory())).prune()).rejects.toThrow("cannot be pruned");
});
