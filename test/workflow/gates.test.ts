import { describe, expect, test } from "vitest";
import { open } from "../support/ledgers.js";
import { Project, SWITCHABLE_CHECK } from "../support/scratch.js";

const summary = "Done";
const refused = (pattern) => ({ code: "GATE_REFUSED", message: expect.stringMatching(pattern) });

async function begin(plan, files = SWITCHABLE_CHECK) {
  const project = Project.repository(files);
  const ledger = await open({ cwd: project.root });
  await ledger.workflow.start({ goal: "Ship", plan });
  const commit = (id, rest) => ledger.phase.commit({ id, summary, ...rest });
  const verdictOf = async (id, rest) => (await commit(id, rest)).phase.closing.verdict;
  return { project, ledger, commit, verdictOf };
}

describe("a phase's gate", () => {
  test("opens only for a pass on the current content", async () => {
    const { project, ledger, commit, verdictOf } = await begin(["a"]);
    await expect(commit("a")).rejects.toMatchObject({
      ...refused(/test has not run/),
      hint: expect.stringContaining("cairn check test"),
    });
    await ledger.check({ name: "test" });
    project.write({ "verdict.txt": "fail" });
    await expect(commit("a")).rejects.toMatchObject(refused(/test is stale/));
    await ledger.check({ name: "test" });
    await expect(commit("a")).rejects.toMatchObject(refused(/test failed with exit 1/));
    project.write({ "verdict.txt": "pass" }).commitAll();
    expect(await verdictOf("a")).toBe("verified");
  });

  test("is not opened by a claim, by another command under the name, or from another folder", async () => {
    const { project, ledger, commit } = await begin(["a"], { ...SWITCHABLE_CHECK, "sub/check.cjs": "" });
    expect((await ledger.check({ name: "test", command: ["true"] })).warnings[0]).toMatch(
      /does not meet the check/,
    );
    project.at("sub").ok("check", "--name", "test", "--", "node", "check.cjs");
    await expect(commit("a", { evidence: ["passed:all tests"] })).rejects.toMatchObject(
      refused(/has not run/),
    );
  });

  test("is closed again by a later failure on the same content", async () => {
    const { ledger, commit } = await begin(["a"], { file: "" });
    await ledger.check({ name: "flaky", command: ["true"] });
    await ledger.check({ name: "flaky", command: ["false"] });
    await expect(commit("a")).rejects.toMatchObject(refused(/flaky failed/));
  });

  test("requires the plan's checks and those that ran, but not another phase's", async () => {
    const { ledger, commit, verdictOf } = await begin([{ id: "a", checks: ["lint"] }, "b"], { file: "" });
    await ledger.check({ name: "early", command: ["false"] });
    await ledger.phase.start({ id: "a" });
    await ledger.check({ name: "late", command: ["sh", "-c", "exit 3"] });
    await expect(commit("a")).rejects.toMatchObject(
      refused(/lint has not run\n.*early failed.*\n.*late failed with exit 3/),
    );
    expect(await verdictOf("b", { evidence: ["OK: by eye"] })).toBe("unverified");
  });

  test("is not opened by a check that changed the tree while it ran", async () => {
    const { ledger, commit, verdictOf } = await begin(["a"], { file: "" });
    const format = { name: "format", command: ["sh", "-c", "echo tidy > file"] };
    expect((await ledger.check(format)).warnings[0]).toMatch(/changed during the run: file/);
    await expect(commit("a")).rejects.toMatchObject(refused(/changed while it ran/));
    await ledger.check(format);
    expect(await verdictOf("a")).toBe("verified");
  });

  test("leaves out an optional check until it has run", async () => {
    const { verdictOf } = await begin(["a"], {
      "cairn.json": { checks: { e2e: { command: "false", required: false } } },
    });
    expect(await verdictOf("a")).toBe("unverified");
  });

  test("works outside git", async () => {
    const project = new Project().write(SWITCHABLE_CHECK);
    project.start(["a"]);
    project.ok("check", "test");
    project.write({ other: "" });
    expect(project.cairn("phase", "commit", "a", "--summary", summary).status).toBe(1);
    project.ok("check", "test");
    expect(project.ok("phase", "commit", "a", "--summary", summary)).toContain("completed, verified");
  });
});

test("an override is shown ever after, even once the phase is redone", async () => {
  const { project, ledger, verdictOf } = await begin(["a"]);
  expect(await verdictOf("a", { override: "CI is down" })).toBe("overridden");
  await ledger.phase.reopen({ id: "a", reason: "CI is back" });
  await ledger.check({ name: "test" });
  expect(await verdictOf("a")).toBe("verified");
  const views = () =>
    [["status"], ["resume"], ["log"], ["workflow", "report"]].map((args) =>
      project.ok(...args).includes("CI is down"),
    );
  expect(views()).toEqual([true, true, true, true]);
  await ledger.workflow.finish({ summary });
  expect(views()).toEqual([true, true, true, true]);
});

