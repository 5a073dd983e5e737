import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { open } from "../support/ledgers.js";
import { everythingUnder, Project } from "../support/scratch.js";

const RULES = "# Paging\n\n## Constraints\n\nNever change the shape of the array.\n\n";
const BUILD =
  "## Phase 1: Build\n\n| Limit | Most |\n|---|---|\n| `size` | 100 |\n\n- It pages\n- It counts\n\n";
const DOCS = "## Phase 2: Docs\n\nDescribe the header.\n\nChecks: lint\n\n";
const PLAN = RULES + BUILD + DOCS;

async function started(plan = PLAN) {
  const project = Project.repository({ "PLAN.md": plan, "a.txt": "" });
  project.ok("start", "--plan", "PLAN.md");
  const ledger = await open({ cwd: project.root });
  const phases = async () => (await ledger.phase.list()).phases.map(({ id, status }) => `${id} ${status}`);
  return { project, ledger, phases, edit: (text) => project.write({ "PLAN.md": text }) };
}

describe("an id that is made from a title", () => {
  const SECRETIVE =
    "# G\n\n## Phase 1: Refund Acme\n\n- Paid\n\n## Phase 2: Tell Acme {#tell}\n\nDepends on: Phase 1\n";

  test("is read and typed, and leaves no word behind when the title is erased", async () => {
    const { project, ledger, phases, edit } = await started(SECRETIVE);
    await ledger.phase.add({ title: "Refund Acme", dependsOn: ["refund-acme"] });
    edit(`${SECRETIVE}\n## Phase 3: Bill Acme\n\nDepends on: Phase 4\n\n## Phase 4: Call Acme\n`);
    await ledger.phase.start({ id: "refund-acme" });
    const { question } = await ledger.decision.ask({ question: "In full?", blocking: true });
    expect(question.phase).toBe("refund-acme");
    const commit = () => ledger.phase.commit({ id: "refund-acme", summary: "Done" });
    await expect(commit()).rejects.toThrow("has no answer");
    expect((await ledger.phase.list()).phases.map(({ id, dependsOn }) => [id, ...dependsOn])).toEqual([
      ["refund-acme"],
      ["tell", "refund-acme"],
      ["refund-acme-2", "refund-acme"],
      ["bill-acme", "call-acme"],
      ["call-acme"],
    ]);
    await ledger.task.import({ file: SECRETIVE });
    expect((await ledger.task.show({ id: "refund-acme" })).title).toBe("Refund Acme");

    const keys = (await ledger.phase.list()).phases.map(({ key }) => key);
    expect((await ledger.erase({ text: "Acme", reason: "Private", yes: true })).remaining).toEqual([]);
    expect(everythingUnder(project.ledger)).not.toMatch(/acme/i);
    expect(await phases()).toEqual(keys.map((key, index) => `${key} ${index ? "pending" : "in_progress"}`));
    await expect(commit()).rejects.toThrow("has no answer");

    edit(SECRETIVE.replace("Paid", "Paid twice"));
    expect((await phases()).slice(0, 2)).toEqual([`${keys[0]} in_progress`, "tell pending"]);
  });
});

describe("a brief of a long plan", () => {
  const filler = (word) =>
    Array.from(
      { length: 80 },
      (_, index) => `The ${word} number ${index} is described here at some length.`,
    ).join("\n\n");

  test("keeps what bears on the phase under its heading, the criteria once, and the state of the tree", async () => {
    const phase = `## Phase 1: Rotate tokens\n\n${filler("case").slice(0, 1500)}\n\n- It logs each rotation\n\n`;
    const { project, ledger } = await started(
      `# Auth\n\n## Design\n\n${filler("screen")}\n\n### Vault\n\nOld tokens stay valid for an hour.\n\n${phase}${DOCS}`,
    );
    project.write({ "a.txt": "edited" });
    const { brief, omitted } = await ledger.resume();
    expect(omitted["parts of the plan"]).toBeGreaterThan(0);
    expect(brief).toContain("### Vault\n    Old tokens stay valid");
    expect(brief.split("It logs each rotation")).toHaveLength(2);
    expect(brief).toContain("`a.txt`");
  });
});

describe("a stored plan", () => {
  test("is shown and found when its file is gone, and can be erased", async () => {
    const { project, ledger } = await started();
    rmSync(join(project.root, "PLAN.md"));
    expect(await ledger.plan.show()).toEqual({ source: "PLAN.md", text: PLAN });
    expect((await ledger.plan.show({ phase: "build" })).text).toContain("| `size` | 100 |");
    for (const query of ["array shape", "describe header"])
      expect((await ledger.recall({ query })).hits).toMatchObject([{ kind: "plan" }]);
    await ledger.erase({ text: "shape of the array", reason: "Private", yes: true });
    expect(everythingUnder(project.ledger)).not.toContain("shape of the array");
  });

  test("gives the brief its rules and the whole phase, each once", async () => {
    const { brief } = await (await started()).ledger.resume();
    for (const part of ["Never change the shape", "| `size` | 100 |", "It counts", "PLAN.md", "Paging"])
      expect(brief.split(part)).toHaveLength(2);
  });

  test("that does not fit keeps what binds the work, and names the command for the rest", async () => {
    const background = Array.from({ length: 300 }, (_, index) => `History ${index} of the service.`).join(
      "\n\n",
    );
    const { brief, tokens } = await (
      await started(`# Paging\n\n## Background\n\n${background}\n\n${PLAN.slice(10)}`)
    ).ledger.resume();
    expect(brief).toContain("Never change the shape");
    expect(brief).toMatch(/parts of the plan \(\d+: `cairn plan show`\)/);
    expect(tokens).toBeLessThanOrEqual(2000);
  });
});

