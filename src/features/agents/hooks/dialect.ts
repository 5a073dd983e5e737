// The form that each agent's hook payloads and replies are translated to and from.
import type { JsonRecord } from "../../../../projections/kernel/json.js";
import type { ToolResult } from "../results.js";
import type { ToolUse } from "../tools.js";

export type HookEvent =
  | { readonly is: "start"; readonly followsCompaction: boolean }
  | { readonly is: "prompt" | "answer"; readonly text: unknown }
  | { readonly is: "intent"; readonly id: unknown; readonly use: ToolUse }
  | { readonly is: "call"; readonly id: unknown; readonly use: ToolUse; readonly result: ToolResult }
  /** Sent only by an agent that has no start event after a compaction. */
  | { readonly is: "compaction" }
  /** `mayContinue` is false once a hook has kept this turn going, or if the user stopped it. */
  | { readonly is: "stop"; readonly text: unknown; readonly mayContinue: boolean };

export interface HookReport {
  readonly session: unknown;
  readonly turn: unknown;
  /** Null for an event that Cairn has no use for. */
  readonly happening: HookEvent | null;
  /** Whether the agent passes this hook's context on to its model. */
  readonly takesContext: boolean;
  readonly isSubagent?: boolean;
}

export interface HookReply {
  /** Facts for the model to read. */
  readonly context?: string | undefined;
  /** Why a call may not run, or why a turn is not over. */
  readonly objection?: string | undefined;
  /** For the user to see at once. */
  readonly alert?: string | undefined;
  /** Whether the user could overrule the objection, in an agent that can ask them. */
  readonly mayBeApproved?: boolean;
}

export interface Dialect {
  readonly agent: string;
  /** Waits for what `read` needs and the agent has yet to write. */
  prepare?(payload: JsonRecord): Promise<void>;
  read(payload: JsonRecord): HookReport;
  /** Holds only keys that the agent knows for this event. Some reject any other. */
  write(payload: JsonRecord, reply: HookReply): object;
  /** The folder where the session began, which stays put when the agent changes directory. */
  project(payload: JsonRecord): unknown;
  /** Whether context from a hook before a call reaches the model. */
  readonly warnsBeforeCalls: boolean;
  /** Whether a hook can have the user asked about a call. */
  readonly canAsk?: boolean;
  /** For an agent that compacts without saying so: the brief is given again after this many calls. */
  readonly callsPerBrief?: number;
  /** The plan that the user approved by this call or prompt, if they did. */
  approvedPlan?(payload: JsonRecord): string | null;
  /** For an agent whose hooks omit outcomes: reads them from its transcript. */
  lateResults?(payload: JsonRecord, ids: readonly string[]): Map<string, ToolResult>;
}

/** The reply that Claude Code, Codex and Gemini CLI share. */
export function contextReply(
  { hook_event_name: hookEventName }: JsonRecord,
  { context, alert }: HookReply,
): object {
  const hookSpecificOutput = context && { hookEventName, additionalContext: context };
  return { hookSpecificOutput, systemMessage: alert };
}
