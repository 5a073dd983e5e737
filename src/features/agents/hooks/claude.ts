import { type JsonRecord, objectOf, textOf } from "../../../../projections/kernel/json.js";
import { claudeFailure, claudeSuccess, exited, type ToolResult, UNKNOWN_RESULT } from "../results.js";
import { type ToolUse, toolUse } from "../tools.js";
import { contextReply, type Dialect, type HookEvent, type HookReply, type HookReport } from "./dialect.js";

type ResultReader = (response: unknown, use: ToolUse) => ToolResult;

/** Codex and the OpenCode plugin send the same events, and differ in how a tool's response reads. */
export function claudeLike(agent: string, resultOf: ResultReader): Dialect {
  const read = (payload: JsonRecord): HookReport => ({
    session: payload.session_id,
    turn: payload.prompt_id ?? payload.turn_id,
    happening: hookEventOf(payload, resultOf),
    takesContext: payload.hook_event_name !== "Stop",
    isSubagent: Boolean(payload.agent_id),
  });
  return { agent, read, write, project: () => undefined, warnsBeforeCalls: true };
}

function hookEventOf(payload: JsonRecord, resultOf: ResultReader): HookEvent | null {
  const { tool_use_id: id, source } = payload;
  const use = toolUse(payload.tool_name, payload.tool_input);
  switch (payload.hook_event_name) {
    case "SessionStart":
      return { is: "start", followsCompaction: source === "compact" };
    case "UserPromptSubmit": {
      const isUsers = source !== "system" && !payload.agent_id && !isNotice(payload.prompt);
      return { is: "prompt", text: isUsers ? payload.prompt : null };
    }
    case "PreToolUse":
      return { is: "intent", id, use };
    case "PostToolUse":
      return { is: "call", id, use, result: resultOf(payload.tool_response, use) };
    case "PostToolUseFailure": {
      const result = payload.is_interrupt ? UNKNOWN_RESULT : claudeFailure(payload.error);
      return { is: "call", id, use, result };
    }
    case "Stop":
      // A subagent's last words are not the session's answer.
      if (payload.agent_id) return null;
      return { is: "stop", text: payload.last_assistant_message, mayContinue: !payload.stop_hook_active };
    default:
      return null;
  }
}

function isNotice(prompt: unknown): boolean {
  return typeof prompt === "string" && prompt.startsWith("<task-notification>");
}

function write(payload: JsonRecord, reply: HookReply, permissionDecision = "deny"): object {
  const { hook_event_name: hookEventName } = payload;
  const { objection } = reply;
  if (objection === undefined) return contextReply(payload, reply);
  if (hookEventName === "Stop") return { decision: "block", reason: objection };
  return { hookSpecificOutput: { hookEventName, permissionDecision, permissionDecisionReason: objection } };
}

export const claudeDialect: Dialect = {
  ...claudeLike("claude", claudeSuccess),
  // Codex takes "ask" for a failure of the hook.
  write: (payload, reply) => write(payload, reply, reply.mayBeApproved ? "ask" : "deny"),
  canAsk: true,
  // The tool fails, or does not run, unless the user approves.
  approvedPlan: ({ hook_event_name: event, tool_name: tool, tool_input: input, tool_response: response }) =>
    event === "PostToolUse" && tool === "ExitPlanMode"
      ? textOf(objectOf(response).plan ?? objectOf(input).plan)
      : null,
  project: () => process.env.CLAUDE_PROJECT_DIR,
};

const opencodePlugin: Dialect = claudeLike("opencode", (response, { kind }) => {
  const { exit, output } = objectOf(response);
  return exited(exit, output) ?? (kind === "shell" ? UNKNOWN_RESULT : claudeSuccess(response));
});

export const opencode: Dialect = {
  ...opencodePlugin,
  read: (payload) => opencodePlugin.read({ ...payload, prompt: unquoted(payload.prompt) }),
};

/** `opencode run` puts quotes around an argument that holds a space, and escapes those inside it. */
function unquoted(prompt: unknown): unknown {
  if (typeof prompt !== "string" || !prompt.startsWith('"') || !prompt.endsWith('"')) return prompt;
  const inner = prompt.slice(1, -1);
  return inner.includes(" ") && !/(?<!\\)"/.test(inner) ? inner.replaceAll('\\"', '"') : prompt;
}
