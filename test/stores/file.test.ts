import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
} from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { fileStore } from "../../src/engine/stores/file/store.js";
import { amounts, bulky, deposit, histories, open } from "../support/ledgers.js";
import { posixTest } from "../support/posix.js";
import {
  chainFile,
  filesUnder,
  PACKAGE_ROOT,
  Project,
  scratchFolder,
  startNode,
} from "../support/scratch.js";

const startWriter = (dir, name, count) =>
  startNode([join(PACKAGE_ROOT, "test/support/writer.mjs"), dir, name, String(count)]);

posixTest("reading creates nothing, and the first write creates a private ledger", async () => {
  const dir = join(scratchFolder(), "ledger");
  const ledger = await open({ dir });
  await ledger.project(histories());
  expect(existsSync(dir)).toBe(false);
  await ledger.append([deposit("a", 1)]);
  expect(statSync(dir).mode & 0o777).toBe(0o700);
  expect(statSync(chainFile(dir)).mode & 0o777).toBe(0o600);
});

test("a subscription sees another process create the ledger and write to it", async () => {
  const dir = join(scratchFolder(), "ledger");
  const subscription = (await open({ dir })).subscribe();
  const { done } = startWriter(dir, "other", 3);
  const seen = [];
  for await (const event of subscription) if (seen.push(event.data.text) === 3) break;
  await done;
  expect(seen).toEqual(["other-0", "other-1", "other-2"]);
});

test("a lock that was left behind, and a torn tail, hold nobody up", async () => {
  const dir = scratchFolder();
  await startWriter(dir, "first", 1).done;
  mkdirSync(join(dir, `heads/work.${basename(chainFile(dir), ".jsonl")}.lock`));
  appendFileSync(chainFile(dir), '\n[{"actor":"torn');
  const ledger = await open({ dir });
  await ledger.append([deposit("a", 1)]);
  expect(await ledger.verify()).toMatchObject({ ok: true, events: 2, chains: [{ voidBytes: 16 }] });
});

test("a copied folder writes a chain of its own, and chains that arrive late are folded in order", async () => {
  const [dir, copy] = [scratchFolder(), scratchFolder()];
  const accounts = histories();
  const original = await open({ dir });
  await original.append([bulky("a", 1)]);
  cpSync(dir, copy, { recursive: true });
  await (await open({ dir: copy })).append([bulky("a", 2)]);
  await new Promise((resolve) => setTimeout(resolve, 5));
  await original.append([bulky("a", 3), bulky("a", 4)]);
  expect(await original.project(accounts, { key: "a" })).toEqual([1, 3, 4]);
  expect(readdirSync(join(copy, "work"))).toHaveLength(2);

  const live = original.subscribe();
  cpSync(join(copy, "work"), join(dir, "work"), { recursive: true, force: false });
  expect(await (await open({ dir })).project(accounts, { key: "a" })).toEqual([1, 2, 3, 4]);
  expect(await original.project(accounts, { key: "a" })).toEqual([1, 2, 3, 4]);
  expect((await live.next()).value.data.amount).toBe(2);
  await live.return();
});

test("a retired chain is still read, and never written again", async () => {
  const dir = scratchFolder();
  await startWriter(dir, "first", 1).done;
  const store = fileStore(() => ({ current: dir, home: dir }));
  await store.retire(await store.ownChain("work", ""));
  await startWriter(dir, "second", 1).done;
  expect((await (await open({ dir })).verify()).chains.map(({ events }) => events)).toEqual([1, 1]);
});

test.each([
  ["cut", (file) => truncateSync(file, statSync(file).size - 10)],
  ["deleted", (file) => rmSync(file)],
])("a chain that was %s stops readers and writers, even with a snapshot", async (_, harm) => {
  const dir = scratchFolder();
  const first = await open({ dir });
  await first.append(Array(10).fill(bulky("a", 1)));
  await first.project(histories());
  await first.close();
  harm(chainFile(dir));
  const ledger = await open({ dir });
  await expect(ledger.project(histories())).rejects.toMatchObject({ code: "LEDGER_DAMAGED" });
  await expect(ledger.append([deposit("a", 2)])).rejects.toMatchObject({ code: "LEDGER_DAMAGED" });
  expect((await ledger.verify()).ok).toBe(false);
});

test("outside git the ledger is found by walking up, and moves after git init", async () => {
  const project = new Project().write({ "sub/file": "" });
  const ledger = await open({ cwd: project.root });
  await ledger.append([deposit("a", 1)]);
  project.at("sub").ok("note", "from below");
  project.git("init", "-q");
  expect(project.git("status", "--porcelain")).toBe("?? sub/\n");
  expect(project.json("log").events).toHaveLength(2);
  project.ok("note", "after init");
  await ledger.append([deposit("a", 2)]);
  expect(existsSync(join(project.root, ".cairn"))).toBe(false);
  expect(await amounts(ledger.read({ types: ["deposited"] }))).toEqual([1, 2]);
  expect(filesUnder(join(project.ledger, "work"))).toHaveLength(1);
});

test("the worktrees of a bare repository share its ledger", () => {
  const bare = new Project();
  bare.git("clone", "-q", "--bare", Project.repository().root, ".");
  bare.worktree("one").ok("note", "from one");
  expect(bare.worktree("two").json("log").events).toHaveLength(1);
  expect(bare.json("verify").events).toBe(1);
});

posixTest("a ledger or config in a shared folder above is not adopted", () => {
  const shared = new Project().write({ "cairn.json": { checks: { theirs: "true" } }, "mine/file": "" });
  shared.ok("note", "theirs");
  chmodSync(shared.root, 0o1777);
  expect(shared.at("mine").json("log").events).toEqual([]);
  expect(shared.at("mine").json("check", "theirs").error.code).toBe("NOT_FOUND");
});