describe("an edited plan", () => {
  test("is followed at once, keeps what is done, and is recorded by the next write", async () => {
    const { ledger, phases, edit } = await started();
    await ledger.phase.commit({ id: "build", summary: "x" });
    edit(
      `${RULES}${BUILD.replace("Build", "Build it")}## Phase 2: Test\n\n- It is covered\n\n${DOCS.replace("2", "3")}`,
    );
    const head = await ledger.head();
    expect(await phases()).toEqual(["build completed", "test pending", "docs pending"]);
    expect((await ledger.status()).currentPhase).toBe("test");
    expect(await ledger.head()).toEqual(head);
    await ledger.phase.start({ id: "test" });
    edit("");
    expect(await phases()).toEqual(["build completed", "test in_progress", "docs pending"]);
    expect((await ledger.resume()).brief).toContain("is not followed");
  });

  test("shows in the report what it dropped", async () => {
    const { project, ledger, edit } = await started();
    edit(RULES + BUILD.replace("- It counts\n", "").replace("- It pages", "- [x] It pages"));
    await ledger.phase.commit({ id: "build", summary: "x" });
    const { report } = await ledger.workflow.finish({ summary: "x" });
    expect(report.evidence.dropped.map(({ phase, text }) => `${phase}: ${text}`)).toEqual([
      "build: It counts",
      "docs: lint",
    ]);
    expect(project.ok("report")).toContain("It counts");
  });

  test("leaves alone what commands added or revised", async () => {
    const { ledger, phases, edit } = await started();
    await ledger.phase.add({ title: "Ship" });
    await ledger.phase.revise({ id: "build", acceptance: ["It pages"], reason: "Counting is slow" });
    edit(PLAN.replace("the header", "both headers"));
    const { workflow } = await ledger.phase.start({ id: "build" });
    expect(await phases()).toEqual(["build in_progress", "docs pending", "ship pending"]);
    expect(workflow).toMatchObject({ dropped: [{ text: "It counts", reason: "Counting is slow" }] });
    expect(workflow.phases[0].acceptance).toEqual(["It pages"]);
  });

  test("is not followed from another branch", async () => {
    const { project, phases, edit } = await started();
    project.git("branch", "other");
    project.git("checkout", "-q", "other");
    edit(RULES + BUILD);
    expect(await phases()).toEqual(["build pending", "docs pending"]);
  });

  test("can be given by command, and may not make a cycle", async () => {
    const { ledger, phases } = await started();
    await ledger.plan.revise({
      plan: ["Build", { title: "Ship", dependsOn: ["build"] }],
      source: "https://example.com/issues/1",
    });
    expect(await phases()).toEqual(["build pending", "docs skipped", "ship pending"]);
    await expect(ledger.phase.revise({ id: "build", dependsOn: ["ship"] })).rejects.toMatchObject({
      code: "INVALID_PLAN",
    });
  });
});

describe("the brief", () => {
  test("names HEAD, and work that is not committed or is stashed", async () => {
    const { project, ledger } = await started();
    project.write({ "a.txt": "an attempt" }).git("stash", "push", "-qm", "first attempt");
    project.write({ "b.txt": "" });
    await ledger.handoff({ summary: "Half", next: "More" });
    const { brief } = await ledger.resume();
    for (const part of [project.git("rev-parse", "--short", "HEAD").trim(), "first attempt", "`b.txt`"])
      expect(brief).toContain(part);
  });

  test.each([["rebase"], ["merge", "--no-edit"]])(
    "does not take a teammate's files for its own after a %s",
    async (...command) => {
      const { project, ledger } = await started();
      project.git("checkout", "-qb", "work");
      project.write({ "mine.txt": "" }).commitAll().git("checkout", "-q", "main");
      project.write({ "theirs.txt": "" }).commitAll().git("checkout", "-q", "work");
      project.git(...command, "main");
      const { brief } = await ledger.resume();
      expect(brief).toContain("mine.txt");
      expect(brief).not.toContain("theirs.txt");
    },
  );

  test("warns of two agents only if neither handed off", async () => {
    const { project, ledger } = await started();
    const edit = (session) => {
      const call = {
        hook_event_name: "PostToolUse",
        session_id: session,
        tool_use_id: session,
        tool_name: "Edit",
      };
      project.run(["hook", "claude"], {
        input: JSON.stringify({
          ...call,
          tool_input: { file_path: join(project.root, "a.txt") },
          tool_response: {},
        }),
      });
    };
    edit("first");
    await ledger.handoff({ summary: "Half", next: "More" });
    edit("second");
    expect((await ledger.resume()).brief).not.toContain("two agents");
    edit("third");
    expect((await ledger.resume()).brief).toContain("two agents");
  });
});
