// An approval is an ordinary question, so the rules on who may answer one hold here too.

import type { QuestionRequest } from "../decisions/questions.js";
import type { Question } from "../decisions/state.js";
import { APPROVE } from "../guard/verdict.js";

export type Approval = "approved" | "pending" | "denied";

export function askingApproval(question: string, evidence: readonly string[]): QuestionRequest {
  return {
    question,
    options: [APPROVE, "deny"],
    evidence,
    recommendation: null,
    files: [],
    commands: [],
    workflow: null,
    phase: null,
    isBlocking: false,
    expiresAt: null,
    policies: [],
  };
}

/** Only a yes that can still be read approves. */
export function approvalOf(question: Question | undefined): Approval {
  if (question === undefined || question.isErased) return "denied";
  if (question.status === "open") return "pending";
  return question.answer === APPROVE ? "approved" : "denied";
}

export function approveCommand(question: string): string {
  return `cairn decision resolve ${question} --answer ${APPROVE}`;
}
