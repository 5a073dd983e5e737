// Copilot CLI runs the hooks that are set up for Claude Code, with payloads and replies of its own.
import { contentOf, type JsonRecord, objectOf } from "../../../../projections/kernel/json.js";
import { exited, failure, numberIn, SUCCEEDED, type ToolResult, UNKNOWN_RESULT } from "../results.js";
import type { ToolUse } from "../tools.js";
import { claudeDialect, claudeLike } from "./claude.js";
import type { Dialect } from "./dialect.js";
import { lastIn, transcriptTail } from "./transcript-tail.js";

/** The line that Copilot CLI adds after a command's own output. */
const TRAILER = /<(?:exited|shellId: \S+ completed) with exit code (-?\d+)>$/;
const TRAILER_LENGTH = 200;
const ANSWER = "assistant.message";
const HOOK_START = "hook.start";
const TRANSCRIPT_WAIT = { tries: 100, everyMs: 20 };
const TOOL_NAMES = new Map<unknown, string>([
  ["create", "Write"],
  ["str_replace_editor", "Edit"],
  ["view", "Read"],
]);

const base: Dialect = claudeLike("copilot", resultOf);

export const copilot: Dialect = {
  ...base,
  prepare: awaitTranscript,
  read: (payload) => ({
    ...base.read({
      ...payload,
      session_id: payload.parent_agent_id ?? payload.session_id,
      tool_name: TOOL_NAMES.get(payload.tool_name) ?? payload.tool_name,
      tool_response: payload.tool_result,
      last_assistant_message: payload.hook_event_name === "Stop" ? lastAnswer(payload) : null,
    }),
    takesContext: ["SessionStart", "PostToolUse"].includes(payload.hook_event_name as string),
  }),
  // It reads at the top level what Claude Code nests.
  write: (payload, reply) => {
    const nested = objectOf(claudeDialect.write(payload, reply));
    return { ...nested, ...objectOf(nested.hookSpecificOutput) };
  },
  warnsBeforeCalls: false,
  canAsk: true,
};

/** Claude Code sends no timestamp, and always names its transcript. Copilot CLI names its own only at a stop. */
export function isFromCopilot(payload: JsonRecord): boolean {
  return "timestamp" in payload && (!("transcript_path" in payload) || "stop_reason" in payload);
}

/** It writes its transcript a moment late. The answer is there once the start of this hook is. */
async function awaitTranscript(payload: JsonRecord): Promise<void> {
  if (payload.hook_event_name !== "Stop" || !("transcript_path" in payload)) return;
  const timeOf = ({ timestamp }: JsonRecord): number => new Date(timestamp as string).getTime();
  for (let tries = 0; tries < TRANSCRIPT_WAIT.tries; tries++) {
    const started = lastIn(transcriptTail(payload), `"${HOOK_START}"`, (line) =>
      line.type === HOOK_START ? timeOf(line) : null,
    );
    if (started !== null && started >= timeOf(payload)) return;
    await new Promise((resolve) => setTimeout(resolve, TRANSCRIPT_WAIT.everyMs));
  }
}

function lastAnswer(payload: JsonRecord): string | null {
  return lastIn(transcriptTail(payload), `"${ANSWER}"`, ({ type, data }) =>
    type === ANSWER ? contentOf(objectOf(data).content) : null,
  );
}

/** A command that exits with an error is still a `success` of the tool. */
function resultOf(response: unknown, { kind }: ToolUse): ToolResult {
  const { result_type: type = "success", text_result_for_llm: output } = objectOf(response);
  const text = contentOf(output).trimEnd();
  const ending = kind === "shell" ? exited(numberIn(text.slice(-TRAILER_LENGTH), TRAILER), text) : null;
  if (type !== "success") return failure(text, ending?.exitCode || null);
  return kind === "shell" ? (ending ?? UNKNOWN_RESULT) : SUCCEEDED;
}
