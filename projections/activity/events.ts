// These shapes are stored, and never change.
// Each event's `session` is the agent's own id for the conversation.
import * as Schema from "effect/Schema";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";
import { describeCall, describeResult, describeTokens } from "./views.js";

/** `unknown` is common: some agents tell a hook that a command ended, but not how. */
export const CallOutcome = Schema.Literals(["ok", "failed", "unknown"]);
export type CallOutcome = typeof CallOutcome.Type;

/** What a tool does, whatever its agent calls it. */
export const ToolKind = Schema.Literals(["shell", "edit", "read", "other"]);
export type ToolKind = typeof ToolKind.Type;

const source = { agent: Text, worktree: Text };
/** Identifies one observation, so that a hook and a transcript do not both record it. Null if the agent gave no id. */
const sighting = Schema.NullOr(Text);
const result = { outcome: CallOutcome, exitCode: Schema.NullOr(Schema.Int) };
/** A digest of a failure's output, which tells a repeated failure from a new one. */
const symptom = Schema.NullOr(Text);

/** A session of a coding agent began. */
export const AgentStarted = builtInEvent("agent.started", {
  log: "activity",
  facts: { ...source, sighting },
  words: { model: Schema.NullOr(Text) },
  describe: ({ agent, model }) => `A session of ${agent} began${model === null ? "" : `, with ${model}`}`,
});

/** The start of what an agent was asked. */
export const AgentPrompted = builtInEvent("agent.prompted", {
  log: "activity",
  facts: { ...source, sighting },
  words: { text: Text },
  describe: ({ text }) => text,
});

/** The last thing that the agent said in a turn. */
export const AgentAnswered = builtInEvent("agent.answered", {
  log: "activity",
  facts: { ...source, sighting },
  words: { text: Text },
  describe: ({ text }) => text,
});

/** A call of a tool, without its output. `files` are relative to the top of the tree if they lie inside. */
export const ToolCalled = builtInEvent("agent.tool_called", {
  log: "activity",
  facts: { ...source, sighting, kind: ToolKind, ...result },
  words: {
    tool: Text,
    command: Schema.NullOr(Text),
    files: Texts,
    symptom,
    payload: Schema.NullOr(Schema.Struct({ sha256: Text, bytes: Schema.Int })),
  },
  describe: (call) => `${describeCall(call)} (${describeResult(call)})`,
});

/** How a call ended that was recorded as `unknown`. It has the call's `sighting`. */
export const ToolSettled = builtInEvent("agent.tool_settled", {
  log: "activity",
  facts: { ...source, sighting: Text, ...result },
  words: { symptom },
  describe: (settled) => `${settled.sighting} (${describeResult(settled)})`,
});

/** A policy stopped a call. It has the call's `sighting`, so the agent's own report of a failure is left out. */
export const ToolBlocked = builtInEvent("_agent.tool_blocked", {
  log: "activity",
  facts: { ...source, sighting, kind: ToolKind },
  words: { tool: Text, command: Schema.NullOr(Text), files: Texts, reason: Text },
  describe: (call) => `${describeCall(call)} (blocked): ${call.reason}`,
});

export const TodoStatus = Schema.Literals(["pending", "active", "done", "dropped"]);
export type TodoStatus = typeof TodoStatus.Type;

/** An agent wrote its own to-do list. Unless it `isWhole`, the items change those with their ids, where not null. */
export const TodosWritten = builtInEvent("_agent.todos_written", {
  log: "activity",
  facts: { ...source, sighting, isWhole: Schema.Boolean },
  words: {
    items: Schema.Array(
      Schema.Struct({
        id: Schema.NullOr(Text),
        text: Schema.NullOr(Text),
        status: Schema.NullOr(TodoStatus),
      }),
    ),
  },
  describe: ({ items }) =>
    items.map(({ id, text, status }) => `${text ?? id} (${status ?? "changed"})`).join("; ") || "No to-dos",
});

/** The start of a plan that an agent proposed in its own plan mode, and that the user approved. */
export const PlanApproved = builtInEvent("_agent.plan_approved", {
  log: "activity",
  facts: { ...source, sighting },
  words: { text: Text },
  describe: ({ text }) => text,
});

/** A final answer said that the tests pass, and the record says otherwise. `check` is null for a plain command. */
export const ClaimDisputed = builtInEvent("_agent.claim_disputed", {
  log: "activity",
  facts: { ...source, check: Schema.NullOr(Text) },
  words: { record: Text },
  describe: ({ agent, record }) => `${agent} said that the tests pass, but ${record}`,
});

/** One response of the model. `input` includes `cached`. */
export const TokensUsed = builtInEvent("agent.tokens_used", {
  log: "activity",
  facts: { ...source, sighting, input: Schema.Int, cached: Schema.Int, output: Schema.Int },
  words: { model: Schema.NullOr(Text) },
  describe: describeTokens,
});

/** An agent's context was compacted. */
export const AgentCompacted = builtInEvent("agent.compacted", {
  log: "activity",
  /** `needsBrief` is for an agent that cannot be given the brief until its next hook. */
  facts: { ...source, sighting, needsBrief: Schema.Boolean },
  words: {},
  describe: () => "The context was compacted",
});

/** Cairn told the agent something that it must not tell it twice. */
export const AgentReminded = builtInEvent("agent.reminded", {
  log: "activity",
  facts: { ...source, about: Schema.Literals(["brief", "checks", "failures"]) },
  words: {},
  describe: ({ about }) => `Reminded of the ${about}`,
});

/** Git's `post-commit` hook saw a commit. */
export const GitCommitted = builtInEvent("git.committed", {
  log: "activity",
  facts: { worktree: Text, commit: Text },
  words: { subject: Schema.String, branch: Schema.NullOr(Text), files: Texts },
  describe: ({ commit, subject }) => `${commit.slice(0, 10)} ${subject}`,
});
