import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, PACKAGE_ROOT, Project } from "../support/scratch.js";
import { addExample, assistant } from "./support.js";

/** With this first on the command line, loading the compiler is fatal. */
const NO_COMPILER = `const Module = require("module"), load = Module._load;
  Module._load = (name, ...rest) => name === "ts-morph" ? process.exit(99) : load(name, ...rest);`;

test("the example's findings hold up a phase, lead the next action, and clear once it is repaired", () => {
  const project = assistant().write({
    "cairn.json": { checks: { graph: ["node", CLI, "graph", "check", "--fail-on", "low"] } },
  });
  project.start({ phases: [{ id: "build", title: "Build" }] });
  project.ok("phase", "start", "build");
  const { findings } = project.json("graph", "scan");
  expect(findings.map(({ rule, subject }) => `${rule} ${subject}`)).toEqual(
    ["input-validation", "permission-check", "audit-log", "secret-redaction", "refusal-test"].map(
      (rule) => `${rule} tool:create_issue`,
    ),
  );
  const [{ id }] = findings;
  expect(project.json("status").nextAction).toContain(`cairn graph repair ${id}`);
  expect(project.ok("graph", "repair")).toMatch(
    new RegExp(`src/create-issue.ts:5.*cairn graph verify ${id}`, "s"),
  );
  expect(project.cairn("graph", "verify", id).status).toBe(1);
  expect(project.cairn("check", "graph").status).toBe(1);
  expect(project.cairn("phase", "commit", "build", "--summary", "Done").status).toBe(1);

  addExample(project, "repair");
  expect(project.ok("graph", "verify", id)).toMatch(/^Repaired/);
  expect(project.ok("resume")).toContain("npm run test -- test/create-issue.test.ts");
  project.ok("check", "graph");
  project.ok("phase", "commit", "build", "--summary", "Done");
});

test("the example's own test fails before the repair, and passes after it", () => {
  const project = addExample(addExample(new Project(), "repair"), "unsafe");
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(project.root, "node_modules"));
  const run = () =>
    spawnSync(process.execPath, ["--import", "tsx", "test/create-issue.test.ts"], { cwd: project.root })
      .status;
  expect(run()).toBe(1);
  addExample(project, "repair");
  expect(run()).toBe(0);
});

test("an empty graph fails the gate, and says why", () => {
  const project = Project.repository();
  expect(project.cairn("graph", "check")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("nothing for the rules to judge"),
  });
  project.ok("graph", "check", "--allow-empty");
});

test("a trace leads to the agent's edit, and only a scan loads the compiler", () => {
  const project = Project.repository({ "guard.cjs": NO_COMPILER });
  const env = { ...process.env, NODE_OPTIONS: "--require ./guard.cjs" };
  const hook = (payload) => {
    const input = JSON.stringify({ session_id: "s1", cwd: project.root, ...payload });
    expect(project.run(["hook", "claude"], { input, env }).status).toBe(0);
  };
  const edit = (file) =>
    hook({
      hook_event_name: "PostToolUse",
      tool_name: "Write",
      tool_use_id: file,
      tool_input: { file_path: join(project.root, file) },
      tool_response: {},
    });
  project.ok("graph", "scan");
  hook({ hook_event_name: "UserPromptSubmit", prompt: "Add an issue tool" });
  addExample(project, "unsafe");
  for (const file of ["src/assistant.ts", "src/main.ts"]) edit(file);
  expect(project.run(["status"], { env }).stdout).toContain(
    "Edited since the last scan: src/main.ts, src/assistant.ts",
  );
  expect(project.run(["graph", "findings"], { env }).status).toBe(99);

  const [{ id }] = project.json("graph", "findings").findings;
  const { steps } = JSON.parse(project.run(["graph", "trace", id, "--json"], { env }).stdout);
  expect(steps.slice(0, 3)).toMatchObject([
    { summary: "was asked: Add an issue tool" },
    { summary: "Write src/assistant.ts", session: "s1" },
    { summary: expect.stringContaining("The tool create_issue was added.") },
  ]);
  expect(steps.at(-1).summary).toBe("the finding was opened");
  expect(project.run(["status"], { env }).stdout).not.toContain("Edited since");
});
