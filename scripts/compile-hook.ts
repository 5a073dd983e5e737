// `compile-hook.ts FOLDER` keeps the hook's compiled code. V8 compiles a function when it is first called, so a
// short session is played first, in the working directory, which the build makes for this and throws away.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compiledPath, compileHook } from "../src/cli/bundle.js";

const folder = process.argv[2] as string;
const { script, exports } = compileHook(folder, createRequire(import.meta.url));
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

writeFileSync("cairn.json", JSON.stringify({ checks: { test: "make test" } }));
for (const [index, fields] of session.entries()) {
  const payload = { session_id: "build", cwd: process.cwd(), tool_use_id: `call_${index}`, ...fields };
  await exports.hook("claude", { dir: ".cairn" }, async () => Buffer.from(JSON.stringify(payload)));
}
writeFileSync(compiledPath(folder), script.createCachedData());
