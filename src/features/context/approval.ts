import { randomUUID } from "node:crypto";
import { askingApproval } from "../../../projections/shared/approvals.js";
import type { Steps } from "../../operation/context.js";
import { put } from "../decisions/questions.js";
import { redactor } from "../decisions/steps.js";

/** Returns the question's id. It has a key of its own, so that a twin with other evidence cannot stand for it. */
export function* askApproval(question: string, evidence: readonly string[]): Steps<string> {
  return (yield* put((yield* redactor).value(askingApproval(question, evidence)), randomUUID())).id;
}
