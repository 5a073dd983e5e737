// `compile-cli.ts FOLDER` keeps the bundle's compiled code. V8 compiles a function when it is first called, so a
// short session is played first, in the working directory, which the build makes for this and throws away.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Bundle } from "../src/cli/bundle.js";

const bundle = new Bundle(process.argv[2] as string, createRequire(import.meta.url));
const shell = { tool_name: "Bash", tool_input: { command: "make test TOKEN=x" } };
const edit = { tool_name: "Edit", tool_input: { file_path: "main.c" } };
const turn = [
  { hook_event_name: "UserPromptSubmit", prompt: "Fix it. ".repeat(300) },
  ...[shell, edit].flatMap((call) =>
    ["Pre", "Post"].map((when) => ({ hook_event_name: `${when}ToolUse`, ...call })),
  ),
  { hook_event_name: "PostToolUseFailure", ...shell, error: "Exit code 1" },
  { hook_event_name: "Stop", last_assistant_message: "Done. ".repeat(300) },
];
// Enough turns for snapshots to be written and read.
const session = [...Array.from({ length: 16 }, () => turn).flat(), { hook_event_name: "SessionStart" }];

const commands = [
  ["start", "--goal", "Fix it"],
  ["phase", "add", "Build", "--id", "build"],
  ["phase", "start", "build"],
  ["check", "test"],
  ["decision", "record", "Use tabs", "--reason", "Habit"],
  ["memory", "propose", "The tests need TZ=UTC"],
  ["task", "add", "Test", "--id", "test"],
  ["task", "claim", "test"],
  ["note", "It builds. ".repeat(5000)],
  ["handoff", "--summary", "It builds", "--next", "Test it"],
  ...Array.from({ length: 2 }, () => [["status"], ["resume"], ["recall", "builds"], ["note", "Done"]]).flat(),
];

// Without git, the session is played in a plain folder.
spawnSync("git", ["init", "--quiet"]);
writeFileSync("cairn.json", JSON.stringify({ checks: { test: [process.execPath, "--version"] } }));
async function play(payloads: readonly object[]): Promise<void> {
  for (const [index, fields] of payloads.entries()) {
    const payload = { session_id: "build", cwd: process.cwd(), tool_use_id: `call_${index}`, ...fields };
    await bundle.load("hook.cjs").hook("claude", {}, async () => Buffer.from(JSON.stringify(payload)));
  }
}

await play(session);
for (const command of commands)
  if ((await bundle.load("main.cjs").main(command)) !== 0) throw new Error(`cairn ${command[0]} failed.`);
await play(session.slice(-turn.length - 1));

bundle.save();
