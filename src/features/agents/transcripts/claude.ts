import { homedir } from "node:os";
import { join } from "node:path";
import type { Tokens } from "../../../../projections/activity/views.js";
import {
  contentOf,
  integerOf,
  type JsonRecord,
  objectOf,
  objectsOf,
  textOf,
} from "../../../../projections/kernel/json.js";
import type { ActivityRecorder, Excerpt, SessionMoment } from "../recorder.js";
import { claudeFailure, claudeSuccess } from "../results.js";
import { toolUse } from "../tools.js";
import type { Calls, LineReading, TranscriptFormat } from "./reader.js";

interface Response {
  readonly moment: SessionMoment;
  readonly tokens: Tokens;
  readonly model: string | null;
}

interface ClaudeState {
  session: string | null;
  turn: string | null;
  /** The last thing said in this turn. It is the answer unless a call follows. */
  said: { readonly moment: SessionMoment; readonly excerpt: Excerpt; readonly isFinal: boolean } | null;
  /** A response spans several lines, and its count of tokens grows from one to the next. */
  readonly responses: Map<string, Response>;
}

/** Subagents of old versions wrote into the same file, so several responses can be under way. */
const MAX_OPEN_RESPONSES = 64;
/** The steps of a response whose tokens its totals leave out. */
const COUNTED_APART: readonly unknown[] = ["advisor_message", "compaction"];
const QUIET_TYPES = new Set(
  `summary progress file-history-snapshot queue-operation last-prompt ai-title custom-title permission-mode
  mode agent-name agent-color agent-setting worktree-state atis-latch pr-link tag`.split(/\s+/),
);
/** What Claude Code, and not the user, puts into a user's message. */
const WRAPPED =
  /<(system-reminder|ide_\w+|local-command-\w+|task-notification|bash-\w+|command-message|user-prompt-submit-hook)>.*?(?:<\/\1>|$)/gs;

export const claude: TranscriptFormat<ClaudeState> = {
  agent: "claude",
  homes: () => [join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "projects")],
  folderOf: ({ cwd }) => textOf(cwd),
  blank: () => ({ session: null, turn: null, said: null, responses: new Map() }),
  read,
  finish: (state, { recorder }, isLive) => {
    if (!isLive || state.said !== null) endTurn(state, recorder);
  },
};

function read(line: JsonRecord, bytes: Uint8Array, state: ClaudeState, calls: Calls): boolean {
  const { type, subtype } = line;
  if (type !== "assistant" && type !== "user" && type !== "system" && type !== "attachment")
    return QUIET_TYPES.has(type as string);
  const { recorder } = calls;
  const moment = recorder.moment(line.sessionId ?? state.session, line.timestamp);
  if (moment.session !== state.session) recorder.started(moment, null);
  state.session = moment.session;
  const reading = { moment, bytes, state, calls };
  const attachment = objectOf(line.attachment);
  if (type === "assistant") readResponse(line, reading);
  else if (type === "user") readMessage(line, reading);
  else if (subtype === "compact_boundary") recorder.compacted(moment, line.uuid, false);
  else if (attachment.type === "queued_command" && !line.isSidechain)
    recorder.prompted(moment, state.turn ?? line.uuid, typed(attachment.prompt));
  return true;
}

function readResponse(line: JsonRecord, reading: LineReading<ClaudeState>): void {
  const { moment, state, calls } = reading;
  const { recorder } = calls;
  const message = objectOf(line.message);
  const uses = objectsOf(message.content).filter(({ type }) => type === "tool_use");
  for (const { id, name, input } of uses) calls.begin(moment, id, toolUse(name, input), textOf(line.cwd));
  countTokens(message, reading);
  if (line.isSidechain || message.model === "<synthetic>") return;
  const goesOn = uses.length > 0 || message.stop_reason === "tool_use";
  const excerpt = goesOn ? null : recorder.excerpt(contentOf(message.content));
  // A hook can make a turn continue after a final answer. That answer is still recorded.
  if (state.said?.isFinal && (goesOn || excerpt !== null)) recordAnswer(state, recorder);
  if (goesOn) state.said = null;
  if (excerpt !== null) state.said = { moment, excerpt, isFinal: message.stop_reason === "end_turn" };
}

function countTokens(message: JsonRecord, { moment, state, calls }: LineReading<ClaudeState>): void {
  const { responses } = state;
  const { recorder } = calls;
  const id = recorder.id(message.id);
  if (id === null) return;
  const keep = (key: string, usage: JsonRecord, model: unknown): void => {
    const tokens = tokensIn(usage);
    if (tokens.output >= (responses.get(key)?.tokens.output ?? 0))
      responses.set(key, { moment, tokens, model: recorder.name(model) });
  };
  const usage = objectOf(message.usage);
  keep(id, usage, message.model);
  const extras = objectsOf(usage.iterations).filter(({ type }) => COUNTED_APART.includes(type));
  for (const [place, extra] of extras.entries()) keep(`${id}/${place}`, extra, extra.model ?? message.model);
  recordTokens(responses, recorder, MAX_OPEN_RESPONSES);
}

function tokensIn(usage: JsonRecord): Tokens {
  const count = (name: string): number => integerOf(usage[`${name}_tokens`]) ?? 0;
  const cached = count("cache_read_input");
  return { input: count("input") + count("cache_creation_input") + cached, cached, output: count("output") };
}

function recordTokens(responses: ClaudeState["responses"], recorder: ActivityRecorder, kept: number): void {
  for (const [id, { moment, tokens, model }] of responses) {
    if (responses.size <= kept) return;
    recorder.used(moment, id, tokens, model);
    responses.delete(id);
  }
}

function readMessage(line: JsonRecord, { moment, bytes, state, calls }: LineReading<ClaudeState>): void {
  const { recorder } = calls;
  const { content } = objectOf(line.message);
  const results = objectsOf(content).filter(({ type }) => type === "tool_result");
  for (const { tool_use_id: id, is_error: isError, content: output } of results)
    calls.end(moment, id, bytes, () =>
      isError === true ? claudeFailure(output) : claudeSuccess(line.toolUseResult),
    );
  if (results.length > 0 || line.isMeta || line.isSidechain || line.isCompactSummary) return;
  // What was said before an interruption is no answer.
  const isInterruption = contentOf(content).startsWith("[Request interrupted by user");
  if (isInterruption && !state.said?.isFinal) state.said = null;
  endTurn(state, recorder);
  state.turn = recorder.id(line.promptId ?? line.uuid);
  const { kind = "human" } = objectOf(line.origin);
  if (!isInterruption && kind === "human") recorder.prompted(moment, state.turn, typed(content));
}

/** What the user typed. A slash command is stored in tags, and reads here as it does in a hook. */
function typed(content: unknown): string {
  const text = contentOf(content).replace(WRAPPED, "").trim();
  const [, name, rest = ""] = /^<command-name>([^<]*)<\/command-name>(.*)$/s.exec(text) ?? [];
  return name === undefined ? text : `${name} ${rest.replace(/<\/?command-args>/g, "").trim()}`;
}

function recordAnswer(state: ClaudeState, recorder: ActivityRecorder): void {
  const { said, turn } = state;
  if (said !== null) recorder.said(said.moment, "answer", turn ?? said.moment.at, said.excerpt);
  state.said = null;
}

function endTurn(state: ClaudeState, recorder: ActivityRecorder): void {
  recordTokens(state.responses, recorder, 0);
  recordAnswer(state, recorder);
}
