// Recommendations before risky work, and the evidence that moves each to its next stage.

import { askingApproval, askQuestion, resolveQuestion } from "../decisions/questions.js";
import type { Reviewer } from "../decisions/review.js";
import { questions } from "../decisions/state.js";
import type { CheckStatus } from "../evidence/decide.js";
import { describeCheck } from "../evidence/views.js";
import { describeMatch, type PolicyMatch } from "../guard/verdict.js";
import type { Decided, Moment } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { clip, firstFew } from "../kernel/text.js";
import type { Index } from "../shared/rows.js";
import { signatureOf } from "../shared/terms.js";
import { CardAnswered, CardServed, CardVerified, type Gravity, type Reason } from "./events.js";
import type { DelegationPolicy } from "./policy.js";
import { sensitiveAmong, WIDE_FILES, type Work } from "./routing.js";
import type { Card, Recommendation } from "./state.js";

interface Advice {
  readonly reason: Reason;
  readonly severity: Gravity;
  /** The check that would verify it. */
  readonly check: string | null;
  readonly text: string;
}

export type Stage = "proposed" | "acknowledged" | "applied" | "verified";

export type JudgedCard = Omit<Card, "recommendations" | "risk"> & {
  readonly risk: Card["risk"] | "unknown";
  readonly mayProceed: boolean;
  readonly recommendations: readonly (Recommendation & {
    readonly stage: Stage;
    readonly isInTheWay: boolean;
  })[];
};

/** `blocked` is not among these, so it leaves the question open. */
const UNBLOCKING_ANSWERS = ["accepted", "modified", "ignored"] as const;
const SEVERITIES = { warn: "watch", review: "risk", block: "block" } as const;

export function adviceOn(
  { kind, scope }: Work,
  policy: DelegationPolicy,
  seen: {
    readonly findings: readonly PolicyMatch[];
    readonly checks: readonly CheckStatus[];
    readonly drift: readonly string[];
  },
): Advice[] {
  const advice: Advice[] = [];
  const advise = (reason: Reason, severity: Gravity, text: string, check: string | null = null): void => {
    advice.push({ reason, severity, check, text });
  };
  for (const finding of seen.findings)
    if (finding.effect !== "allow")
      advise("policy", SEVERITIES[finding.effect], `Heed this: ${describeMatch(finding)}`);
  const sensitive = sensitiveAmong(scope, policy);
  if (sensitive.length > 0)
    advise("sensitive_path", "risk", `Plan a test and a review for ${firstFew(sensitive, 5)}`);
  if (kind === "release")
    advise("release", "risk", "Plan how the release is checked, and how it is taken back");
  // These ask no question, which would outlast its cause. The gates refuse by themselves while a check fails.
  for (const check of seen.checks) {
    const { name, standing } = check;
    if (standing === "failed")
      advise("failed_check", "watch", `Fix check ${name}: it ${describeCheck(check)}`, name);
    else if (standing !== "fresh")
      advise("unproven", "watch", `Run check ${name}: it ${describeCheck(check)}`, name);
  }
  if (seen.checks.length === 0)
    advise("no_check", "watch", "Name a check in cairn.json, since none is required");
  if (scope.length === 0)
    advise("unknown_scope", "watch", "Name the files with --file, since the risk is unknown without them");
  if (scope.length > WIDE_FILES)
    advise("wide_change", "watch", `Split it, since it touches ${scope.length} files`);
  if (seen.drift.length > 0)
    advise("context_drift", "watch", `Check the context first: ${firstFew(seen.drift, 3)}`);
  return advice;
}

/** A `risk` or `block` also asks a blocking question, so gates wait for it. The result is the card's id. */
export function serveCard(
  decisionIndex: Index,
  card: Omit<EventOf<typeof CardServed>["data"], "recommendations" | "texts">,
  advice: readonly Advice[],
  moment: Moment,
): Decided<string> {
  const events: Draft[] = [];
  const idAt = (index: number): string => moment.idAt(events.length + index);
  const recommendations = advice.map(({ text, ...recommendation }) => {
    if (recommendation.severity === "watch") return { ...recommendation, question: null };
    const asking = askingApproval(`Before the work goes on: ${clip(text, 1000)}`, [
      "See it with `cairn delegate card`, and answer with `cairn delegate respond`",
    ]);
    const request = { ...asking, options: UNBLOCKING_ANSWERS, workflow: card.workflow, isBlocking: true };
    const asked = askQuestion(decisionIndex, request, { ...moment, idAt });
    events.push(...asked.events);
    return { ...recommendation, question: asked.result };
  });
  const served = draft(CardServed, { ...card, recommendations, texts: advice.map(({ text }) => text) });
  return { events: [...events, served], result: idAt(0) };
}

