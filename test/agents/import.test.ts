import { appendFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lacksPublicData, publicJson } from "../support/public-data.js";
import { everythingUnder, PACKAGE_ROOT, Project, scratchFolder } from "../support/scratch.js";
import { hook, jsonLines, recorded, withLedger } from "./support.js";

const DATA = join(process.env.CAIRN_TEST_DATA ?? join(PACKAGE_ROOT, "../shared/data"), "transcripts");
const id = (name) => `${name}_0123456789abcdef`;

function claudeSession(cwd, sessionId = "s1") {
  const response = (name, output_tokens, block, stop_reason = null) => ({
    type: "assistant",
    message: { id: id(name), content: [block], stop_reason, usage: { input_tokens: 5, output_tokens } },
  });
  const use = (name, tool, input) => response(name, 9, { type: "tool_use", id: id(name), name: tool, input });
  const result = (name, content, is_error) => ({
    type: "user",
    message: { content: [{ type: "tool_result", tool_use_id: id(name), content, is_error }] },
  });
  return [
    {
      type: "user",
      promptId: id("p"),
      message: { content: "<ide_opened_file>x</ide_opened_file>Fix\u2028it \ud83d" },
    },
    response("a", 1, { type: "text", text: "Looking" }),
    use("a", "Bash", { command: "make" }),
    result("a", "Exit code 2\nRAW OUTPUT", true),
    use("b", "Edit", { file_path: `${cwd}/src/a.c` }),
    result("b", "ok"),
    use("c", "Write", { file_path: `${cwd}/denied.c` }),
    result("c", "<tool_use_error>no</tool_use_error>", true),
    response("d", 4, { type: "text", text: "Fixed" }, "end_turn"),
    { type: "user", isMeta: true, message: { content: "Not a prompt" } },
  ].map((line, index) => ({ ...line, cwd, sessionId, timestamp: `2026-05-01T10:00:0${index}Z` }));
}

const item = (payload) => ({ type: "response_item", payload });
const event = (payload) => ({ type: "event_msg", payload });
const call = (name, tool, input) =>
  item({ type: "function_call", call_id: id(name), name: tool, arguments: JSON.stringify(input) });
const output = (name, text) => item({ type: "function_call_output", call_id: id(name), output: text });
const done = (fields) => event({ type: "item_completed", item: fields });
const usage = {
  total_token_usage: { total_tokens: 30 },
  last_token_usage: { input_tokens: 20, output_tokens: 10 },
};

const codexSession = (cwd) =>
  [
    { type: "session_meta", payload: { id: "t1", cwd } },
    event({ type: "task_started", turn_id: id("turn") }),
    done({ type: "UserMessage", content: [{ type: "text", text: "Build it" }] }),
    call("slow", "exec_command", { cmd: "make" }),
    output("slow", "Process running with session ID 7\nOutput:\nExit code: 0"),
    call("poll", "write_stdin", { session_id: 7 }),
    output("poll", "Process exited with code 2\nOutput:\nboom"),
    item({ type: "custom_tool_call", call_id: id("script"), name: "exec", input: "FILE CONTENT" }),
    done({
      type: "CommandExecution",
      id: id("exec-1"),
      command: ["sh", "-lc", "ls"],
      cwd: `file://${cwd}`,
      exit_code: 0,
    }),
    done({ type: "FileChange", id: id("exec-2"), status: "completed", changes: { [`${cwd}/b.c`]: {} } }),
    item({ type: "custom_tool_call_output", call_id: id("script"), output: [{ text: "Script completed" }] }),
    ...[1, 2].map(() => event({ type: "token_count", info: usage })),
    event({ type: "task_complete", last_agent_message: "Built" }),
  ].map((line) => ({ timestamp: "2026-05-01T10:00:00Z", ...line }));

