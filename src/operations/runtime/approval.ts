import * as Effect from "effect/Effect";
import { CairnError } from "../../../projections/kernel/errors.js";
import { oneLine } from "../../../projections/kernel/text.js";
import type { SessionRecord } from "../../../projections/runtime/records.js";
import { sha256Hex } from "../../log/digest.js";
import { ask, wait } from "../decisions/questions.js";
import type { Steps } from "../session.js";

export interface ApprovalRequest {
  readonly key: string;
  readonly input: string | null;
  readonly question: string;
  readonly timeout: number | undefined;
}

const APPROVE = "approve";

/** Asks once, however often the run restarts. An answer counts only for the same question and the same input. */
export const requireApproval = Effect.fnUntraced(function* (
  session: SessionRecord,
  { key, input, question, timeout }: ApprovalRequest,
): Steps<void> {
  // `openedBy` is random and stays on this machine, so the shared log gets no digest that could be guessed.
  const digest = sha256Hex(JSON.stringify([session.openedBy, key, input, question]));
  const { id } = yield* ask.run({
    question,
    options: [APPROVE, "deny"],
    evidence: [`It is for step "${key}" of session ${session.id}.`],
    key: `step:${digest}`,
  });
  const { status, answer } = yield* wait.run({ id, timeout });
  if (answer === APPROVE) return;
  const problem = `Step "${key}" is not approved: question ${id} is ${status}${answer === null ? "" : ` with "${answer}"`}.`;
  throw new CairnError("NOT_ALLOWED", oneLine(problem), "It did not run. To ask again, use a new key.");
});
