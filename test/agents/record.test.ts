import { expect, test } from "vitest";
import { usersWords } from "../../src/features/agents/prompts.js";
import { Project, SWITCHABLE_CHECK } from "../support/scratch.js";
import { hook, recorded, withLedger } from "./support.js";

const COPILOT = { timestamp: "2027-01-02T10:00:00.000Z" };
const write = { tool_name: "Write", tool_use_id: "w", tool_input: { file_path: "gen/a.ts" } };

test("only the user's words are recorded as a prompt", async () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  const prompt = (text) => hook(project, "gemini", { hook_event_name: "BeforeAgent", prompt: text });
  prompt(`<hook_context># Cairn brief${" x".repeat(2000)}</hook_context>\n\nFix the login`);
  hook(project, "gemini", { hook_event_name: "AfterTool", ...write });
  const { reason } = hook(project, "gemini", { hook_event_name: "AfterAgent" });
  expect(reason).toContain("cairn check");
  prompt(reason);
  hook(project, "opencode", { hook_event_name: "UserPromptSubmit", prompt: '"Say \\"hi\\" twice"' });
  const prompts = await recorded(project, "prompted");
  expect(prompts.map(({ data }) => data.text)).toEqual(["Fix the login", 'Say "hi" twice']);
  expect(usersWords(`Stop hook feedback:\n${reason}`)).toBeNull();
  for (const text of ["Cairn: what is it?", `Why "${reason}"?`, "<hook_context> is a tag"])
    expect(usersWords(text)).toBe(text);
});

test("a blocked call is on record, and not as a failure", async () => {
  const project = Project.repository();
  const policy = { title: "Frozen", reason: "Generated", policy: "block", paths: ["gen/**"] };
  const { id } = await withLedger(project, (ledger) => ledger.decision.record(policy));
  project.ok("decision", "approve", id, "--actor", "owner");
  hook(project, "opencode", { hook_event_name: "PreToolUse", ...write });
  hook(project, "opencode", { hook_event_name: "PostToolUseFailure", ...write, error: "Frozen" });
  const create = { tool_name: "Write", tool_input: { path: "gen/b.ts" } };
  expect(hook(project, "claude", { ...COPILOT, hook_event_name: "PreToolUse", ...create })).toMatchObject({
    permissionDecision: "deny",
  });
  expect(await recorded(project)).toEqual([]);
  expect(project.json("log", "--type", "_agent.tool_blocked").events).toMatchObject([
    { actor: "opencode", data: { files: ["gen/a.ts"], reason: expect.stringContaining("Frozen") } },
    { actor: "copilot", data: { files: ["gen/b.ts"] } },
  ]);
});

test("Copilot CLI is told from Claude Code, and its exit codes are read", async () => {
  const project = Project.repository();
  const outputs = ["boom\n<exited with exit code 2>", "<shellId: 0 completed with exit code 0>\n", "running"];
  for (const text_result_for_llm of outputs)
    hook(project, "claude", {
      ...{ ...COPILOT, hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command: "make" } },
      tool_result: { result_type: "success", text_result_for_llm },
    });
  expect((await recorded(project)).map(({ actor, data }) => [actor, data.outcome, data.exitCode])).toEqual([
    ["copilot", "failed", 2],
    ["copilot", "ok", 0],
    ["copilot", "unknown", null],
  ]);
  const { additionalContext } = hook(project, "claude", { ...COPILOT, hook_event_name: "SessionStart" });
  expect(additionalContext).toContain("# Cairn brief");
});
