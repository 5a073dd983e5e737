import { contentOf, type JsonRecord, objectOf, textOf } from "../../../../projections/kernel/json.js";
import { readSettings } from "../../../platform/files.js";
import { failure, numberIn, SUCCEEDED, type ToolResult, UNKNOWN_RESULT } from "../results.js";
import { type ToolUse, toolUse } from "../tools.js";
import { contextReply, type Dialect, type HookEvent } from "./dialect.js";

/** The lines that Gemini CLI adds after a command's own output. */
const TRAILER =
  /(?:\n(?:(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*|<\/untrusted_context>))+$/;
const HEADER = /^(?:<untrusted_context>\n)?Output: /;
const TRAILER_LENGTH = 1000;
const APPROVAL = "Plan approved: ";

export const gemini: Dialect = {
  agent: "gemini",
  read: (payload) => ({
    session: payload.session_id,
    turn: instantOf(payload),
    happening: hookEventOf(payload),
    takesContext: ["SessionStart", "BeforeAgent", "AfterTool"].includes(payload.hook_event_name as string),
  }),
  write: (payload, reply) =>
    reply.objection === undefined
      ? contextReply(payload, reply)
      : { decision: "deny", reason: reply.objection },
  project: () => process.env.GEMINI_PROJECT_DIR,
  warnsBeforeCalls: false,
  callsPerBrief: 40,
  approvedPlan,
};

/** There are no ids, but each hook of one event gets the same timestamp. */
function instantOf({ session_id, timestamp }: JsonRecord): string | null {
  return textOf(timestamp) && `${textOf(session_id)}/${timestamp}`;
}

function hookEventOf(payload: JsonRecord): HookEvent | null {
  const use = toolUse(payload.tool_name, payload.tool_input);
  switch (payload.hook_event_name) {
    case "SessionStart":
      return { is: "start", followsCompaction: false };
    case "BeforeAgent":
      return { is: "prompt", text: payload.prompt };
    case "BeforeTool":
      return { is: "intent", id: null, use };
    case "AfterTool": {
      const instant = instantOf(payload);
      // Calls that run side by side can end in the same millisecond.
      const id = instant && `${instant}/${use.kind}/${checksum(use.command ?? `${use.tool}${use.files}`)}`;
      return { is: "call", id, use, result: resultOf(objectOf(payload.tool_response), use) };
    }
    // With `auto` it fires before every request, whether or not anything is compressed.
    case "PreCompress":
      return payload.trigger === "auto" ? null : { is: "compaction" };
    case "AfterAgent":
      return { is: "stop", text: payload.prompt_response, mayContinue: !payload.stop_hook_active };
    default:
      return null;
  }
}

/** This ends up in a fact, which cannot be erased, so it is too short to confirm a guess at the text. */
function checksum(text: string): number {
  return Buffer.from(text.slice(0, 4096)).reduce((sum, byte) => (sum * 31 + byte) % 251, 0);
}

function resultOf({ llmContent, error }: JsonRecord, { kind }: ToolUse): ToolResult {
  const text = contentOf(llmContent).trimEnd();
  const trailer = kind === "shell" ? (TRAILER.exec(`\n${text.slice(-TRAILER_LENGTH)}`)?.[0] ?? "") : "";
  const output = text.slice(0, Math.max(0, text.length - trailer.length)).replace(HEADER, "");
  const exitCode = numberIn(trailer, /.*\nExit Code: (-?\d+)/s);
  if (exitCode || error || /\nSignal: [^(]/.test(trailer)) return failure(output, exitCode || null);
  const isUnfinished = /^(?:<untrusted_context>\s*)?Command (?:was|moved|auto-promoted|is running)/.test(
    text,
  );
  return kind === "shell" && (isUnfinished || text === "")
    ? UNKNOWN_RESULT
    : { ...SUCCEEDED, output, mayHideStatus: !trailer.includes("PGID") };
}

/** The plan is in a file, which the result names if the user approved it. */
function approvedPlan({ tool_name, tool_response }: JsonRecord): string | null {
  const shown = tool_name === "exit_plan_mode" ? contentOf(objectOf(tool_response).returnDisplay) : "";
  return shown.startsWith(APPROVAL) ? textOf(readSettings(shown.slice(APPROVAL.length))) : null;
}
