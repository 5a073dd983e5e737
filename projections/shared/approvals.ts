// An approval is an ordinary question, so the rules on who may answer apply to it. Policies, plans, delegated
// runs, trust and durable steps all use this module.

export const APPROVE = "approve";

export type Approval = "approved" | "pending" | "denied";

interface Asked {
  readonly status: string;
  readonly isErased: boolean;
  readonly answer: string | null;
  readonly resolution: { readonly id: string; readonly at: string } | null;
}

export interface ApprovalLimits {
  readonly now: string;
  /** How long an answer stays valid. */
  readonly lastsMs: number;
  /** For an approval that is good for one use. */
  isSpent?(answer: string): boolean;
}

/** An answer that is still valid. `id` is its event. */
export interface Ruling {
  readonly id: string;
  readonly isApproved: boolean;
  readonly expiresAt: string;
}

/** An erased question counts as denied, even if it was approved. */
export function approvalOf(question: Asked | undefined): Approval {
  if (question === undefined || question.isErased) return "denied";
  if (question.status === "open") return "pending";
  return question.answer === APPROVE ? "approved" : "denied";
}

/** Null if there is no answer, or it has expired or been used. */
export function validAnswer(
  question: Asked | undefined,
  { now, lastsMs, isSpent }: ApprovalLimits,
): Ruling | null {
  if (question?.status !== "answered" || question.resolution === null) return null;
  const { id, at } = question.resolution;
  const expiresAt = new Date(Date.parse(at) + lastsMs).toISOString();
  return now >= expiresAt || isSpent?.(id)
    ? null
    : { id, isApproved: approvalOf(question) === "approved", expiresAt };
}

export function approveCommand(question: string): string {
  return `cairn decision resolve ${question} --answer ${APPROVE}`;
}

/** How the evidence of a step's approval ends. Erasing the session finds the question by this. */
export function approvalSubject(session: string): string {
  return `" of session ${session}.`;
}
