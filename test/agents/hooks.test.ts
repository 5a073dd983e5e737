import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, chainFile, everythingUnder, Project, SWITCHABLE_CHECK, startNode } from "../support/scratch.js";
import { hook, jsonLines, recorded, withLedger } from "./support.js";

const SECRET = `ghp_${"a1B2".repeat(9)}`;
const bash = (id, command) => ({ tool_name: "Bash", tool_use_id: id, tool_input: { command } });
const failed = (id, error = "Exit code 2\nboom") => ({
  hook_event_name: "PostToolUseFailure",
  ...bash(id, "make"),
  error,
});
const edited = (id, file_path) => ({
  ...{ hook_event_name: "PostToolUse", tool_name: "Write", tool_use_id: id },
  tool_input: { file_path, content: "FILE CONTENT" },
});
const contextOf = (reply) => reply.hookSpecificOutput?.additionalContext ?? reply.additional_context;

const gemini = (llmContent) => ({
  ...{ hook_event_name: "AfterTool", tool_name: "run_shell_command", tool_input: { command: "make" } },
  tool_response: { llmContent },
});
const cursor = { ...bash("c", "make"), tool_name: "Shell", conversation_id: "s1", cursor_version: "3" };
const post = (tool_response) => ({ hook_event_name: "PostToolUse", ...bash("c", "make"), tool_response });

test.each([
  ["claude", post({ stdout: "Exit code 1" }), "ok", null],
  ["claude", post({ backgroundTaskId: "b" }), "unknown", null],
  ["claude", failed("c"), "failed", 2],
  ["codex", post("Exit code: 0\nOutput:\n"), "unknown", null],
  ["cursor", { ...cursor, hook_event_name: "postToolUse", tool_output: '{"exitCode":3}' }, "failed", 3],
  [
    "cursor",
    { ...cursor, hook_event_name: "postToolUseFailure", error_message: "timed out" },
    "failed",
    null,
  ],
  [
    "gemini",
    gemini("<untrusted_context>\nOutput: x\nExit Code: 4\nProcess Group PGID: 7\n</untrusted_context>"),
    "failed",
    4,
  ],
  ["gemini", gemini("Output: a\nExit Code: 4\nb\nProcess Group PGID: 7"), "ok", null],
  ["gemini", gemini("Command was cancelled by user before it could complete."), "unknown", null],
])("%s reports %j", async (agent, payload, outcome, exitCode) => {
  const project = Project.repository();
  expect(hook(project, agent, payload)).toEqual({});
  expect(await recorded(project)).toMatchObject([
    { actor: agent, session: "s1", data: { kind: "shell", command: "make", outcome, exitCode } },
  ]);
});

test("secrets, output and file content are never stored, and files are relative to the tree", async () => {
  const project = Project.repository({ "src/a.ts": "" });
  const straddling = `echo ${"x ".repeat(240)}${SECRET}`;
  const writing = "cat > notes.txt <<'END'\nFILE CONTENT\nEND\nls";
  for (const command of [straddling, writing])
    hook(project, "claude", {
      ...post({ stdout: "RAW OUTPUT" }),
      ...bash(`${SECRET}${command.length}`, command),
    });
  hook(project, "claude", { ...edited("e", join(project.root, "src/a.ts")), cwd: join(project.root, "src") });
  const patch = "*** Begin Patch\n*** Update File: a.ts\n*** Move to: ../b.ts\n+FILE CONTENT\n*** End Patch";
  hook(project, "codex", {
    ...post("Exit code: 0\nOutput:\n"),
    ...bash("p", patch),
    tool_name: "apply_patch",
    cwd: join(project.root, "src"),
  });
  hook(project, "claude", {
    hook_event_name: "UserPromptSubmit",
    prompt: `Use ${SECRET} ${"y".repeat(9000)}\ud83d`,
  });

  const [long, script, write, moved, prompt] = (await recorded(project)).map(({ data }) => data);
  expect([long.command.length, prompt.text.length]).toEqual([500, 2000]);
  expect(script.command).toBe("cat > notes.txt <<'END'\n…\nEND\nls");
  expect(write).toMatchObject({
    files: ["src/a.ts"],
    payload: { sha256: expect.stringMatching(/^\w{64}$/) },
  });
  expect(moved).toMatchObject({ kind: "edit", command: null, files: ["src/a.ts", "b.ts"], outcome: "ok" });
  expect(everythingUnder(project.ledger)).not.toMatch(/ghp_|RAW OUTPUT|FILE CONTENT|case-/);
});

test("hooks that race for one call record it once, also when Cursor runs Claude Code's", async () => {
  const project = Project.repository();
  const payload = JSON.stringify({ ...cursor, hook_event_name: "postToolUse", user_email: "a@example.com" });
  const hooks = ["claude", "cursor", "claude", "cursor"].map((agent) => {
    const { child, done } = startNode([CLI, "hook", agent], { cwd: project.root });
    child.stdin.end(`\ufeff\ufeff${payload}`);
    return done;
  });
  expect((await Promise.all(hooks)).map(({ stdout }) => stdout)).toEqual(Array(4).fill("{}\n"));
  expect(await recorded(project)).toMatchObject([{ actor: "cursor" }]);
  expect(everythingUnder(project.ledger)).not.toContain("example.com");
});

