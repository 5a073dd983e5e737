// A service records its own user's answer to a step's approval.
import { resolveQuestion } from "../../../projections/decisions/questions.js";
import { decisionIndex, type Question, unanswered } from "../../../projections/decisions/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { DEFAULT_SESSION } from "../../../projections/runtime/records.js";
import { APPROVE } from "../../../projections/shared/approvals.js";
import type { Index } from "../../../projections/shared/rows.js";
import { CurrentLedger, type OpGen, query, redactor, transact } from "../../operation/context.js";
import { optionalText, text } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { decisionReviewer } from "../decisions/steps.js";
import { DENY, evidenceOf } from "./approval.js";
import { ownSession, session } from "./scope.js";

export interface ApprovalAnswer {
  readonly key: string;
  /** The person who answered. It is recorded as the event's actor, which cannot be erased. */
  readonly user: string;
  readonly reason?: string | undefined;
  readonly session?: string | undefined;
}

function waiting(index: Index, evidence: string, step: string): Question {
  const [only, ...others] = unanswered(index).filter((question) => question.evidence.includes(evidence));
  if (only === undefined)
    throw new CairnError("NOT_FOUND", `${step} waits for no approval.`, "See which do: cairn decision list");
  if (others.length === 0) return only;
  const hint = "Withdraw those that no longer apply: cairn decision withdraw ID";
  throw new CairnError("CONFLICT", `${step} has asked with several inputs or questions.`, hint);
}

function answering(answer: string): Operation<ApprovalAnswer, { readonly question: string }> {
  return defineOperation({
    name: `step ${answer}`,
    description: `Record that a user chose to ${answer} a step that waits for approval`,
    example: `ledger.step.${answer}({ session: "order-17", key: "refund", user: "user-42" })`,
    input: {
      key: text("the step's key"),
      user: text("the person who answered"),
      reason: optionalText("why, for the record"),
      session,
    },
    *run({ key, user, reason = null, session: name }): OpGen<{ readonly question: string }> {
      const id = name ?? ownSession(yield* CurrentLedger) ?? DEFAULT_SESSION;
      const evidence = (yield* redactor).text(evidenceOf(id, key));
      const step = `Step "${key}" of session ${id}`;
      const reviewer = { ...(yield* decisionReviewer(user)), actor: user, session: undefined };
      // Decides on a read first, so that a refused request creates no ledger.
      yield* query({ decisionIndex }, (states) => waiting(states.decisionIndex, evidence, step).id);
      const { result } = yield* transact({ decisionIndex }, ({ decisionIndex: index }) => {
        const question = waiting(index, evidence, step);
        // The answers of a service's users are no habit of the project, so they propose no decision.
        const resolved = resolveQuestion(index, question, { answer, reason }, reviewer).slice(0, 1);
        return {
          events: resolved.map((made) => ({ ...made, event: { ...made.event, actor: user } })),
          result: question.id,
        };
      });
      return { question: result };
    },
    text: ({ question }) => `Question ${question} is answered: ${answer}.`,
  });
}

export const approve = answering(APPROVE);
export const deny = answering(DENY);
