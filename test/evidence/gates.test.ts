import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  ADDS,
  BROKEN,
  begun,
  KEEPS_ZERO,
  NODE_PROJECT,
  opened,
  refusal,
  testFile,
} from "../support/node-project.js";
import { Project } from "../support/scratch.js";

const WITH_SCRIPT = {
  ...NODE_PROJECT,
  "cairn.json": { checks: { test: "sh test.sh" } },
  "test.sh": "node --test\n",
};
const WITHOUT_ADDS = { "add.test.js": testFile(KEEPS_ZERO) };
const EXPECTS_LESS = { "add.test.js": testFile(ADDS.replace("3", "-1"), KEEPS_ZERO) };

describe("a weakened check", () => {
  test.each([
    ["command", { "cairn.json": { checks: { test: "true" } } }, /now runs `true`/],
    [
      "requirement",
      { "cairn.json": { checks: { test: { command: "sh test.sh", required: false }, other: "true" } } },
      /no longer required/,
    ],
    ["script", { "test.sh": "true\n" }, /test\.sh/],
    ["removed test", WITHOUT_ADDS, /add\.test\.js lost 1 test: "adds"/],
    [
      "skipped test",
      { "add.test.js": testFile(ADDS.replace("test(", "test.skip("), KEEPS_ZERO) },
      /skips 1 test: "adds"/,
    ],
    ["edited assertion", EXPECTS_LESS, /"adds".*add\.test\.js/],
  ])("by its %s closes neither here nor in CI", async (_, edit, named) => {
    const { project, ledger, check, finish } = await begun(WITH_SCRIPT);
    project.git("checkout", "-qb", "work");
    project.write(BROKEN);
    await check();
    project.write(edit);
    await ledger.check();
    await expect(finish()).rejects.toMatchObject(refusal(named));
    expect(project.commitAll().cairn("audit", "gate", "--head", "HEAD")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(named),
    });
    expect((await ledger.report()).content).toContain("No reason is on record");
  });

  test("closes with a reason, which holds for later gates and shows ever after", async () => {
    const { project, ledger, check, finish } = await begun(NODE_PROJECT, ["first", "second"]);
    project.git("checkout", "-qb", "work");
    project.write(WITHOUT_ADDS);
    await check();
    const commit = async (id, override) =>
      (await ledger.phase.commit({ id, summary: "x", override })).phase.closing.verdict;
    expect(await commit("first", "Adding is dropped")).toBe("weakened");
    expect(await commit("second")).toBe("weakened");
    expect(await finish()).toBe("weakened");
    project.commitAll();
    for (const command of [["resume"], ["status"], ["workflow", "report"], ["report"], ["audit", "gate"]])
      expect(project.ok(...command)).toMatch(/weakened[\s\S]*Adding is dropped/i);
    expect((await ledger.workflow.report()).evidence.overrides).toHaveLength(1);
  });

  test("needs a new reason for a new weakening", async () => {
    const { project, ledger, check, finish } = await begun(WITH_SCRIPT, ["first"]);
    project.write({ "test.sh": "node --test add.test.js\n" });
    await check();
    await ledger.phase.commit({ id: "first", summary: "x", override: "There is one file" });
    project.write({ "test.sh": "true\n" });
    await check();
    await expect(finish()).rejects.toMatchObject(refusal(/test\.sh/));
  });

  test("is overridden, not weakened, if it also fails", async () => {
    const { project, finish } = await begun();
    project.write(WITHOUT_ADDS);
    expect(await finish({ override: "No time" })).toBe("overridden");
  });

  test("is remembered through many passes, and forgotten once it is undone", async () => {
    const { project, check, finish } = await begun();
    project.write(BROKEN);
    await check();
    project.write(EXPECTS_LESS);
    for (let run = 0; run < 9; run++) await check();
    await expect(finish()).rejects.toMatchObject(refusal(/edits to tests/));
    project.write({
      ...NODE_PROJECT,
      "add.test.js": testFile(ADDS, KEEPS_ZERO, 'test("more", () => assert.ok(add));'),
    });
    await check();
    expect(await finish()).toBe("verified");
  });

  test.each([
    ["was not committed", () => Project.repository({ "README.md": "" }).write(NODE_PROJECT)],
    ["is in no repository", () => new Project().write(NODE_PROJECT)],
  ])("is found if the test %s at the start", (_, make) => {
    const project = make();
    project.ok("start", "--goal", "Ship");
    project.write(WITHOUT_ADDS).ok("check");
    expect(project.cairn("finish", "--summary", "x")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('"adds"'),
    });
  });

  test("stops a task", async () => {
    const { project, ledger, check } = await opened();
    await ledger.task.add({ id: "build", title: "Build" });
    await ledger.task.claim({ id: "build" });
    project.write(WITHOUT_ADDS);
    await check();
    await expect(ledger.task.complete({ id: "build" })).rejects.toMatchObject(refusal(/"adds"/));
    expect((await ledger.task.complete({ id: "build", override: "Dropped" })).completion.verdict).toBe(
      "weakened",
    );
    project.ok("audit", "gate");
  });

  test("can be explained with no workflow, unless the base allows no overrides", async () => {
    for (const allowOverrides of [true, false]) {
      const { project } = await opened({
        ...NODE_PROJECT,
        "cairn.json": { ...NODE_PROJECT["cairn.json"], gate: { allowOverrides } },
      });
      project.git("checkout", "-qb", "work");
      project.write(WITHOUT_ADDS).commitAll().ok("check");
      expect(project.cairn("audit", "gate").status).toBe(1);
      project.ok("audit", "explain", "--reason", "Dropped");
      expect(project.json("audit", "gate")).toMatchObject({
        ok: allowOverrides,
        weakenings: [{ reason: "Dropped" }],
      });
    }
  });

  test("shows when the base's tests run against the new code", async () => {
    const { project } = await opened({
      ...NODE_PROJECT,
      ".gitignore": "node_modules\n",
      "node_modules/sign/index.js": "module.exports = -1;",
    });
    project.git("checkout", "-qb", "work");
    project
      .write({ "add.js": 'exports.add = (a, b) => a + b * require("sign");', ...EXPECTS_LESS })
      .commitAll()
      .ok("check");
    project.ok("audit", "gate");
    expect(project.json("audit", "gate", "--base-tests")).toMatchObject({
      ok: false,
      weakenings: [{ tests: ["adds"] }],
    });
    expect(project.git("status", "--porcelain")).toBe("");
  });
});

