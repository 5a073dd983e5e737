import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { open } from "../support/ledgers.js";
import { BROKEN, begun, opened, refusal } from "../support/node-project.js";
import { Project } from "../support/scratch.js";

async function brokenOnBranch() {
  const work = await opened();
  work.project.git("checkout", "-qb", "feature");
  await work.ledger.workflow.start({ goal: "Feature", plan: ["build"] });
  work.project.write(BROKEN).commitAll();
  await work.check();
  return work;
}

test("another branch shows the last known state, and its passes close nothing", async () => {
  const { project, ledger, check } = await brokenOnBranch();
  project.git("checkout", "-q", "main");
  expect(await check()).toMatchObject({ outcome: "passed", workflow: null });
  expect(await ledger.status()).toMatchObject({
    elsewhere: "on the branch feature",
    checks: [{ standing: "failed" }],
  });
  expect((await ledger.resume()).brief).toContain("last known state");
  for (const override of [undefined, "It passes here"]) {
    await expect(ledger.phase.commit({ id: "build", summary: "x", override })).rejects.toMatchObject(
      refusal(/on the branch feature/),
    );
    await expect(ledger.workflow.finish({ summary: "x", override })).rejects.toMatchObject(
      refusal(/cannot close here/),
    );
  }
});

test("a pass stays the last known state, whatever another branch edits or hands off", async () => {
  const { project, ledger, check } = await brokenOnBranch();
  project.write({ "add.js": "exports.add = (a, b) => b + a;\n" }).commitAll();
  await check();
  project.git("checkout", "-q", "main");
  await ledger.handoff({ summary: "Elsewhere", next: "Go back" });
  expect((await ledger.status()).checks).toMatchObject([{ standing: "fresh", content: "last known" }]);
});

test("the current branch picks among open workflows", async () => {
  const { project, ledger } = await brokenOnBranch();
  project.git("checkout", "-qb", "hotfix", "main");
  await ledger.workflow.start({ goal: "Hotfix" });
  expect((await ledger.status()).workflow.goal).toBe("Hotfix");
  project.git("checkout", "-q", "feature");
  expect(await ledger.status()).toMatchObject({ workflow: { goal: "Feature" }, elsewhere: null });
});

test("a workflow follows a branch that is made from its own, and a rename, and then leaves the old one", async () => {
  const { project, ledger, check, finish } = await begun();
  project.git("checkout", "-qb", "first");
  project.git("branch", "-m", "second");
  project.git("switch", "-qc", "third");
  expect((await check()).workflow).not.toBeNull();
  project.git("checkout", "-q", "main");
  await expect(finish()).rejects.toMatchObject(refusal(/on the branch third/));
  project.git("checkout", "-q", "third");
  expect(await finish()).toBe("verified");
  expect((await ledger.workflow.list()).closed).toMatchObject([{ branch: "third" }]);
});

test("it does not follow a checkout of a branch that already existed, or of a commit", async () => {
  const { project, ledger, finish } = await opened();
  project.git("branch", "older");
  await ledger.workflow.start({ goal: "Ship" });
  for (const target of ["older", "--detach"]) {
    project.git("checkout", "-q", target);
    await expect(finish()).rejects.toMatchObject(refusal(/on the branch main/));
  }
});

test("another worktree cannot close it until it is moved there", async () => {
  const { project } = await begun();
  const other = project.worktree("other");
  other.ok("check", "test");
  expect(other.cairn("finish", "--summary", "x")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/in another worktree[\s\S]*workflow move/),
  });
  other.ok("workflow", "move");
  expect(other.json("finish", "--summary", "x").report.verdict).toBe("verified");
});

test("a renamed folder takes its workflow along with one command", async () => {
  const { project, ledger } = await begun();
  await ledger.close();
  const renamed = new Project(`${project.root}-renamed`);
  renameSync(project.root, renamed.root);
  const reopened = await open({ cwd: renamed.root });
  expect((await reopened.status()).nextCommand).toBe("cairn workflow move");
  expect((await reopened.workflow.move()).elsewhere).toBeNull();
});