/** A `watch` recommendation starts as acknowledged. Only the response `modified` makes one applied. */
export function judgedCard(card: Card, decisionIndex: Index): JudgedCard {
  const recommendations = card.recommendations.map((one) => {
    const isWaiting =
      one.question !== null && (questions.get(decisionIndex, one.question)?.status ?? "open") === "open";
    const response = one.answer?.response;
    const answered =
      response === "modified" ? "applied" : isWaiting && !response ? "proposed" : "acknowledged";
    const stage: Stage = one.receipt === null ? answered : "verified";
    return { ...one, stage, isInTheWay: isWaiting };
  });
  const isUnknown =
    card.kind !== "release" && recommendations.some(({ reason }) => reason === "unknown_scope");
  const mayProceed = recommendations.every(({ isInTheWay }) => !isInTheWay);
  return { ...card, risk: isUnknown ? "unknown" : card.risk, recommendations, mayProceed };
}

export function recommendationOn({ id, recommendations }: Card | JudgedCard, number: string): Recommendation {
  const found = recommendations.find((one) => String(one.number) === number);
  if (found !== undefined) return found;
  const hint = "See it: cairn delegate card";
  throw new CairnError("NOT_FOUND", `Card ${id} has no recommendation ${number}.`, hint);
}

type CardReply = Omit<EventOf<typeof CardAnswered>["data"], "card" | "number">;

export function answerRecommendation(
  decisionIndex: Index,
  card: Card,
  number: string,
  reply: CardReply,
  reviewer: Reviewer,
): Draft[] {
  const one = recommendationOn(card, number);
  const { response, planBefore, planAfter, reason } = reply;
  const plans = [planBefore, planAfter].flatMap((plan) => (plan === null ? [] : signatureOf(plan)));
  const isChange = new Set(plans).size === 2;
  if (response === "modified" ? !isChange : isChange || (plans.length > 0 && response !== "accepted")) {
    const hint =
      "Give --plan-before and --plan-after, which must differ, with modified and with nothing else.";
    throw new CairnError("INVALID_INPUT", `The plans do not go with the response ${response}.`, hint);
  }
  if (one.receipt !== null) {
    const problem = `Recommendation ${number} is verified already.`;
    throw new CairnError("INVALID_TRANSITION", problem, "Leave it as it is.");
  }
  const question = questions.get(decisionIndex, one.question ?? "");
  if (response === "blocked" && question?.status !== "open") {
    const hint = 'To stop the work now: cairn phase block ID --reason "…"';
    throw new CairnError("INVALID_TRANSITION", `Recommendation ${number} holds no gate shut.`, hint);
  }
  const answered = draft(CardAnswered, { card: card.id, number: one.number, ...reply });
  if (response === "blocked" || question?.status !== "open") return [answered];
  // An agent may weigh a risk itself. What a policy raised is for someone else to answer.
  const answerer = one.reason === "policy" ? reviewer : { ...reviewer, allowsSelfApproval: true };
  // Keeps only the answer's draft: the same answer on many cards is no reason to propose a decision.
  return [
    answered,
    ...resolveQuestion(decisionIndex, question, { answer: response, reason }, answerer).slice(0, 1),
  ];
}

/** `receipt` is fresh, and of the check `name`. */
export function verifyRecommendation(card: Card, number: string, name: string, receipt: string): Draft[] {
  const one = recommendationOn(card, number);
  if (one.receipt !== null) return [];
  const refuse = (problem: string, hint: string): never => {
    throw new CairnError("GATE_REFUSED", `Recommendation ${number} ${problem}.`, hint);
  };
  if (one.severity === "block")
    refuse("comes from a policy, which no check can meet", "A person must lift the policy.");
  if (one.answer?.response !== "modified")
    return refuse(
      "is not applied",
      `Show the change: cairn delegate respond ${number} modified --plan-before "…" --plan-after "…"`,
    );
  if (name !== (one.check ?? name)) refuse(`needs check ${one.check}`, `Run: cairn check ${one.check}`);
  if (receipt < one.answer.id) refuse(`was applied after check ${name} last ran`, `Run: cairn check ${name}`);
  return [draft(CardVerified, { card: card.id, number: one.number, receipt })];
}
