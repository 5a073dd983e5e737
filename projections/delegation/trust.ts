// Trust is for one worker, as it is declared, and one kind of work. It spares a low-risk run its approval.

import { isSelfApproval, type Reviewer, selfApproval } from "../decisions/review.js";
import { questions } from "../decisions/state.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import type { Index } from "../kernel/rows.js";
import { DAY_MS } from "../kernel/time.js";
import { approvalOf } from "../shared/approvals.js";
import { RunReviewed } from "./events.js";
import type { Policy } from "./policy.js";
import { lastRequest, type Pairing, type Run, runsOf } from "./state.js";

export interface Trust extends Pairing {
  readonly state: "unearned" | "earned" | "requested" | "trusted";
  /** The runs that count: real, passed, accepted, recent, and later than the last that went wrong. */
  readonly runs: readonly string[];
  readonly needed: number;
  readonly question: string | null;
  /** The answer that granted it. */
  readonly approval: string | null;
  readonly expiresAt: string | null;
}

/** The event at which a run went wrong, if it did. */
function lapseOf({ id, outcome, review }: Run): string {
  return review?.verdict === "rejected" ? review.id : outcome === "out_of_scope" ? id : "";
}

export function trustOf(
  states: { readonly delegation: Index; readonly docket: Index },
  pairing: Pairing,
  { trust: { runs: needed, days } }: Policy,
  now: string,
): Trust {
  const all = runsOf(states.delegation, pairing);
  const lapse = all.map(lapseOf).sort().at(-1) ?? "";
  const since = new Date(Date.parse(now) - days * DAY_MS).toISOString();
  const runs = all
    .filter(
      (run) => run.isReal && !run.isErased && run.outcome === "passed" && run.review?.verdict === "accepted",
    )
    .filter(({ id, at }) => id > lapse && at > since)
    .map(({ id }) => id);
  const none = { ...pairing, runs, needed, question: null, approval: null, expiresAt: null };
  const request = lastRequest(states.delegation, pairing);
  const question =
    request !== undefined && request.id > lapse ? questions.get(states.docket, request.question) : undefined;
  if (request !== undefined && question !== undefined) {
    const approval = approvalOf(question);
    const grantedMs = Date.parse(question.resolution?.at ?? now);
    const expiresAt = new Date(grantedMs + Math.min(days, request.days) * DAY_MS).toISOString();
    if (approval === "pending") return { ...none, state: "requested", question: question.id };
    if (approval === "approved" && now < expiresAt)
      return {
        ...none,
        state: "trusted",
        question: question.id,
        approval: question.resolution?.id ?? null,
        expiresAt,
      };
  }
  return { ...none, state: runs.length >= needed ? "earned" : "unearned" };
}

export function reviewRun(
  run: Run,
  verdict: "accepted" | "rejected",
  reviewer: Reviewer,
  reason: string | null,
): Draft[] {
  if (run.review?.verdict === verdict) return [];
  if (verdict === "accepted" && (run.outcome !== "passed" || run.review !== null)) {
    const problem = `Run ${run.id} ${run.review === null ? "did not pass" : "was rejected"}, so it cannot be accepted.`;
    throw new CairnError("INVALID_TRANSITION", problem, "Run the worker again.");
  }
  if (verdict === "accepted" && isSelfApproval(run, reviewer))
    throw selfApproval(
      `${reviewer.actor} cannot accept its own run.`,
      `cairn delegate review ${run.id} accept`,
      "decisions",
    );
  return [draft(RunReviewed, { run: run.id, verdict, via: reviewer.via, by: reviewer.by, reason })];
}

export function describeTrust({ worker, kind, state, runs, needed, question, expiresAt }: Trust): string {
  const standing = {
    unearned: "not trusted",
    earned: "earned; ask for it with --request",
    requested: `awaits the answer to question ${question}`,
    trusted: `trusted until ${expiresAt?.slice(0, 10)}`,
  }[state];
  return `${worker}, ${kind}: ${standing} (${runs.length} accepted of ${needed} needed)`;
}
