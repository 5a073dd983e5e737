import { homedir } from "node:os";
import { join } from "node:path";
import {
  contentOf,
  integerOf,
  type JsonRecord,
  objectOf,
  textOf,
} from "../../../../projections/kernel/json.js";
import type { ActivityRecorder } from "../recorder.js";
import { codexEnding } from "../results.js";
import { type CodexReading, type CodexState, readItem, readNestedCall } from "./codex-calls.js";
import type { Calls, TranscriptFormat } from "./reader.js";

const QUIET_LINE = /^(?:world_state|inter_agent_communication\w*)$/;
/** Text that Codex itself sends as the user. The oldest rollouts have no prompt events, so it must be filtered out. */
const INJECTED =
  /^\s*(?:<(?:user_instructions|environment_context|user_shell_command|turn_aborted)>|# AGENTS\.md )/;

export const codex: TranscriptFormat<CodexState> = {
  agent: "codex",
  homes: () =>
    ["sessions", "archived_sessions"].map((name) =>
      join(process.env.CODEX_HOME || join(homedir(), ".codex"), name),
    ),
  folderOf,
  blank: () => ({
    thread: null,
    isSubagent: false,
    isFork: false,
    cwd: null,
    model: null,
    turn: null,
    prompts: 0,
    totalTokens: 0,
    said: null,
    running: new Map(),
    polls: new Map(),
  }),
  read,
  finish: (state, { recorder }) => recordAnswer(state, recorder),
};

function folderOf({ type, payload, role, content }: JsonRecord): string | null {
  if (type === "session_meta" || type === "turn_context") return textOf(objectOf(payload).cwd);
  const context = /^\s*<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)/;
  return role === "user" ? textOf(context.exec(contentOf(content))?.[1]) : null;
}

function read(line: JsonRecord, bytes: Uint8Array, state: CodexState, calls: Calls): boolean {
  const { recorder } = calls;
  const { type } = line;
  const payload = objectOf(line.payload);
  const isHeader = type === "session_meta" || (type === undefined && "id" in line && "timestamp" in line);
  if (isHeader && state.thread === null) {
    state.thread = recorder.moment(payload.id ?? line.id, line.timestamp);
    state.isSubagent = "subagent" in objectOf(payload.source);
    state.isFork = textOf(payload.forked_from_id) !== null;
    recorder.started(state.thread, null);
  }
  const folder = folderOf(line);
  if (folder !== null) state.cwd = recorder.paths.of(folder);
  const moment = recorder.moment(state.thread?.session, line.timestamp ?? state.thread?.at);
  const reading = { moment, bytes, state, calls };
  switch (type) {
    case "turn_context":
      state.model = recorder.name(payload.model);
      state.turn = recorder.id(payload.turn_id) ?? state.turn;
      return true;
    case "compacted":
      recorder.compacted(moment, `${turnOf(state)}/${state.totalTokens}`, false);
      return true;
    case "event_msg":
      readEvent(payload, reading);
      return true;
    case "response_item":
      return readItem(payload, reading);
    case "message":
      if (line.role === "assistant") say(line, reading);
      else if (line.role === "user" && !INJECTED.test(contentOf(line.content))) prompt(line.content, reading);
      return true;
    default:
      return (
        isHeader || "record_type" in line || QUIET_LINE.test(textOf(type) ?? "") || readItem(line, reading)
      );
  }
}

function readEvent(event: JsonRecord, reading: CodexReading): void {
  const { moment, state, calls } = reading;
  const item = objectOf(event.item);
  const type = event.type === "item_completed" ? item.type : event.type;
  if (type === "task_started") {
    recordAnswer(state, calls.recorder);
    state.turn = calls.recorder.id(event.turn_id);
  } else if (type === "user_message" || type === "UserMessage") {
    prompt(event.message ?? item.content, reading);
  } else if (type === "agent_message" || type === "AgentMessage") {
    say(type === "AgentMessage" ? item : event, reading);
  } else if (type === "task_complete") {
    say({ message: event.last_agent_message }, reading);
    recordAnswer(state, calls.recorder);
  } else if (type === "turn_aborted") {
    state.said = null;
  } else if (type === "token_count") {
    countTokens(objectOf(event.info), reading);
  } else if (type === "exec_command_end" || type === "patch_apply_end") {
    calls.settle(moment, event.call_id, codexEnding(event));
  } else if (type === "CommandExecution" || type === "FileChange") {
    readNestedCall(item, reading);
  }
}

/** The total is cumulative, is repeated, and is inherited by a fork. */
function countTokens(
  { total_token_usage, last_token_usage }: JsonRecord,
  { moment, state, calls }: CodexReading,
): void {
  const total = integerOf(objectOf(total_token_usage).total_tokens);
  if (total === null || total === state.totalTokens) return;
  state.totalTokens = total;
  // Before its first turn a fork has spent nothing, so these counts are its parent's.
  if (state.isFork && state.turn === null && state.prompts === 0) return;
  const count = (name: string): number => integerOf(objectOf(last_token_usage)[`${name}_tokens`]) ?? 0;
  const tokens = { input: count("input"), cached: count("cached_input"), output: count("output") };
  calls.recorder.used(moment, `${turnOf(state)}/${total}`, tokens, state.model);
}

function turnOf({ turn, thread, prompts }: CodexState): string {
  return turn ?? `${thread?.session}/${prompts}`;
}

function prompt(content: unknown, { moment, state, calls: { recorder } }: CodexReading): void {
  recordAnswer(state, recorder);
  state.prompts++;
  if (!state.isSubagent) recorder.prompted(moment, turnOf(state), contentOf(content));
}

function say({ message, content, phase }: JsonRecord, { moment, state, calls }: CodexReading): void {
  const excerpt = phase === "commentary" ? null : calls.recorder.excerpt(contentOf(message ?? content));
  if (excerpt !== null) state.said = { moment, excerpt };
}

function recordAnswer(state: CodexState, recorder: ActivityRecorder): void {
  if (state.said !== null) recorder.said(state.said.moment, "answer", turnOf(state), state.said.excerpt);
  state.said = null;
}
