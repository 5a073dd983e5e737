import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, Project, SWITCHABLE_CHECK } from "../support/scratch.js";
import { passSeconds, refusal, team } from "./support.js";

async function claimed(files = { "shared.txt": "one\n", ".gitignore": ".env\n" }) {
  const main = Project.repository(files);
  const [ann, bob] = await team(["ann", "bob"], { cwd: main.root });
  await ann.task.add({ title: "Parser", id: "parser" });
  const { path } = await ann.task.claim({ id: "parser", worktree: true, lease: 60 });
  const state = async () => (await ann.task.show({ id: "parser" })).checkout.state;
  return { main, ann, bob, tree: new Project(path), state };
}

test("a check in a task's worktree counts for it, and one on other content does not", async () => {
  const { main, ann, tree, state } = await claimed(SWITCHABLE_CHECK);
  expect(tree.git("branch", "--show-current").trim()).toBe("task/parser");
  tree.write({ "parser.js": "new" });
  await ann.check({ name: "test" });
  await expect(ann.task.complete({ id: "parser" })).rejects.toMatchObject(
    refusal("GATE_REFUSED", new RegExp(tree.root)),
  );
  expect(await state()).toBe("unfinished");

  tree.ok("check", "test");
  const done = await ann.task.complete({ id: "parser" });
  expect(done).toMatchObject({ completion: { verdict: "verified" }, checkout: { state: "uncommitted" } });
  expect((await ann.log({ types: ["task.completed"] })).events[0].data.changed.paths).toEqual(["parser.js"]);
  tree.commitAll();
  expect(main.ok("task", "worktrees")).toContain("is ready to merge into main: git merge task/parser");
  tree.write({ "parser.js": "newer" }).commitAll();
  expect(await state()).toBe("changed");
});

test("a branch is judged against its base as that moves", async () => {
  const { main, ann, tree, state } = await claimed();
  tree.write({ "shared.txt": "two\n" }).commitAll();
  await ann.task.complete({ id: "parser" });
  main.write({ "other.txt": "x" }).commitAll();
  expect(await state()).toBe("ready");
  main.write({ "shared.txt": "three\n" }).commitAll();
  expect(await state()).toBe("conflicts");
  main.git("reset", "--hard", "HEAD~");

  await ann.task.add({ title: "Docs", id: "docs", dependsOn: ["parser"] });
  expect((await ann.task.next({ worktree: true })).task.unmerged).toEqual(["task/parser"]);
  expect((await ann.sweep({ apply: true })).worktrees).toMatchObject([
    { keptBecause: "its branch is not merged" },
  ]);
  main.git("merge", "--squash", "task/parser");
  main.commitAll();
  expect(await state()).toBe("merged");
  expect((await ann.sweep()).worktrees).toMatchObject([{ keptBecause: null }]);
  expect(existsSync(tree.root)).toBe(true);
  await ann.sweep({ apply: true });
  expect(existsSync(tree.root)).toBe(false);
  expect(main.git("branch", "--list", "task/parser")).toContain("task/parser");
});

test.each([
  ["an edit", (tree) => tree.write({ "shared.txt": "edited" }), /uncommitted files: shared.txt/],
  [
    "a new file that git is told not to show",
    (tree) => tree.write({ "né.txt": "x" }).git("config", "status.showUntrackedFiles", "no"),
    /uncommitted files: né.txt/,
  ],
  [
    "an edit that git is told not to see",
    (tree) => tree.write({ "shared.txt": "edited" }).git("update-index", "--assume-unchanged", "shared.txt"),
    /uncommitted files: shared.txt/,
  ],
  ["an ignored file", (tree) => tree.write({ ".env": "x" }), /ignored files.*\.env/],
  ["a commit on no branch", (tree) => [tree.git("checkout", "--detach"), tree.commitAll()], /no branch/],
])("a worktree with %s is never removed", async (_, leave, reason) => {
  const { ann, tree } = await claimed();
  leave(tree);
  await ann.task.cancel({ id: "parser", reason: "dropped" });
  expect((await ann.sweep({ apply: true })).worktrees[0].keptBecause).toMatch(reason);
  await expect(ann.task.worktree({ id: "parser", remove: true })).rejects.toMatchObject(
    refusal("NOT_ALLOWED", reason),
  );
  expect(existsSync(join(tree.root, "shared.txt"))).toBe(true);
});

