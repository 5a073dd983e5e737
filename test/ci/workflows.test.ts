import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { textOf } from "../support/manual.js";
import { PACKAGE_ROOT, Project } from "../support/scratch.js";
import { lacksTools, toolPath } from "../support/tools.js";
import { yamlOf } from "./support.js";

const EXAMPLE = "examples/github-actions/cairn-gate.yml";
const WORKFLOWS = [
  EXAMPLE,
  ...readdirSync(join(PACKAGE_ROOT, ".github/workflows")).map((name) => `.github/workflows/${name}`),
];
const action = yamlOf("action.yml");

function lint(workflows) {
  const files = workflows.map((text, index) => [`.github/workflows/${index}.yml`, text]);
  const project = Project.repository({
    ...Object.fromEntries(files),
    "cairn/action.yml": textOf("action.yml"),
  });
  const { status, stdout } = spawnSync(toolPath("actionlint"), ["-shellcheck", toolPath("shellcheck")], {
    cwd: project.root,
    encoding: "utf8",
  });
  return { status, stdout };
}

test.skipIf(lacksTools)(
  "actionlint accepts the workflows, the example's inputs and the Action's steps",
  () => {
    const withLocalAction = textOf(EXAMPLE).replace(/OWNER\/cairn@0+/, "./cairn");
    // It reads the steps of workflows alone, so the Action's are put into one.
    const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: "string" }]));
    const asWorkflow = {
      on: { workflow_call: { inputs } },
      jobs: { gate: { "runs-on": "ubuntu-latest", steps: action.runs.steps } },
    };
    expect(lint([...WORKFLOWS.map(textOf), withLocalAction, stringify(asWorkflow)])).toEqual({
      status: 0,
      stdout: "",
    });
    expect(lint([withLocalAction.replace("setup:", "set-up:")]).stdout).toContain('"set-up" is not defined');
  },
);

test("no expression is pasted into a script, and other actions are used by commit", () => {
  const jobs = [EXAMPLE, ".github/workflows/release.yml"].flatMap((path) => Object.values(yamlOf(path).jobs));
  const steps = [action.runs, ...jobs].flatMap(({ steps }) => steps);
  expect(steps.length).toBeGreaterThan(10);
  expect(steps.filter(({ run, uses }) => (run ? run.includes("${{") : !/@[0-9a-f]{40}$/.test(uses)))).toEqual(
    [],
  );
});
