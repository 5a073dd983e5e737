// The steps that the operations on decisions and memory have in common.

import * as Effect from "effect/Effect";
import type { Reviewer } from "../../../projections/decisions/review.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import {
  attempt,
  type CallOptions,
  CurrentCall,
  CurrentLedger,
  type Op,
  type OpGen,
  op,
  setting,
} from "../../operation/context.js";
import { selfApprovalSetting } from "./settings.js";

/** Coding agents set these for the commands that they run, and some run them in a terminal of their own. */
export const AGENT_VARIABLES = [
  "CLAUDECODE",
  "CODEX_THREAD_ID",
  "CODEX_SANDBOX",
  "CURSOR_AGENT",
  "GEMINI_CLI",
  "OPENCODE",
];
export function isPersonTyping({ channel }: CallOptions): boolean {
  return channel === "terminal" && !AGENT_VARIABLES.some((name) => process.env[name]);
}

export const reviewerFor = op(function* (
  person: string | undefined,
  allowsSelfApproval: boolean,
): OpGen<Reviewer> {
  const { actor, session } = (yield* CurrentLedger).journal.author;
  const via = isPersonTyping(yield* CurrentCall) ? "terminal" : "relayed";
  return { actor, session, by: person ?? actor, via, allowsSelfApproval };
});

export function decisionReviewer(person: string | undefined): Op<Reviewer> {
  return Effect.flatMap(setting(selfApprovalSetting), (isAllowed) => reviewerFor(person, isAllowed));
}

/** The reviewer after an MCP elicitation. Replaces `by`, which came from the agent and not the person. */
export function elicited(reviewer: Reviewer): Reviewer {
  return { ...reviewer, by: `the user of ${reviewer.actor}`, via: "elicitation" };
}

/** Asks the person behind an MCP client, if there is one, to confirm a review. */
export const confirmed = op(function* (reviewer: Reviewer, question: string): OpGen<Reviewer> {
  const { elicit } = yield* CurrentCall;
  if (elicit === undefined) return reviewer;
  if ((yield* attempt(() => elicit(question, ["yes", "no"]))) === "yes") return elicited(reviewer);
  return yield* Effect.fail(declined());
});

export function declined(): CairnError {
  return new CairnError("NOT_ALLOWED", "The person declined. Nothing was recorded.", "Leave it as it is.");
}
