// These shapes are stored, and never change.
import * as Schema from "effect/Schema";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";

/** How an answer arrived: typed at a terminal, given to an MCP client's own prompt, or passed on by a program. */
export const Via = Schema.Literals(["terminal", "elicitation", "relayed"]);
export type Via = typeof Via.Type;

export const PolicyEffect = Schema.Literals(["allow", "warn", "review", "block"]);
export type PolicyEffect = typeof PolicyEffect.Type;

const maybe = Schema.NullOr(Text);
const place = { workflow: maybe, phase: maybe };

/** A choice and its reason. With an `effect`, it is a policy on `paths` and `commands`. */
export const DecisionRecorded = builtInEvent("decision.recorded", {
  facts: {
    ...place,
    supersedes: maybe,
    effect: Schema.NullOr(PolicyEffect),
    /** A person typed it, so it needs no review. */
    isApproved: Schema.Boolean,
    /** If Cairn drew it from repeated answers: those events, and who asked for them. */
    sources: Texts,
    author: maybe,
  },
  words: {
    title: Text,
    reason: Text,
    alternatives: Texts,
    constraints: Texts,
    files: Texts,
    paths: Texts,
    commands: Texts,
  },
  describe: ({ title, reason, effect }) =>
    `${title}${effect === null ? "" : ` (${effect})`} | Why: ${reason}`,
});

/** A decision was approved, rejected or revoked. */
export const DecisionReviewed = builtInEvent("decision.reviewed", {
  facts: { decision: Text, verdict: Schema.Literals(["approved", "rejected"]), via: Via },
  words: { by: Text, reason: maybe },
  describe: ({ decision, verdict, by, via }) => `${decision} ${verdict} by ${by} (${via})`,
});

/** A question was put to a person. */
export const QuestionAsked = builtInEvent("decision.asked", {
  facts: {
    ...place,
    isBlocking: Schema.Boolean,
    expiresAt: maybe,
    /** The same question, which had expired. */
    renews: maybe,
    /** The policies that it asks permission under. */
    policies: Texts,
  },
  words: {
    question: Text,
    options: Texts,
    evidence: Texts,
    recommendation: maybe,
    files: Texts,
    commands: Texts,
  },
  describe: ({ question, isBlocking }) => `${question}${isBlocking ? " (blocking)" : ""}`,
});

/** A question was answered. */
export const QuestionResolved = builtInEvent("decision.resolved", {
  facts: { question: Text, via: Via },
  words: { answer: Text, by: Text, reason: maybe },
  describe: ({ question, answer, by, via }) => `${question} answered by ${by} (${via}): ${answer}`,
});

/** A question needs no answer any more. */
export const QuestionWithdrawn = builtInEvent("decision.withdrawn", {
  facts: { question: Text, via: Via },
  words: { by: Text, reason: Text },
  describe: ({ question, reason }) => `${question}: ${reason}`,
});

export const DECISION_EVENTS = [
  DecisionRecorded,
  DecisionReviewed,
  QuestionAsked,
  QuestionResolved,
  QuestionWithdrawn,
] as const;
