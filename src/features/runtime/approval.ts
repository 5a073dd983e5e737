import type * as Effect from "effect/Effect";
import type { CairnError } from "../../../projections/kernel/errors.js";
import { oneLine } from "../../../projections/kernel/text.js";
import type { SessionRecord } from "../../../projections/runtime/records.js";
import { APPROVE, approvalOf, approvalSubject } from "../../../projections/shared/approvals.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { fail, type LedgerContext, op } from "../../operation/context.js";
import { invoke } from "../../operation/operation.js";
import { ask, wait } from "../decisions/questions.js";
import type { StepCall } from "./calls.js";

export const DENY = "deny";

export function evidenceOf(session: string, key: string): string {
  return `It is for step "${key}${approvalSubject(session)}`;
}

/** Asks once, however often the run restarts. An answer counts only for the same question and the same input. */
export const requireApproval = op(function* (
  context: LedgerContext,
  session: SessionRecord,
  { key, input, approvalTimeout: timeout, signal }: StepCall,
  question: string,
): Effect.fn.Return<void, CairnError> {
  // `openedBy` is random and stays on this machine, so the shared log gets no digest that could be guessed.
  const digest = sha256Hex(JSON.stringify([session.openedBy, key, input, question]));
  const evidence = [evidenceOf(session.id, key)];
  const { id } = yield* invoke(ask, context, {
    question,
    options: [APPROVE, DENY],
    evidence,
    key: `step:${digest}`,
  });
  const answered = yield* invoke(wait, context, { id, timeout }, { signal });
  if (approvalOf(answered) === "approved") return;
  const { status, answer } = answered;
  const problem = `Step "${key}" is not approved: question ${id} is ${status}${answer === null ? "" : ` with "${answer}"`}.`;
  return yield* fail("NOT_ALLOWED", oneLine(problem), "It did not run. To ask again, use a new key.");
});
