import { expect, test } from "vitest";
import { everythingUnder, Project, SWITCHABLE_CHECK } from "../support/scratch.js";
import { hook } from "./support.js";

const call = (tool_name, tool_input, more = {}) => ({
  hook_event_name: "PostToolUse",
  tool_name,
  tool_input,
  ...more,
});
const list = (field) => [
  { [field]: "Write the parser", status: "completed" },
  { [field]: "Test the parser", status: "in_progress" },
  { [field]: "Rewrite it all", status: "cancelled" },
];
const task = (id, subject) => call("TaskCreate", { subject }, { tool_response: { task: { id, subject } } });
const briefOf = (project) =>
  hook(project, "codex", { hook_event_name: "SessionStart", session_id: "next" }).hookSpecificOutput
    .additionalContext;

test.each([
  [
    "claude",
    [
      task("1", "Write the parser"),
      task("2", "Test the parser"),
      call("TaskUpdate", { taskId: "1", status: "completed" }),
      call("TaskUpdate", { taskId: "2", status: "in_progress" }),
    ],
  ],
  ["codex", [call("update_plan", { plan: list("step") })]],
  ["gemini", [call("write_todos", { todos: list("description") }, { hook_event_name: "AfterTool" })]],
  ["opencode", [call("todowrite", { todos: list("content") })]],
])("the to-do list of %s is in the next brief", (agent, calls) => {
  const project = Project.repository();
  for (const payload of calls) hook(project, agent, payload);
  const brief = briefOf(project);
  expect(brief).toContain("Done, by its own list: Write the parser");
  expect(brief).toContain(`## Open to-dos of ${agent}\n- Test the parser (in progress)\n\n`);
  expect(brief).toMatch(/Next action\n.*Test the parser/);
});

test("a session that dies leaves a handoff, until a real one is written", () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  project.ok("check", "test");
  project.write({ "src/parser.ts": "" });
  const prompt = `Add a parser. ${"Mind the details. ".repeat(15)}Keep the old flag.`;
  for (const payload of [
    { hook_event_name: "UserPromptSubmit", prompt },
    call("TodoWrite", { todos: list("content") }),
    call("TodoWrite", { todos: [] }, { agent_id: "sub" }),
    call("TodoWrite", { todos: "junk" }),
    call("Write", { file_path: "src/parser.ts" }),
    call("Bash", { command: "make" }, { hook_event_name: "PostToolUseFailure", error: "Exit code 2" }),
    call("Read", { file_path: "README.md" }, { session_id: "onlooker" }),
  ])
    hook(project, "claude", payload);
  const brief = briefOf(project);
  for (const part of [
    `Asked: ${prompt}`,
    "No final answer",
    "Edited: src/parser.ts",
    "- Test the parser",
    "make (failed",
  ])
    expect(brief).toContain(part);
  expect(brief).toMatch(/## Checks[^#]*test .*stale/);

  project.ok("handoff", "--summary", "Parser written", "--next", "Test it");
  const after = briefOf(project);
  expect(after).not.toContain("no handoff");
  expect(after).toContain("- Test the parser");
});

test("a to-do is redacted, and is not kept without excerpts", () => {
  const [open, closed] = [true, false].map((excerpts) => {
    const project = Project.repository({ "cairn.json": { hooks: { excerpts } } });
    hook(project, "claude", task("1", `Rotate ghp_${"a1B2".repeat(9)}`));
    return everythingUnder(project.ledger);
  });
  expect(open).toContain("Rotate");
  expect(open).not.toContain("ghp_");
  expect(closed).not.toContain("Rotate");
});
