import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workflows } from "../../projections/workflow/state.js";
import { storeAt } from "../../src/engine/open.js";
import { foldOf } from "../../src/engine/replay/folds.js";
import { Listing } from "../../src/engine/replay/position.js";
import { Snapshots } from "../../src/engine/replay/snapshot.js";
import { open } from "../support/ledgers.js";
import { Project, SWITCHABLE_CHECK, scratchFolder } from "../support/scratch.js";

function onBranch(config = {}) {
  const project = Project.repository({
    ...SWITCHABLE_CHECK,
    "cairn.json": { ...SWITCHABLE_CHECK["cairn.json"], ...config },
  });
  project.git("switch", "-qc", "feature");
  return project.write({ "feature.txt": "new" }).commitAll();
}

const gate = (project, ...args) => project.cairn("audit", "gate", ...args).status;

test("it passes only on a receipt for exactly this content, and never on nothing", () => {
  const project = onBranch();
  expect(gate(project)).toBe(3);
  project.ok("check", "--name", "test", "--", "true");
  expect(gate(project)).toBe(1);
  project.ok("check", "test");
  expect([gate(project), gate(project, "--head", "HEAD")]).toEqual([0, 0]);
  project.write({ "feature.txt": "newer" });
  expect([gate(project), gate(project, "--head", "HEAD")]).toEqual([1, 0]);

  const bare = Project.repository();
  bare.ok("note", "n");
  expect(gate(bare)).toBe(1);
  bare.ok("check", "--name", "any", "--", "true");
  expect([gate(bare), gate(bare, "--rerun")]).toEqual([0, 1]);
});

test("a change cannot weaken the policy that it is judged by", () => {
  const project = onBranch();
  project.write({ "verdict.txt": "fail", "cairn.json": { checks: { test: "true" } } }).commitAll();
  project.ok("check", "test");
  expect([gate(project), gate(project, "--rerun"), gate(project, "--base", "feature")]).toEqual([1, 1, 0]);
  expect(project.cairn("audit", "gate", "--base", "nowhere")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("fetch-depth"),
  });
});

test("a clone of the branch alone is not judged by the branch's policy", () => {
  const project = onBranch();
  project.write({ "cairn.json": { checks: { test: "true" } } }).commitAll();
  project.git("switch", "-q", "main");
  const clone = new Project();
  clone.git("clone", "-q", "--depth=1", "--branch=feature", `file://${project.root}`, ".");
  clone.ok("check", "test");
  expect(gate(clone)).toBe(2);
  clone.git("fetch", "-q", "origin", "main:refs/remotes/origin/main");
  expect(gate(clone)).toBe(1);
});

test("a forged snapshot of the workflows, which could hide an override, is caught", async () => {
  const project = onBranch();
  const ledger = await open({ cwd: project.root });
  const { workflow } = await ledger.workflow.start({ goal: "Log in" });
  await ledger.note({ text: "long ".repeat(20_000) });
  await ledger.check({ name: "test" });
  const snapshots = new Snapshots(storeAt(project.ledger), foldOf(workflows), new Listing([]));
  const progress = snapshots.load();
  progress.table.set(workflow.id, null);
  snapshots.save(progress, progress);
  expect([gate(project), gate(project)]).toEqual([3, 0]);
});

test("in GitHub Actions it judges the pull request's head, not the trial merge", () => {
  const project = onBranch();
  project.ok("check", "test");
  const sha = () => project.git("rev-parse", "HEAD").trim();
  const head = sha();
  project.git("switch", "-q", "main");
  const event = join(scratchFolder(), "event.json");
  project.write({ "other.txt": "x" }).commitAll();
  writeFileSync(
    event,
    JSON.stringify({ pull_request: { head: { sha: head, ref: "feature" }, base: { sha: sha() } } }),
  );
  project.git("merge", "-q", "--no-edit", "feature");
  const inActions = (...args) =>
    project.run(["audit", "gate", ...args], { env: { ...process.env, GITHUB_EVENT_PATH: event } }).status;
  expect([gate(project), inActions(), inActions("--rerun")]).toEqual([1, 0, 2]);
  writeFileSync(event, "{");
  expect(inActions()).toBe(2);
});