test("the brief follows a start and a compaction, with the files and failures", async () => {
  const project = Project.repository();
  project.start(["build"]);
  hook(project, "claude", edited("e", "src/login.ts"));
  hook(project, "claude", failed("f"));
  const brief = contextOf(hook(project, "claude", { hook_event_name: "SessionStart", source: "compact" }));
  expect(brief).toMatch(
    /Goal: Ship it.*last failed\n- make \(failed with exit 2\).*edited\n- src\/login.ts/s,
  );

  const read = { ...cursor, hook_event_name: "postToolUse", tool_name: "Read" };
  hook(project, "cursor", { ...cursor, hook_event_name: "preCompact" });
  expect(contextOf(hook(project, "cursor", read))).toContain("Goal: Ship it");
  expect(hook(project, "cursor", { ...read, tool_use_id: "next" })).toEqual({});

  const prompt = { hook_event_name: "BeforeAgent", prompt: "go" };
  hook(project, "gemini", { hook_event_name: "PreCompress", trigger: "auto" });
  expect(hook(project, "gemini", prompt)).toEqual({});
  hook(project, "gemini", { hook_event_name: "PreCompress", trigger: "manual" });
  expect(contextOf(hook(project, "gemini", prompt))).toContain("Goal: Ship it");

  hook(project, "claude", { ...post({}), tool_use_id: "fixed" });
  expect(project.ok("resume")).not.toContain("last failed");
});

test("a brief whose essentials are over the limit is cut, and keeps its next action", async () => {
  const project = Project.repository();
  await withLedger(project, async (ledger) => {
    const plan = Array.from({ length: 60 }, (_, index) => ({ id: `p${index}`, title: "t", dependsOn: [] }));
    await ledger.workflow.start({ goal: "g", plan });
    for (const { id } of plan) await ledger.phase.block({ id, reason: "長".repeat(200) });
  });
  const brief = contextOf(hook(project, "codex", { hook_event_name: "SessionStart", source: "startup" }));
  expect(Buffer.byteLength(brief)).toBeLessThan(7000);
  expect(brief).toMatch(/Cut short.*## Next action/s);
});

test("the third identical failure warns, and failures that differ after an edit do not", () => {
  const project = Project.repository();
  const warnings = ["a", "b", "b", "c", "c"].map((id) => contextOf(hook(project, "claude", failed(id))));
  expect(warnings).toEqual([undefined, undefined, undefined, expect.stringContaining("3 times"), undefined]);
  for (const left of [3, 2, 1]) {
    hook(project, "claude", { ...edited(`e${left}`, "a.c"), session_id: "s2" });
    expect(
      hook(project, "claude", { ...failed(`f${left}`, `Exit code 1\n${left} failed`), session_id: "s2" }),
    ).toEqual({});
  }
});

test("a warning that Cursor cannot take with the failure comes with its next call", () => {
  const project = Project.repository();
  for (const tool_use_id of ["a", "b", "c"])
    expect(
      hook(project, "cursor", { ...cursor, hook_event_name: "postToolUseFailure", tool_use_id }),
    ).toEqual({});
  const read = { ...cursor, hook_event_name: "postToolUse", tool_name: "Read", tool_use_id: "d" };
  expect(contextOf(hook(project, "cursor", read))).toContain("3 times");
});

test("Codex's exit codes are filled in from its rollout", async () => {
  const project = Project.repository();
  const output = (call_id) => ({
    type: "response_item",
    payload: { type: "function_call_output", call_id, output: "Process exited with code 2\nOutput:\nboom" },
  });
  const replies = ["a", "b", "c", "d"].map((id, index, ids) => {
    project.write({ "rollout.jsonl": jsonLines(ids.slice(0, index).map(output)) });
    return hook(project, "codex", {
      ...post("boom"),
      tool_use_id: id,
      transcript_path: join(project.root, "rollout.jsonl"),
    });
  });
  expect(replies.map(contextOf)).toEqual([
    undefined,
    undefined,
    undefined,
    expect.stringContaining("3 times"),
  ]);
  expect((await recorded(project, "tool_settled")).map(({ data }) => data.exitCode)).toEqual([2, 2, 2]);
});

test("edits since the last receipt raise one reminder at stop, unless a loop guard is set", () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  const stop = (fields) => hook(project, "claude", { hook_event_name: "Stop", ...fields });
  const reminder = { decision: "block", reason: expect.stringContaining("`cairn check test`") };
  hook(project, "claude", edited("outside", "/elsewhere/plan.md"));
  expect(stop()).toEqual({});
  hook(project, "claude", edited("1", "a.c"));
  expect(hook(project, "cursor", { ...cursor, hook_event_name: "stop", loop_count: 1 })).toEqual({});
  expect([stop({ stop_hook_active: true }), stop(), stop()]).toEqual([{}, reminder, {}]);

  hook(project, "claude", edited("2", "a.c"));
  project.ok("check", "test");
  hook(project, "claude", post({}));
  expect(stop()).toEqual({});
  project.write({ "by-a-command.c": "" });
  expect([stop(), stop()]).toEqual([reminder, {}]);
});