describe("finish", () => {
  test("needs every phase closed, and every phase's checks on the final content", async () => {
    const { project, ledger, commit } = await begin(
      [
        { id: "a", checks: ["lint"] },
        { id: "b", checks: ["never"] },
      ],
      { file: "" },
    );
    await ledger.check({ name: "lint", command: ["true"] });
    await commit("a");
    await expect(ledger.workflow.finish({ summary })).rejects.toMatchObject(refused(/phase b is pending/));
    await ledger.phase.skip({ id: "b", reason: "Not needed" });
    project.write({ file: "late edit" });
    await expect(ledger.workflow.finish({ summary })).rejects.toMatchObject({
      hint: expect.stringContaining("cairn check --name lint -- true"),
    });
    await ledger.check({ name: "lint", command: ["true"] });
    expect((await ledger.workflow.finish({ summary })).report.verdict).toBe("verified");
  });

  test("is not got round by skipping the phase whose check failed", async () => {
    const { ledger } = await begin(["a"], { file: "" });
    await ledger.phase.start({ id: "a" });
    await ledger.check({ name: "test", command: ["false"] });
    await ledger.phase.skip({ id: "a", reason: "Too hard" });
    await expect(ledger.workflow.finish({ summary })).rejects.toMatchObject(refused(/test failed/));
  });

  test("closes work with no receipt as unverified", async () => {
    const { project } = await begin(undefined, { file: "" });
    const report = project.ok("finish", "--summary", summary, "--evidence", "passed:npm test");
    expect(report).toMatch(/finished, unverified[\s\S]*Claimed, with no receipt \(passed\): npm test/);
  });

  test("reports in seven parts, with each phase's own receipt", async () => {
    const { project, ledger, commit } = await begin(["a"]);
    const early = await ledger.check({ name: "test" });
    await commit("a", { why: "It is simpler" });
    await ledger.note({ text: "Is the limit right?", attention: "review", risks: ["Slow"] });
    project.write({ "new.ts": "" });
    const late = await ledger.check({ name: "test" });
    const { report } = await ledger.workflow.finish({ summary, why: "Users asked", next: "Deploy" });
    expect(report).toMatchObject({
      changed: { summary, files: { paths: ["new.ts"] } },
      why: "Users asked",
      evidence: {
        checks: [
          { phase: "a", receipt: { id: early.id } },
          { phase: null, receipt: { id: late.id } },
        ],
      },
      decisionsKept: [{ text: "It is simpler" }],
      decisionsAwaitingReview: ["Is the limit right?"],
      notSaved: { uncommitted: { paths: ["new.ts"] } },
      risks: ["Slow"],
      next: "Deploy",
    });
    expect(project.ok("workflow", "report").match(/^## \d/gm)).toHaveLength(7);
  });
});

test("phases wait for their dependencies, and move only as they may", async () => {
  const { ledger, commit } = await begin(["build", { id: "test", dependsOn: ["build"] }], { file: "" });
  const { phase } = ledger;
  await expect(phase.start({ id: "test" })).rejects.toMatchObject({ code: "DEPENDENCY_OPEN" });
  await expect(commit("test")).rejects.toMatchObject({ code: "DEPENDENCY_OPEN" });
  await expect(phase.start({ id: "biuld" })).rejects.toMatchObject({
    code: "NOT_FOUND",
    hint: expect.stringMatching(/^Did you mean "build"/),
  });
  expect((await phase.start({ id: "Build" })).id).not.toBeNull();
  expect((await phase.start({ id: "build" })).id).toBeNull();
  expect((await phase.block({ id: "build", reason: "No key" })).nextAction).toMatch(
    /Resolve what blocks phase build/,
  );
  await expect(commit("build")).rejects.toMatchObject(refused(/blocked: No key/));
  await phase.start({ id: "build" });
  await commit("build");
  await expect(commit("build")).rejects.toMatchObject({ code: "INVALID_TRANSITION" });
  const added = await phase.add({ title: "Write docs", dependsOn: ["test"], checks: ["Lint"] });
  expect(added.phase).toMatchObject({ id: "write-docs", dependsOn: ["test"], checks: ["lint"] });
  expect(added.workflow.phases.map(({ status }) => status)).toEqual(["completed", "pending", "pending"]);
});