test("in GitHub Actions the policy is that of the base branch, which the event's commit lags", () => {
  const project = onBranch();
  project.ok("check", "test");
  const sha = (name) => project.git("rev-parse", name).trim();
  const old = sha("main");
  project.git("switch", "-q", "main");
  project.write({ "cairn.json": { checks: { lint: "true" } } }).commitAll();
  const inActions = (named, fetched) => {
    const event = join(scratchFolder(), "event.json");
    const request = { head: { sha: sha("feature") }, base: { sha: named, ref: "main" } };
    writeFileSync(event, JSON.stringify({ pull_request: request }));
    project.git("update-ref", "refs/remotes/origin/main", fetched);
    return project.run(["audit", "gate"], { env: { ...process.env, GITHUB_EVENT_PATH: event } }).status;
  };
  expect([inActions(old, old), inActions(old, sha("main")), inActions(sha("main"), old)]).toEqual([0, 1, 1]);
});

test("a rerun needs no ledger", () => {
  const [asked, required] = [onBranch(), onBranch({ gate: { rerun: true } })];
  expect([gate(asked, "--rerun"), gate(required), gate(required, "--head", "nowhere")]).toEqual([0, 0, 3]);
  expect(gate(required.write({ "verdict.txt": "fail" }))).toBe(1);
});

test("a rerun trusts no receipt, and its checks cannot read the signing key", () => {
  const project = onBranch({ gate: { rerun: true } });
  project.write({ ".gitignore": "verdict.txt" }).git("rm", "-q", "--cached", "verdict.txt");
  project.ok("check", "test");
  expect(gate(project.write({ "verdict.txt": "fail" }))).toBe(1);
  project.write({ "check.cjs": "process.exit(process.env.CAIRN_SIGNING_KEY ? 1 : 0)" });
  project.ok("audit", "explain", "--reason", "It looks for the key now");
  expect(project.run(["audit", "gate"], { env: { ...process.env, CAIRN_SIGNING_KEY: "key" } }).status).toBe(
    0,
  );
});

test("a required signature must be by a key of the base, and must cover the receipt", () => {
  const { publicKey } = new Project().json("audit", "key");
  const project = onBranch({ trustedKeys: [publicKey], gate: { requireSignature: true } });
  const [early, late, bundle] = ["early", "late", "bundle"].map((name) => join(scratchFolder(), name));
  project.ok("note", "n");
  project.ok("audit", "checkpoint", early);
  project.ok("check", "test");
  project.ok("audit", "checkpoint", late);
  project.ok("audit", "export", bundle);
  expect(
    [[], ["--checkpoint", early], ["--checkpoint", late], ["--dir", bundle]].map((args) =>
      gate(project, ...args),
    ),
  ).toEqual([1, 1, 0, 0]);

  const selfTrusting = onBranch().write({
    "cairn.json": { ...SWITCHABLE_CHECK["cairn.json"], trustedKeys: [publicKey] },
  });
  selfTrusting.ok("check", "test");
  selfTrusting.ok("audit", "checkpoint", late);
  expect(gate(selfTrusting, "--require-signature", "--checkpoint", late)).toBe(1);
});

test.each([
  [true, 0],
  [false, 1],
])("overrides are listed, and with allowOverrides %s it exits %i", (allowOverrides, status) => {
  const project = onBranch({ gate: { allowOverrides } });
  project.start(["a"]);
  project.ok("phase", "commit", "a", "--summary", "s", "--override", "the runner was down");
  expect(gate(project)).toBe(1);
  project.ok("check", "test");
  expect(project.cairn("audit", "gate")).toMatchObject({
    status,
    stdout: expect.stringContaining("without test: the runner was down"),
  });
});

test("a task's override is listed, even once its reason is erased", () => {
  const project = onBranch({ gate: { allowOverrides: false } });
  project.ok("task", "add", "Lexer", "--id", "lexer");
  project.ok("task", "claim", "lexer");
  project.ok("task", "complete", "lexer", "--summary", "s", "--override", "the runner was down");
  project.ok("check", "test");
  project.ok("erase", "--text", "the runner was down", "--reason", "private", "--yes");
  expect(project.cairn("audit", "gate")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Task lexer overridden by .*, without test: \[erased\]/),
  });
  expect(project.ok("task", "show", "lexer")).toMatch(/Override: \[erased\]/);
});

test("a commit with a submodule has the fingerprint of its checkout", () => {
  const project = onBranch();
  project.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    Project.repository().root,
    "inner",
  );
  project.commitAll().ok("check", "test");
  expect(gate(project, "--head", "HEAD")).toBe(0);
});
