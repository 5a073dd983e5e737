/** OpenCode has no command hooks. This plugin turns its events into the payloads that Claude Code would send. */
export function opencodePlugin(command: readonly string[]): string {
  return `// Written by cairn install. Remove it with: cairn install opencode --remove
import { execFile } from "node:child_process";

const [program, ...args] = ${JSON.stringify(command)};

export const Cairn = async ({ directory, client }) => {
  const alert = async (message) => client.tui.showToast({ body: { message, variant: "warning" } });
  // Never rejects: if Cairn is gone or fails, the agent goes on.
  const send = (hook_event_name, session_id, fields) =>
    new Promise((resolve) => {
      const payload = JSON.stringify({ hook_event_name, session_id, cwd: directory, ...fields });
      const child = execFile(program, args, { cwd: directory, timeout: 30000 }, (_, output) => resolve(output));
      child.stdin.on("error", () => {}).end(payload);
    })
      .then((output) => JSON.parse(output))
      .then((reply) => {
        if (reply.systemMessage) alert(reply.systemMessage).catch(() => {});
        return reply.hookSpecificOutput ?? reply;
      })
      .catch(() => ({}));

  const briefs = new Map();
  const remarks = new Map();
  const turns = new Map();
  const remark = (session, text) => text && remarks.set(session, [...(remarks.get(session) ?? []), text]);
  const callOf = (tool_name, tool_use_id, tool_input) => ({ tool_name, tool_use_id, tool_input });

  return {
    "chat.message": async ({ sessionID }, { message, parts = [] }) => {
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\\n");
      turns.set(sessionID, { turn_id: message?.id });
      remark(sessionID, (await send("UserPromptSubmit", sessionID, { prompt, turn_id: message?.id })).additionalContext);
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      if (!["bash", "edit", "multiedit", "write", "patch", "apply_patch"].includes(tool)) return;
      const reply = await send("PreToolUse", sessionID, callOf(tool, callID, output.args));
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason);
      remark(sessionID, reply.additionalContext);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args: input }, result) => {
      const tool_response = { exit: result?.metadata?.exit, output: result?.output };
      remark(sessionID, (await send("PostToolUse", sessionID, { ...callOf(tool, callID, input), tool_response })).additionalContext);
    },
    // The system prompt is built anew for each request, so the brief is kept and given each time.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      if (!briefs.has(sessionID)) briefs.set(sessionID, send("SessionStart", sessionID, { source: "startup" }));
      system.push(...[(await briefs.get(sessionID)).additionalContext ?? [], remarks.get(sessionID) ?? []].flat());
      remarks.delete(sessionID);
    },
    event: async ({ event: { type, properties: { sessionID, part } = {} } }) => {
      if (type === "session.compacted") {
        briefs.set(sessionID, send("SessionStart", sessionID, { source: "compact" }));
        await briefs.get(sessionID);
      } else if (type === "session.idle") {
        const { turn_id, said } = turns.get(sessionID) ?? {};
        remark(sessionID, (await send("Stop", sessionID, { turn_id, last_assistant_message: said })).reason);
      } else if (type === "message.part.updated" && part?.type === "text") {
        const turn = turns.get(part.sessionID);
        if (turn && part.messageID !== turn.turn_id) turn.said = part.text;
      } else if (type === "message.part.updated" && part?.type === "tool" && part.state?.status === "error") {
        const call = { ...callOf(part.tool, part.callID, part.state.input), error: part.state.error };
        remark(part.sessionID, (await send("PostToolUseFailure", part.sessionID, call)).additionalContext);
      }
    },
  };
};
`;
}
