// These shapes are stored, and never change.
// `profile` is the hash of a worker's declaration, so that a changed worker starts with no record.
import * as Schema from "effect/Schema";
import { Via } from "../decisions/events.js";
import { Command } from "../evidence/events.js";
import { counted } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";
import { Risk, WorkKind } from "./policy.js";

const maybe = Schema.NullOr(Text);
const pairing = { worker: Text, profile: Text, kind: WorkKind };

/** The terms that go with a handoff. */
export const HandoffPacked = builtInEvent("delegation.packed", {
  facts: { handoff: Text, proofs: Texts },
  words: { to: Text, scope: Texts, acceptance: Texts, context: Texts },
  describe: ({ handoff, to }) => `${handoff}, to ${to}`,
});

/** The answer `approval` is used up, before the worker starts. */
export const ApprovalSpent = builtInEvent("delegation.approval_spent", {
  facts: { approval: Text },
  words: {},
  describe: ({ approval }) => approval,
});

export const RunOutcome = Schema.Literals(["passed", "out_of_scope", "failed", "missing_output", "unproven"]);
export type RunOutcome = typeof RunOutcome.Type;

/** A receipt: Cairn itself ran this worker, compared the trees, and ran the proofs. */
export const WorkerRan = builtInEvent("delegation.ran", {
  facts: {
    ...pairing,
    workflow: maybe,
    outcome: RunOutcome,
    /** What let it run, and the event that holds that. */
    authority: Schema.Literals(["terminal", "approval", "trust"]),
    approval: maybe,
    /** It ran the worker's own command, and not as a trial. */
    isReal: Schema.Boolean,
    exitCode: Schema.Int,
    durationMs: Schema.Int,
    before: Text,
    after: maybe,
    output: Text,
    proofs: Schema.Array(Schema.Struct({ name: Text, receipt: Text, isFresh: Schema.Boolean })),
  },
  words: { task: Text, command: Command, scope: Texts, changed: Texts, strays: Texts, missing: Texts },
  describe: ({ worker, outcome, task }) => `${worker} (${outcome.replaceAll("_", " ")}): ${task}`,
  blobs: ({ output }) => [output],
});

/** A worker's run was accepted or rejected. */
export const RunReviewed = builtInEvent("delegation.reviewed", {
  facts: { run: Text, verdict: Schema.Literals(["accepted", "rejected"]), via: Via },
  words: { by: Text, reason: maybe },
  describe: ({ run, verdict, by, via }) => `${run} ${verdict} by ${by} (${via})`,
});

/** A worker has earned trust. The answer to `question` grants it, for `days` from then. */
export const TrustRequested = builtInEvent("delegation.trust_requested", {
  facts: { ...pairing, question: Text, days: Schema.Int, runs: Texts },
  words: {},
  describe: ({ worker, kind, days }) => `${worker}, for ${kind} work and ${counted(days, "day")}`,
});

export const Reason = Schema.Literals([
  "policy",
  "sensitive_path",
  "release",
  "failed_check",
  "unproven",
  "no_check",
  "unknown_scope",
  "wide_change",
  "context_drift",
]);
export type Reason = typeof Reason.Type;

export const Gravity = Schema.Literals(["watch", "risk", "block"]);
export type Gravity = typeof Gravity.Type;

/** A card of recommendations was given before some work. */
export const CardServed = builtInEvent("judgment.served", {
  facts: {
    workflow: maybe,
    worktree: Text,
    kind: WorkKind,
    risk: Risk,
    /** `question` holds the workflow's gates shut until it is answered. */
    recommendations: Schema.Array(
      Schema.Struct({ reason: Reason, severity: Gravity, check: maybe, question: maybe }),
    ),
  },
  /** `texts` has one for each recommendation. */
  words: { task: Text, texts: Texts },
  describe: ({ task, recommendations }) => `${task}: ${counted(recommendations.length, "recommendation")}`,
});

export const Response = Schema.Literals(["accepted", "modified", "ignored", "blocked"]);
export type Response = typeof Response.Type;

const ofRecommendation = { card: Text, number: Schema.Int };

/** A recommendation got a response. */
export const CardAnswered = builtInEvent("judgment.answered", {
  facts: { ...ofRecommendation, response: Response },
  words: { planBefore: maybe, planAfter: maybe, reason: maybe },
  describe: ({ card, number, response }) => `${card}, ${number}: ${response}`,
});

/** A check has passed since a recommendation was applied. */
export const CardVerified = builtInEvent("judgment.verified", {
  facts: { ...ofRecommendation, receipt: Text },
  words: {},
  describe: ({ card, number, receipt }) => `${card}, ${number}, by receipt ${receipt}`,
});

export const DELEGATION_EVENTS = [
  HandoffPacked,
  ApprovalSpent,
  WorkerRan,
  RunReviewed,
  TrustRequested,
  CardServed,
  CardAnswered,
  CardVerified,
] as const;