const justNow = (lines) => lines.map((line) => ({ ...line, timestamp: new Date().toISOString() }));
const importing = (project, agent, path) => withLedger(project, (ledger) => ledger.import[agent]({ path }));
const sessionsOf = (project) =>
  withLedger(project, async (ledger) => (await ledger.log({ sessions: true })).sessions);

/** A Zstandard frame of stored blocks, which every decoder must read. */
function zstd(text) {
  const bytes = Buffer.from(text);
  const blocks = [bytes.subarray(0, 100), bytes.subarray(100)].flatMap((block, isLast) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE((block.length << 3) | isLast, 0, 3);
    return [header, block];
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38]), ...blocks]);
}

test.skipIf(lacksPublicData)("the counts of the public transcripts", async () => {
  const files = Object.entries(publicJson("transcripts/expected.json").files);
  expect(files).toHaveLength(31);
  for (const [name, { extra, ...counts }] of files) {
    const project = new Project();
    const agent = name.split("/")[0];
    expect(await importing(project, agent, join(DATA, name)), name).toMatchObject({
      ...counts,
      unknownLines: 0,
    });
    expect(await importing(project, agent, join(DATA, name)), name).toMatchObject({ ...counts, appended: 0 });
    const tokens = (await sessionsOf(project)).reduce((sum, session) => sum + session.tokens.output, 0);
    if (agent === "claude") expect(tokens, name).toBe(extra.outputTokens);
  }
});

test("a Claude Code transcript from elsewhere, with broken and unknown lines", async () => {
  const lines = jsonLines(claudeSession("/other/machine")).replace("\n", '\n{"type":"new"}\n\n[1]\n{"cut\n');
  const project = Project.repository({ "t.jsonl": `\ufeff${lines.replaceAll("\n", "\r\n")}` });
  expect(project.json("import", "claude", "t.jsonl")).toMatchObject({
    ...{ toolCalls: 3, failedToolResults: 2, filesEdited: 1, unparsableLines: 2, unknownLines: 1 },
  });
  expect(await sessionsOf(project)).toMatchObject([
    {
      id: "s1",
      prompts: 1,
      firstPrompt: "Fix\u2028it \ufffd",
      lastAnswer: "Fixed",
      tokens: { input: 20, output: 31 },
    },
  ]);
  expect(project.ok("log", "--sessions")).toMatch(/Edited: src\/a.c\n.*Failed: make \(failed with exit 2\)/s);
  expect(project.ok("status")).toMatch(
    /claude, 2026-05-01 10:00Z: .* 3 tool calls, 2 failed; edited src\/a.c/,
  );
  expect(project.json("log", "--session", "s1", "--file", "src").events).toHaveLength(1);
  expect(everythingUnder(project.ledger)).not.toMatch(/RAW OUTPUT|Looking|other\/machine/);
});

test("a Codex rollout in code mode, with a command that a poll ends", async () => {
  const project = Project.repository({ "t.jsonl.zst": zstd(jsonLines(codexSession("/app"))) });
  const counts = { toolCalls: 3, failedToolResults: 1 };
  expect(await importing(project, "codex", "t.jsonl.zst")).toMatchObject(counts);
  expect(await importing(project, "codex", "t.jsonl.zst")).toMatchObject({ ...counts, appended: 0 });
  expect(await sessionsOf(project)).toMatchObject([
    {
      ...{
        firstPrompt: "Build it",
        lastAnswer: "Built",
        calls: 5,
        failedCalls: 1,
        tokens: { input: 20, output: 10 },
      },
      ...{ edited: ["b.c"], failing: ["make (failed with exit 2)"] },
    },
  ]);
  expect(everythingUnder(project.ledger)).not.toContain("FILE CONTENT");
});

