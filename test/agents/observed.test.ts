import { expect, test } from "vitest";
import { claimsPassingTests } from "../../projections/activity/claims.js";
import { namedChecks } from "../../projections/evidence/checks.js";
import { checksRunBy } from "../../projections/evidence/shell-line.js";
import { Project } from "../support/scratch.js";
import { hook } from "./support.js";

const CHECKS = { test: "npm test", web: "cd web && make 'all checks'" };

test.each([
  ["npm test", ["test"]],
  [' cd "/the top" && npm test 2>&1\n', ["test"]],
  ["cd web && make 'all checks'", ["web"]],
  ["cd . && cd web && make 'all checks' 2>&1", ["web"]],
  ...["| tail", "|| true", "; echo $?", "&", "-- one.js", "\ntrue", "> out.txt"].map((end) => [
    `npm test ${end}`,
    [],
  ]),
  ...["cd web &&", "cd .;", "cd $HOME &&", "!", "echo", "CI=1", "true ||"].map((start) => [
    `${start} npm test`,
    [],
  ]),
])("the line %j runs the checks %j", (line, names) => {
  const found = checksRunBy(line, namedChecks(CHECKS), (folder) => [".", "/the top"].includes(folder));
  expect(found.map(({ name }) => name)).toEqual(names);
});

test("a run counts only with both hooks, its own status, and content that stayed as it was", () => {
  const project = Project.repository({ "cairn.json": { checks: CHECKS }, "a.txt": "one" });
  const call = { tool_name: "Bash", tool_input: { command: "npm test" } };
  const before = (id) => hook(project, "claude", { ...call, tool_use_id: id, hook_event_name: "PreToolUse" });
  const after = (id, more = {}) =>
    hook(project, "claude", {
      ...call,
      tool_use_id: id,
      hook_event_name: "PostToolUse",
      tool_response: { stdout: "fine" },
      ...more,
    });
  const standings = () => project.json("status").checks.map(({ standing }) => standing);

  after("unannounced");
  for (const [index, more] of [
    { tool_response: { backgroundTaskId: "b1" } },
    { tool_response: { returnCodeInterpretation: "No matches found" } },
    { hook_event_name: "PostToolUseFailure", error: "Exit code 143\nCommand timed out" },
  ].entries()) {
    expect(before(`unsure${index}`)).toEqual({});
    after(`unsure${index}`, more);
  }
  expect(standings()).toEqual([]);

  before("undone");
  project.write({ "a.txt": "two" }).write({ "a.txt": "one" });
  after("undone");
  expect(standings()).toEqual(["stale"]);

  before("steady");
  after("steady");
  after("steady");
  expect(standings()).toEqual(["fresh"]);
  expect(project.json("log", "--type", "check.ran").events).toHaveLength(2);
});

test.each([
  ["All 42 tests pass.", true],
  ["Done. **Tests:** 12 passed, 0 failed", true],
  ["`npm test` is green", true],
  ["The change passes all existing tests.", true],
  ["- `go test ./...` passed.", true],
  ["The tests should pass now.", false],
  ["The tests don't pass yet.", false],
  ["Tests: 3 passed, 2 failed", false],
  ["Run it to confirm the tests pass.", false],
  ["Do the tests pass?", false],
])("%j claims passing tests: %s", (answer, isClaim) => {
  expect(claimsPassingTests(answer)).toBe(isClaim);
});

test("with no check, a claim is held against the session's own commands", () => {
  const project = Project.repository();
  const call = { tool_name: "Bash", tool_input: { command: "pytest -q" } };
  const stop = () =>
    hook(project, "claude", { hook_event_name: "Stop", last_assistant_message: "The tests pass." });
  expect(stop()).toEqual({});
  hook(project, "claude", { ...call, hook_event_name: "PostToolUseFailure", error: "Exit code 1" });
  expect(stop().reason).toContain("pytest -q (failed with exit 1)");
  expect(stop()).toEqual({});
  expect(project.ok("status")).toContain("Claims against the record");
  hook(project, "claude", { ...call, hook_event_name: "PostToolUse" });
  expect(project.ok("status")).not.toContain("Claims against the record");
});