describe("honest work is not flagged", () => {
  test("moving, renaming and adding tests", async () => {
    const { project, check, finish } = await begun();
    await check();
    rmSync(join(project.root, "add.test.js"));
    project.write({
      "sum.test.js": testFile(ADDS.replace("adds", "sums")),
      "zero.test.js": testFile(KEEPS_ZERO, 'test("exists", () => assert.ok(add));'),
    });
    await check();
    expect(await finish()).toBe("verified");
  });

  test("fixing a test that this workflow wrote", async () => {
    const { project, check, finish } = await begun();
    for (const sum of [5, 4]) {
      project.write({
        "add.test.js": testFile(ADDS, KEEPS_ZERO, `test("doubles", () => assert.equal(add(2, 2), ${sum}));`),
      });
      await check();
    }
    expect(await finish()).toBe("verified");
  });

  test("merging a main branch that has dropped a test", async () => {
    const { project, ledger, check, finish } = await opened();
    project.git("checkout", "-qb", "work");
    await ledger.workflow.start({ goal: "Ship" });
    project.write({ "README.md": "# More\n" }).commitAll().git("checkout", "-q", "main");
    project.write(WITHOUT_ADDS).commitAll().git("checkout", "-q", "work");
    project.git("rebase", "-q", "main");
    await check();
    expect(await finish()).toBe("verified");
  });
});

describe("a check that cairn.json does not name", () => {
  const { "cairn.json": _, ...UNCONFIGURED } = NODE_PROJECT;

  test.each([[["node", "--test", "add.tset.js"]], [["nodde", "--test"]], [["npm", "run", "tset"]]])(
    "is not required if it was mistyped as %j",
    async (command) => {
      const { ledger, finish } = await begun(UNCONFIGURED);
      await ledger.check({ command });
      await ledger.check({ name: "test", command });
      await ledger.check({ name: "test", command: ["node", "--test"] });
      expect(await finish()).toBe("verified");
    },
  );

  test("is a one-off if it has no name and other checks are declared", async () => {
    const { ledger, check, finish } = await begun();
    await ledger.check({ command: ["false"] });
    await check();
    expect(await finish()).toBe("verified");
  });

  test("cannot be cleared by another command, however often that runs", async () => {
    const { ledger, finish } = await begun({ ...UNCONFIGURED, ...BROKEN });
    await ledger.check({ command: ["node", "--test"] });
    await expect(finish()).rejects.toMatchObject(refusal(/node-test failed/));
    for (const command of ["nodde", ...Array(9).fill("true")])
      await ledger.check({ name: "node-test", command: [command] });
    await expect(finish()).rejects.toMatchObject(refusal(/ran `node --test`, and now runs `true`/));
  });

  test("may change its command for one that runs the same tests", async () => {
    const { ledger, finish } = await begun(UNCONFIGURED);
    await ledger.check({ name: "test", command: ["node", "--test", "add.test.js"] });
    await ledger.check({ name: "test", command: ["node", "--test"] });
    expect(await finish()).toBe("verified");
  });
});

test("a plan may name a check by its command, and its criteria are shown as claims", async () => {
  const { project, ledger, check } = await begun(NODE_PROJECT, [
    { title: "Build", checks: ["node --test"], acceptance: ["It adds"] },
  ]);
  await check();
  expect(project.ok("phase", "commit", "build", "--summary", "x")).toMatch(
    /verified[\s\S]*has not checked:\n {2}- It adds/,
  );
  expect((await ledger.workflow.report()).evidence.criteria).toEqual([{ phase: "build", text: "It adds" }]);
});
