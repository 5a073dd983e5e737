// Trust covers one worker, as it is declared, and one kind of work. A trusted low-risk run needs no approval.

import { askApproval } from "../decisions/questions.js";
import { isSelfApproval, type Reviewer, selfApproval } from "../decisions/review.js";
import { type Asking, questions, timesAsked } from "../decisions/state.js";
import type { Decided, Moment } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import { counted, shellWords } from "../kernel/text.js";
import { DAY_MS, daysBefore } from "../kernel/time.js";
import { approvalOf, validAnswer } from "../shared/approvals.js";
import type { Index } from "../shared/rows.js";
import { ApprovalSpent, RunReviewed, TrustRequested } from "./events.js";
import { type DelegationPolicy, type Risk, type Worker, workerNamed } from "./policy.js";
import { lastRequest, type Pairing, type Run, runsOf, spent } from "./state.js";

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
  states: { readonly delegation: Index; readonly decisionIndex: Index },
  pairing: Pairing,
  { trust: { runs: needed, days } }: DelegationPolicy,
  now: string,
): Trust {
  const all = runsOf(states.delegation, pairing);
  const lapse = all.map(lapseOf).sort().at(-1) ?? "";
  const since = daysBefore(now, days);
  const runs = all
    .filter(
      (run) => run.isReal && !run.isErased && run.outcome === "passed" && run.review?.verdict === "accepted",
    )
    .filter(({ id, at }) => id > lapse && at > since)
    .map(({ id }) => id);
  const none = { ...pairing, runs, needed, question: null, approval: null, expiresAt: null };
  const request = lastRequest(states.delegation, pairing);
  const question =
    request !== undefined && request.id > lapse
      ? questions.get(states.decisionIndex, request.question)
      : undefined;
  if (request !== undefined && question !== undefined) {
    const ruling = validAnswer(question, { now, lastsMs: Math.min(days, request.days) * DAY_MS });
    if (approvalOf(question) === "pending") return { ...none, state: "requested", question: question.id };
    if (ruling?.isApproved) {
      const { id: approval, expiresAt } = ruling;
      return { ...none, state: "trusted", question: question.id, approval, expiresAt };
    }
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
  if (verdict === "accepted" && isSelfApproval(run, reviewer)) {
    const command = `cairn delegate review ${run.id} accept`;
    throw selfApproval(`${reviewer.actor} cannot accept its own run.`, command, "decisions");
  }
  return [draft(RunReviewed, { run: run.id, verdict, via: reviewer.via, by: reviewer.by, reason })];
}

export function describeTrust({ worker, kind, state, runs, needed, question, expiresAt }: Trust): string {
  const status = {
    unearned: "not trusted",
    earned: "earned; ask for it with --request",
    requested: `awaits the answer to question ${question}`,
    trusted: `trusted until ${expiresAt?.slice(0, 10)}`,
  }[state];
  return `${worker}, ${kind}: ${status} (${runs.length} accepted of ${needed} needed)`;
}

/** Asks a person to grant each trust that has been earned. */
export function requestTrust(all: readonly Trust[], policy: DelegationPolicy, { idAt }: Moment): Draft[] {
  const { days } = policy.trust;
  return all
    .filter(({ state }) => state === "earned")
    .flatMap(({ worker, profile, kind, runs }, index) => {
      const { command = [], writeScope = [] } = workerNamed(policy, worker);
      const question = `May ${worker} do low-risk ${kind} work without approval for ${counted(days, "day")}, after run ${runs.at(-1)}?`;
      const evidence = [
        `It runs ${shellWords(command)}`,
        `It may write ${writeScope.join(", ") || "nothing unapproved"}`,
        `Accepted runs: ${runs.slice(-10).join(", ")}`,
      ];
      return [
        askApproval(question, evidence),
        draft(TrustRequested, { worker, profile, kind, question: idAt(2 * index), days, runs }),
      ];
    });
}

/** The approval that covers this run, if any. The person saw only the worker's own command and scope. */
export function trustCovering(
  { approval }: Trust,
  worker: Worker,
  risk: Risk,
  isOwnCommand: boolean,
): string | null {
  return isOwnCommand && risk === "low" && worker.writeScope !== undefined ? approval : null;
}

/** Uses up an approval, which is good for one run within a day. The result is the answer's id. */
export function spendApproval(
  states: { readonly delegation: Index; readonly decisionIndex: Index },
  asking: Asking,
  { now }: Moment,
): Decided<string | null> {
  const isSpent = (answer: string): boolean => Boolean(spent.get(states.delegation, answer));
  const ruling = validAnswer(timesAsked(states.decisionIndex, asking).at(-1), {
    now,
    lastsMs: DAY_MS,
    isSpent,
  });
  if (!ruling?.isApproved) return { events: [], result: null };
  return { events: [draft(ApprovalSpent, { approval: ruling.id })], result: ruling.id };
}
