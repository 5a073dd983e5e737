// Decisions and questions as plain text. The caller escapes each line for where it is shown.

import { firstFew, minute } from "../kernel/text.js";
import { citation, quoted, sheet } from "../shared/rendering.js";
import { describeReview, reviewWithReason } from "./review.js";
import type { Decision, LostAnswer, Policy, Question } from "./state.js";

export function describePolicy({ effect, paths, commands }: Policy): string {
  return `${effect}: ${firstFew([...paths, ...commands], 6)}`;
}

export function describeDecision({ id, title, reason, status, policy }: Decision): string {
  const rule = policy === null ? "" : `, policy ${quoted(describePolicy(policy), 200)}`;
  return `(${status}, ${citation(id)}) ${quoted(title, 200)}, because ${quoted(reason, 300)}${rule}`;
}

export function describeQuestion(question: Question): string {
  const { id, status, isBlocking, options, answer, resolution, recommendation } = question;
  const asked = quoted(question.question, 300);
  if (answer !== null && resolution !== null)
    return `(answered ${describeReview(resolution)}, ${citation(id)}) ${asked}: ${quoted(answer, 300)}${resolution.reason === null ? "" : `, because ${quoted(resolution.reason, 300)}`}`;
  const shown = options.map((text) => quoted(text, 80));
  const choices = shown.length === 0 ? "" : ` Options: ${firstFew(shown, 6)}.`;
  const advice = recommendation === null ? "" : ` Recommended: ${quoted(recommendation, 80)}.`;
  return `(${status}${isBlocking ? ", blocking" : ""}, ${citation(id)}) ${asked}${choices}${advice}`;
}

/** The winner comes before the question, so that shortening the line cannot cut it off. */
export function describeLoss(lost: LostAnswer, { id, question, answer, resolution }: Question): string {
  const { actor = "", by = "" } = resolution ?? {};
  const winner = by === actor ? actor : `${by} (through ${actor})`;
  const outcome =
    resolution === null
      ? "a renewal of the question"
      : `${winner}, who ${answer === null ? "withdrew the question" : `answered ${quoted(answer, 60)}`}`;
  return `Your answer ${quoted(lost.answer, 40)} lost to ${outcome} (${citation(id)}): ${quoted(question, 200)}`;
}

export function resolveCommand({ id }: Pick<Question, "id">): string {
  return `cairn decision resolve ${id} --answer "…"`;
}

export function decisionText(decision: Decision): string {
  const { id, status, title, policy, review, actor, at } = decision;
  return sheet(`Decision ${id} (${status}): ${title}`, {
    Why: decision.reason,
    Alternative: decision.alternatives,
    Constraint: decision.constraints,
    File: decision.files,
    Policy: policy && `${policy.effect}${status === "approved" ? "" : " (not in force)"}`,
    "On path": policy?.paths ?? null,
    "On command": policy?.commands ?? null,
    Recorded: `by ${actor}, ${minute(at)}`,
    Reviewed: reviewWithReason(review),
    Source: decision.sources,
    Supersedes: decision.supersedes,
    "Superseded by": decision.supersededBy,
  });
}

export function questionText(question: Question): string {
  const { id, status, isBlocking, phase, resolution, expiresAt, actor, at } = question;
  return sheet(`Question ${id} (${status}): ${question.question}`, {
    Option: question.options.map((text, index) => `${index + 1}. ${text}`),
    Recommended: question.recommendation,
    Evidence: question.evidence,
    File: question.files,
    Command: question.commands,
    Blocks:
      isBlocking && question.workflow !== null ? (phase === null ? "the workflow" : `phase ${phase}`) : null,
    Asked: `by ${actor}, ${minute(at)}`,
    Expires: expiresAt && minute(expiresAt),
    Answer: question.answer,
    Resolved: reviewWithReason(resolution),
  });
}