test.each([
  ["claude", claudeSession],
  ["codex", codexSession],
])("a growing transcript of %s ends as if it had been imported at once", async (agent, session) => {
  const text = jsonLines(
    justNow(session("/app")).filter((line) => line.message?.content[0].text !== "Looking"),
  );
  const [whole, growing] = [new Project().write({ "t.jsonl": text }), new Project().write({ "t.jsonl": "" })];
  const { appended, ...counts } = await importing(whole, agent, "t.jsonl");
  for (let from = 0; from < text.length; from += 170) {
    appendFileSync(join(growing.root, "t.jsonl"), text.slice(from, from + 170));
    await importing(growing, agent, "t.jsonl");
  }
  rmSync(join(whole.root, ".cairn/cache"), { recursive: true });
  for (const project of [whole, growing])
    expect(await importing(project, agent, "t.jsonl")).toEqual({ ...counts, appended: 0 });
  expect(await recorded(growing)).toHaveLength(appended);
  expect(await sessionsOf(growing)).toEqual(await sessionsOf(whole));
});

test("an import reads on from its bookmark, unless the file or the log has changed under it", async () => {
  const text = jsonLines(claudeSession("/app"));
  const project = Project.repository({ "t.jsonl": text });
  const { appended } = await importing(project, "claude", "t.jsonl");
  appendFileSync(join(project.root, "t.jsonl"), "\n");
  const reads = [];
  await withLedger(project, (ledger) =>
    ledger.import.claude({ path: "t.jsonl" }, { onProgress: (at) => reads.push(at) }),
  );
  expect(reads.at(-1)).toMatchObject({ label: "Importing", done: Buffer.byteLength(text) + 1 });
  project.write({ "t.jsonl": `${text.replaceAll("0123", "3210")}\n` });
  expect((await importing(project, "claude", "t.jsonl")).appended).toBe(appended - 1);
  for (const folder of ["activity", "heads"]) rmSync(join(project.ledger, folder), { recursive: true });
  expect((await importing(project, "claude", "t.jsonl")).appended).toBe(appended);
});

test("a hook, a transcript and its fork record each thing once", async () => {
  const project = Project.repository();
  hook(project, "claude", {
    hook_event_name: "UserPromptSubmit",
    prompt_id: id("p"),
    prompt: "Fix\u2028it \ud83d",
  });
  hook(project, "claude", { hook_event_name: "PostToolUse", tool_name: "Edit", tool_use_id: id("b") });
  hook(project, "codex", { hook_event_name: "PostToolUse", tool_name: "Bash", tool_use_id: id("slow") });
  const { root } = project;
  project.write({
    "claude/parent.jsonl": jsonLines(claudeSession(root)),
    "claude/fork.jsonl": jsonLines(claudeSession(root, "s2")),
    "codex/t.jsonl": jsonLines(codexSession(root)),
  });
  for (const agent of ["claude", "codex"]) await importing(project, agent, agent);
  const counts = await Promise.all(
    ["prompted", "tool_called", "tool_settled"].map((type) => recorded(project, type)),
  );
  expect(counts.map(({ length }) => length)).toEqual([2, 8, 1]);
});

test("a call with no result is recorded once its transcript has gone quiet", async () => {
  const project = new Project().write({ "t.jsonl": jsonLines(justNow(claudeSession("/app")).slice(0, 3)) });
  await importing(project, "claude", "t.jsonl");
  expect(await recorded(project, "tool")).toEqual([]);
  utimesSync(join(project.root, "t.jsonl"), 1e9, 1e9);
  await importing(project, "claude", "t.jsonl");
  expect(await recorded(project, "tool")).toMatchObject([{ data: { command: "make", outcome: "unknown" } }]);
});

test("a fresh copy of an old transcript is imported whole", async () => {
  const project = new Project().write({ "t.jsonl": jsonLines(claudeSession("/app").slice(0, 3)) });
  await importing(project, "claude", "t.jsonl");
  expect(await recorded(project, "tool")).toMatchObject([{ data: { command: "make", outcome: "unknown" } }]);
  expect(await sessionsOf(project)).toMatchObject([{ tokens: { output: 9 } }]);
});

