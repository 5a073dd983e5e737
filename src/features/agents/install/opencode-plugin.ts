/**
 * OpenCode has no command hooks. This plugin turns its events into the payloads that Claude Code would send. It is
 * laid out as Prettier wants it.
 */
export function opencodePlugin(command: readonly string[]): string {
  return `// Written by cairn install. Remove it with: cairn install opencode --remove
import { execFile } from "node:child_process";

// prettier-ignore
const [program, ...args] = ${JSON.stringify(command)};
const GUARDED = ["bash", "edit", "multiedit", "write", "patch", "apply_patch"];

export const Cairn = async ({ directory: cwd, client }) => {
  // By session. A sub-agent's calls are recorded in the session that began it.
  const parents = new Map();
  const briefs = new Map();
  const remarks = new Map();
  const turns = new Map();
  let stopping;

  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);
  const alert = async (message) => {
    await client.tui.showToast({ body: { message, variant: "warning" } });
  };
  const run = (payload) =>
    new Promise((resolve) => {
      const options = { cwd, timeout: 30000 };
      const child = execFile(program, args, options, (_, out) => resolve(out));
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
  // Never rejects: if Cairn is gone or fails, the agent goes on.
  const send = async (hook_event_name, id, fields) => {
    try {
      const agent_id = parents.has(id) ? id : undefined;
      const source = { hook_event_name, session_id: rootOf(id), agent_id, cwd };
      const reply = JSON.parse(await run({ ...source, ...fields }));
      if (reply.systemMessage) alert(reply.systemMessage).catch(() => {});
      return reply.hookSpecificOutput ?? reply;
    } catch {
      return {};
    }
  };
  const remark = (id, { additionalContext, reason }) => {
    const text = additionalContext ?? reason;
    if (text) remarks.set(id, [...(remarks.get(id) ?? []), text]);
  };
  const start = (id, source) =>
    briefs.set(id, send("SessionStart", id, { source }));
  const callOf = (tool_name, tool_use_id, tool_input) => ({
    tool_name,
    tool_use_id,
    tool_input,
  });

  const onPart = async ({ type, sessionID: id, state, ...part }) => {
    const turn = turns.get(id);
    if (type === "text" && turn && part.messageID !== turn.turn_id) {
      turn.last_assistant_message = part.text;
    } else if (type === "tool" && state?.status === "error") {
      const call = callOf(part.tool, part.callID, state.input);
      const failure = { ...call, error: state.error };
      remark(id, await send("PostToolUseFailure", id, failure));
    }
  };

  return {
    "chat.message": async ({ sessionID: id }, { message, parts = [] }) => {
      const own = parts.filter(
        (part) => part.type === "text" && !part.synthetic,
      );
      const prompt = own.map((part) => part.text).join("\\n");
      const turn_id = message?.id;
      turns.set(id, { turn_id });
      remark(id, await send("UserPromptSubmit", id, { prompt, turn_id }));
    },
    "shell.env": async ({ sessionID: id }, { env }) => {
      if (id) env.OPENCODE_SESSION_ID = rootOf(id);
    },
    "tool.execute.before": async ({ tool, sessionID: id, callID }, output) => {
      if (!GUARDED.includes(tool)) return;
      const call = callOf(tool, callID, output.args);
      const reply = await send("PreToolUse", id, call);
      if (reply.permissionDecision === "deny") {
        throw new Error(reply.permissionDecisionReason);
      }
      remark(id, reply);
    },
    "tool.execute.after": async (input, result) => {
      const { tool, sessionID: id, callID } = input;
      const tool_response = {
        exit: result?.metadata?.exit,
        output: result?.output,
      };
      const call = { ...callOf(tool, callID, input.args), tool_response };
      remark(id, await send("PostToolUse", id, call));
    },
    // The system prompt is built anew for each request, so the brief is kept.
    "experimental.chat.system.transform": async ({ sessionID: id }, output) => {
      if (!id) return;
      if (!briefs.has(rootOf(id))) start(rootOf(id), "startup");
      const { additionalContext } = await briefs.get(rootOf(id));
      output.system.push(
        ...[additionalContext ?? [], remarks.get(id) ?? []].flat(),
      );
      remarks.delete(id);
    },
    event: async ({ event: { type, properties = {} } }) => {
      const { sessionID: id, info, part } = properties;
      if (type === "session.created" && info?.parentID) {
        parents.set(info.id, info.parentID);
      } else if (type === "session.compacted" && !parents.has(id)) {
        await start(id, "compact").get(id);
      } else if (type === "session.idle" && !parents.has(id)) {
        stopping = send("Stop", id, turns.get(id));
        remark(id, await stopping);
      } else if (type === "message.part.updated" && part) {
        await onPart(part);
      }
    },
    dispose: async () => {
      await stopping;
    },
  };
};
`;
}
