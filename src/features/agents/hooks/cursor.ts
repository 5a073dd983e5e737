import { contentOf, type JsonRecord, unpacked } from "../../../../projections/kernel/json.js";
import { exited, failure, numberIn, SUCCEEDED, UNKNOWN_RESULT } from "../results.js";
import { toolUse } from "../tools.js";
import type { Dialect, HookEvent, HookReply } from "./dialect.js";

export const cursor: Dialect = {
  agent: "cursor",
  read: (payload) => ({
    session: payload.conversation_id ?? payload.session_id,
    turn: payload.generation_id,
    happening: hookEventOf(payload),
    takesContext: ["sessionStart", "postToolUse"].includes(eventOf(payload)),
  }),
  write,
  warnsBeforeCalls: false,
  project: ({ workspace_roots: roots }) =>
    (Array.isArray(roots) ? roots[0] : undefined) ?? process.env.CURSOR_PROJECT_DIR,
};

/** When Cursor runs a hook of Claude Code's, the event may come under either agent's name for it. */
function eventOf({ hook_event_name: name }: JsonRecord): string {
  if (name === "UserPromptSubmit") return "beforeSubmitPrompt";
  return typeof name === "string" ? name.charAt(0).toLowerCase() + name.slice(1) : "";
}

function hookEventOf(payload: JsonRecord): HookEvent | null {
  const { tool_use_id: id, status = "completed" } = payload;
  const use = toolUse(payload.tool_name, payload.tool_input);
  switch (eventOf(payload)) {
    case "sessionStart":
      return { is: "start", followsCompaction: false };
    case "beforeSubmitPrompt":
      return { is: "prompt", text: payload.prompt };
    case "afterAgentResponse":
      return { is: "answer", text: payload.text };
    case "preToolUse":
      return { is: "intent", id, use };
    // A command that exits with an error may arrive as either of these two.
    case "postToolUse": {
      const { exitCode, stdout, stderr, output } = unpacked(payload.tool_output);
      const result = exited(exitCode, contentOf(stdout ?? output) + contentOf(stderr));
      return { is: "call", id, use, result: use.kind === "shell" ? (result ?? UNKNOWN_RESULT) : SUCCEEDED };
    }
    case "postToolUseFailure": {
      const error = contentOf(payload.error_message);
      const result = failure(error, numberIn(error, /^[^\n]{0,40}\bexit(?:ed with)? code:? (\d+)/i));
      return { is: "call", id, use, result: payload.is_interrupt ? UNKNOWN_RESULT : result };
    }
    case "preCompact":
      return { is: "compaction" };
    case "stop":
      return { is: "stop", text: null, mayContinue: status === "completed" && !payload.loop_count };
    default:
      return null;
  }
}

function write(payload: JsonRecord, { context, objection, alert }: HookReply): object {
  switch (eventOf(payload)) {
    // Cursor has been seen to block a call whose hook gave no verdict.
    case "preToolUse":
      if (objection === undefined) return { permission: "allow", user_message: alert };
      return { permission: "deny", agent_message: objection, user_message: objection };
    case "beforeSubmitPrompt":
      return { continue: true };
    case "stop":
      return { followup_message: objection };
    default:
      return { additional_context: context };
  }
}