test("with several workflows open, the reminder still comes", () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  for (const goal of ["a", "b"]) project.ok("start", "--goal", goal, "--parallel");
  hook(project, "claude", edited("1", "a.c"));
  expect(hook(project, "claude", { hook_event_name: "Stop" }).reason).toContain(
    "cairn check --workflow ID test",
  );
});

test("a policy stops a call in each agent's own words, and messages arrive", async () => {
  const project = Project.repository();
  await withLedger(project, async (ledger) => {
    const { id } = await ledger.decision.record({
      title: "Frozen",
      reason: "Generated",
      policy: "block",
      paths: ["gen/**"],
    });
    project.ok("decision", "approve", id, "--actor", "owner");
    await ledger.message.send({ text: "Rebase first", to: "claude" });
  });
  const intent = (hook_event_name, path) => ({ ...edited("e", join(project.root, path)), hook_event_name });
  const why = expect.stringContaining("Frozen");
  expect(hook(project, "codex", intent("PreToolUse", "gen/a.ts")).hookSpecificOutput).toEqual({
    ...{ hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: why },
  });
  expect(hook(project, "cursor", intent("preToolUse", "gen/a.ts"))).toMatchObject({
    permission: "deny",
    agent_message: why,
  });
  expect(hook(project, "gemini", intent("BeforeTool", "gen/a.ts"))).toEqual({
    decision: "deny",
    reason: why,
  });
  expect(hook(project, "cursor", intent("preToolUse", "src/a.ts"))).toEqual({ permission: "allow" });
  expect(contextOf(hook(project, "claude", edited("1", "a.c")))).toContain("Rebase first");
  expect(contextOf(hook(project, "codex", { ...intent("PreToolUse", "a.c"), session_id: "s2" }))).toContain(
    "a.c was changed by",
  );
});

test("junk exits 0 with only a warning, and status and doctor show it", () => {
  const project = Project.repository();
  for (const input of ["", "[1]", '{"hook_event_name": 7}', Buffer.from([0xff, 0, 0xfe]), "{".repeat(1e6)])
    expect(project.run(["hook", "gemini"], { input })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^\{"systemMessage":"Cairn's hook could not start[^"]*"\}\n$/),
    });
  expect(existsSync(project.ledger)).toBe(false);
  expect(project.ok("status")).toContain("5 hooks failed");
  expect(project.cairn("doctor")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("not a JSON object"),
  });
  expect(project.cairn("doctor", "--clear").status).toBe(0);
});

test("a payload of 50 MB is recorded as a small event", () => {
  const project = Project.repository();
  hook(project, "claude", { ...failed("big", "e".repeat(25e6)), ...bash("big", "a=".repeat(125e5)) });
  expect(project.json("log", "--all").events[0].data.payload.bytes).toBeGreaterThan(50e6);
  expect(everythingUnder(project.ledger).length).toBeLessThan(3000);
});

test("a damaged ledger does not stop the agent", () => {
  const project = Project.repository();
  for (const text of ["first", "second"]) project.ok("note", text);
  writeFileSync(
    chainFile(project.ledger),
    readFileSync(chainFile(project.ledger), "utf8").replace("first", "forst"),
  );
  const run = (payload) => project.run(["hook", "claude"], { input: JSON.stringify(payload) });
  const alert = expect.stringContaining("cannot enforce");
  const answer = (agent, payload) =>
    JSON.parse(project.run(["hook", agent], { input: JSON.stringify(payload) }).stdout);
  expect(answer("claude", { ...post({}), hook_event_name: "PreToolUse" })).toEqual({
    systemMessage: alert,
    hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: alert },
  });
  expect(answer("gemini", { ...gemini(""), hook_event_name: "BeforeTool" })).toEqual({
    systemMessage: alert,
  });
  expect(contextOf(answer("gemini", gemini("")))).toEqual(alert);
  expect(answer("cursor", { ...cursor, hook_event_name: "preToolUse" })).toEqual({
    permission: "allow",
    user_message: alert,
  });
  expect(run({ hook_event_name: "SessionStart" }).stdout).toContain("Cairn has no brief to give");
  expect(project.cairn("doctor")).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("hooks failed"),
  });
});

test("a hook stays with its project, and the user's own starts no ledger in a plain folder", async () => {
  const [project, elsewhere] = [Project.repository(), new Project()];
  hook(elsewhere, "claude", post({}), { env: { ...process.env, CLAUDE_PROJECT_DIR: project.root } });
  elsewhere.run(["hook", "claude", "--user"], { input: JSON.stringify(post({})) });
  expect(await recorded(project)).toHaveLength(1);
  expect(existsSync(join(elsewhere.root, ".cairn"))).toBe(false);
});

test("excerpts can be turned off", async () => {
  const project = Project.repository({ "cairn.json": { hooks: { excerpts: false } } });
  hook(project, "claude", { hook_event_name: "UserPromptSubmit", prompt: "private" });
  expect(await recorded(project)).toEqual([]);
});