test("the next holder finds what the last one left, even if the folder was deleted", async () => {
  const { bob, tree } = await claimed();
  tree.write({ "saved.txt": "committed" }).commitAll().write({ "draft.txt": "half" });
  await expect(bob.task.worktree({ id: "parser" })).rejects.toMatchObject(refusal("CLAIM_HELD"));
  passSeconds(61);
  expect((await bob.task.next({ worktree: true })).task.path).toBe(tree.root);
  expect(readFileSync(join(tree.root, "draft.txt"), "utf8")).toBe("half");
  rmSync(tree.root, { recursive: true });
  expect(await bob.task.worktree({ id: "parser" })).toEqual({ path: tree.root });
  expect(existsSync(join(tree.root, "saved.txt"))).toBe(true);
});

test("a claim whose worktree cannot be made is given back", async () => {
  const [ann] = await team(["ann"], { cwd: Project.repository().root });
  const { id } = await ann.task.add({ title: "a" });
  await expect(ann.task.claim({ id, worktree: true, base: "--nope" })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
  expect(await ann.task.show({ id })).toMatchObject({ isReady: true, failures: 0 });
});

test("settings name the folder and the branch, in a bare repository too", async () => {
  const origin = Project.repository({
    "cairn.json": { tasks: { worktrees: "../trees", branchPrefix: "agent/" } },
  });
  const home = new Project();
  home.git("clone", "-q", "--bare", origin.root, "bare.git");
  home.at("bare.git").git("worktree", "add", "-q", "../main", "main");
  const [ann] = await team(["ann"], { cwd: join(home.root, "main") });
  await ann.task.add({ title: "a", id: "a" });
  expect(await ann.task.claim({ id: "a", worktree: true })).toMatchObject({
    path: join(home.root, "trees/a"),
    branch: "agent/a",
  });
});

test("a worktree that starts from a commit is still to be merged into a branch", async () => {
  const [ann] = await team(["ann"], { cwd: Project.repository().commitAll().root });
  for (const base of ["HEAD", "HEAD~"]) {
    const { id } = await ann.task.add({ title: "a" });
    const { path } = await ann.task.claim({ id, worktree: true, base });
    new Project(path).write({ "new.txt": "x" }).commitAll();
    expect((await ann.task.complete({ id })).checkout).toMatchObject({ base: "main", state: "ready" });
  }
});

test("checks that were never committed still gate a task's worktree", async () => {
  const { main, tree } = await claimed();
  main.write({ "cairn.json": { checks: { test: "true" } } });
  const [ann] = await team(["ann"], { cwd: tree.root });
  await expect(ann.task.complete({ id: "parser" })).rejects.toMatchObject(
    refusal("GATE_REFUSED", /test has not run/),
  );
  await ann.check({ name: "test", command: ["true"] });
  expect((await ann.task.complete({ id: "parser" })).completion.verdict).toBe("verified");
});

test("a claim whose worktree fails gives back only its own attempt", async () => {
  const main = Project.repository();
  const [ann] = await team(["ann"], { cwd: main.root });
  await ann.task.add({ title: "Parser", id: "parser" });
  const cairn = `'${process.execPath}' '${CLI}' --actor ann task`;
  const takeOver = `#!/bin/sh\n${cairn} fail parser --reason stuck && ${cairn} claim parser\nexit 1\n`;
  chmodSync(
    join(main.write({ ".git/hooks/post-checkout": takeOver }).root, ".git/hooks/post-checkout"),
    0o755,
  );
  await expect(ann.task.claim({ id: "parser", worktree: true })).rejects.toThrow();
  expect(await ann.task.show({ id: "parser" })).toMatchObject({ status: "claimed", attempt: 2 });
});