test("with no path, it finds the transcripts of every worktree and of no other repository", async () => {
  const project = Project.repository();
  const [branch, stranger] = [project.worktree("side"), Project.repository()];
  const nested = project.at("vendor").write({ file: "" });
  nested.git("init", "-q");
  const distinct = (cwd, name) => jsonLines(claudeSession(cwd, name)).replaceAll("0123", name.padEnd(4));
  const rollout = jsonLines(codexSession(join(project.root, "deleted/folder")));
  const home = new Project(scratchFolder()).write({
    ".claude/projects/a/main.jsonl": distinct(project.root, "main"),
    ".claude/projects/b/side/subagents/agent-1.jsonl": distinct(branch.root, "side"),
    ".claude/projects/c/other.jsonl": distinct(stranger.root, "othr"),
    ".claude/projects/d/nested.jsonl": distinct(nested.root, "nest"),
    ".codex/sessions/2026/05/01/rollout-1.jsonl": rollout,
    ".codex/sessions/2026/05/01/rollout-1.jsonl.zst": zstd(rollout),
    ".codex/archived_sessions/rollout-2.jsonl.zst": "not compressed",
  });
  const run = (agent) =>
    project.run(["import", agent, "--json"], { env: { ...process.env, HOME: home.root } });
  expect(JSON.parse(run("claude").stdout)).toMatchObject({ transcripts: 2, toolCalls: 6 });
  const codex = run("codex");
  expect(codex.status).toBe(2);
  expect(JSON.parse(codex.stdout)).toMatchObject({
    transcripts: 1,
    problems: [expect.stringContaining("rollout-2")],
  });
  expect(branch.json("status").topics[0].lines).toEqual([expect.stringContaining("edited src/a.c")]);
});

test("a wrong path or a wrong format is named", async () => {
  const rollout = jsonLines(codexSession("/app"));
  const project = new Project().write({ "t.jsonl": rollout, "cut.jsonl.zst": zstd(rollout).subarray(0, -9) });
  for (const path of ["none.jsonl", "cut.jsonl.zst"])
    await expect(importing(project, "codex", path)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  expect((await importing(project, "claude", "t.jsonl")).warnings).toEqual([
    expect.stringContaining("not a transcript of claude"),
  ]);
});

test("an advisor's and a compaction's tokens are counted once, beside the response's own", async () => {
  const iterations = [
    { type: "compaction", input_tokens: 300, output_tokens: 30 },
    { type: "message", input_tokens: 20, output_tokens: 10 },
    { type: "advisor_message", input_tokens: 5000, output_tokens: 700, model: "large" },
  ];
  const message = { id: id("m"), model: "small", usage: { input_tokens: 20, output_tokens: 10, iterations } };
  const line = { type: "assistant", sessionId: "s1", timestamp: "2026-05-01T10:00:00Z", message };
  const project = new Project().write({ "t.jsonl": jsonLines([line, line]) });
  await importing(project, "claude", "t.jsonl");
  expect(await sessionsOf(project)).toMatchObject([{ tokens: { input: 5320, output: 740 } }]);
});

test("the counts that a Codex fork replays before its first turn are not its own", async () => {
  const own = { total_token_usage: { total_tokens: 35 }, last_token_usage: { input_tokens: 5 } };
  const lines = [
    { type: "session_meta", payload: { id: "t2", forked_from_id: "t1" } },
    event({ type: "token_count", info: usage }),
    event({ type: "task_started", turn_id: id("turn") }),
    event({ type: "token_count", info: usage }),
    event({ type: "token_count", info: own }),
  ].map((line) => ({ ...line, timestamp: "2026-05-01T10:00:00Z" }));
  const project = new Project().write({ "t.jsonl": jsonLines(lines) });
  await importing(project, "codex", "t.jsonl");
  expect(await sessionsOf(project)).toMatchObject([{ tokens: { input: 5, output: 0 } }]);
});
