// The calls in a Codex rollout, and what its reader carries from line to line.
import {
  integerOf,
  isObject,
  type JsonRecord,
  objectsOf,
  textOf,
  unpacked,
} from "../../../../projections/kernel/json.js";
import type { Excerpt, KeptCall, SessionMoment } from "../recorder.js";
import {
  codexEnding,
  codexHeader,
  codexOutput,
  codexResult,
  numberIn,
  SUCCEEDED,
  UNKNOWN_RESULT,
} from "../results.js";
import { type ToolUse, toolUse } from "../tools.js";
import type { LineReading } from "./reader.js";

export interface CodexState {
  /** From the first header. In a fork, a copy of the parent's header follows it. */
  thread: SessionMoment | null;
  isSubagent: boolean;
  isFork: boolean;
  /** Relative to the top of the tree. */
  cwd: string | null;
  model: string | null;
  turn: string | null;
  /** Identifies the turn in rollouts that have no turn ids. */
  prompts: number;
  totalTokens: number;
  /** The last thing said in this turn. It is the answer unless a call follows. */
  said: { readonly moment: SessionMoment; readonly excerpt: Excerpt } | null;
  /** The call that began each process that is still running, and the process that each poll is about. */
  readonly running: Map<number, string | null>;
  readonly polls: Map<string | null, number | null>;
}

export type CodexReading = LineReading<CodexState>;

const QUIET_ITEM =
  /^(?:message|agent_message|reasoning|ghost_snapshot|compaction\w*|(?:web|tool)_search_\w+|image_\w+)$/;

/** False for an item of unknown type. */
export function readItem(item: JsonRecord, reading: CodexReading): boolean {
  const { moment, state, calls } = reading;
  const { type, name, call_id } = item;
  const id = calls.recorder.id(call_id);
  if (type === "function_call" || type === "custom_tool_call" || type === "local_shell_call") {
    const use =
      type === "local_shell_call"
        ? toolUse("shell", item.action)
        : toolUse(name, item.arguments ?? item.input);
    calls.begin(moment, id, use, state.cwd);
    if (name === "write_stdin") state.polls.set(id, integerOf(unpacked(item.arguments).session_id));
    state.said = null;
    return true;
  }
  if (type !== "function_call_output" && type !== "custom_tool_call_output")
    return QUIET_ITEM.test(textOf(type) ?? "");

  readOutput(id, item.output, reading);
  return true;
}

function readOutput(id: string | null, output: unknown, { moment, bytes, state, calls }: CodexReading): void {
  const result = codexResult(output);
  const polled = state.polls.get(id) ?? -1;
  state.polls.delete(id);
  // A long command's exit code comes in the result of a later poll, and is the command's and not the poll's.
  if (result !== null && result.exitCode !== null && state.running.has(polled)) {
    calls.settle(moment, state.running.get(polled), result);
    calls.settle(moment, id, SUCCEEDED);
    state.running.delete(polled);
  }
  const begun = result
    ? null
    : numberIn(codexHeader(codexOutput(output)), /^Process running with session ID (\d+)/m);
  if (begun !== null && begun !== polled) state.running.set(begun, id);
  const needsNoExitCode = (call?: KeptCall): boolean => call?.kind === "other" || call?.kind === "read";
  calls.end(moment, id, bytes, (call) => result ?? (needsNoExitCode(call) ? SUCCEEDED : UNKNOWN_RESULT));
}

/** In code mode one call runs a script, and only these items say what the script did. */
export function readNestedCall(item: JsonRecord, { moment, bytes, state, calls }: CodexReading): void {
  const { recorder } = calls;
  const ending = codexEnding(item);
  if (calls.settle(moment, item.id, ending) || item.source === "user_shell") return;
  const { changes } = item;
  const files = isObject(changes)
    ? Object.keys(changes)
    : objectsOf(changes).flatMap(({ path }) => textOf(path) ?? []);
  const use: ToolUse =
    item.type === "FileChange" ? { ...toolUse("apply_patch", null), files } : toolUse("shell", item);
  recorder.called(moment, item.id, recorder.keptCall(use, state.cwd), recorder.keptResult(ending), bytes);
}
