// What lets a worker run: a person at the terminal, an answer that is good for one run, or trust.

import * as Effect from "effect/Effect";
import { askingApproval } from "../../../projections/decisions/questions.js";
import { decisionIndex } from "../../../projections/decisions/state.js";
import type { Contract } from "../../../projections/delegation/contract.js";
import { delegation, type Pairing, type Run } from "../../../projections/delegation/state.js";
import { spendApproval } from "../../../projections/delegation/trust.js";
import { shellWords } from "../../../projections/kernel/text.js";
import { approveCommand } from "../../../projections/shared/approvals.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import { CurrentCall, fail, type OpGen, op, redactor, transact } from "../../operation/context.js";
import { put } from "../decisions/questions.js";
import { isPersonTyping } from "../decisions/steps.js";

export type Authority = Pick<Run, "authority" | "approval">;

/** `trusted` is the answer that granted trust, if this run may rest on it. */
export const authorise = op(function* (
  contract: Contract,
  pairing: Pairing,
  trusted: string | null,
): OpGen<Authority> {
  if (isPersonTyping(yield* CurrentCall)) return { authority: "terminal", approval: null };
  if (trusted !== null) return { authority: "trust", approval: trusted };

  // The question says all that it approves, so an answer to it fits no other run.
  const { worker, task, command, scope, proofs } = contract;
  const hash = sha256Hex(canonical([contract, pairing])).slice(0, 16);
  const terms = `${shellWords(command)}, writing only ${scope.join(", ")}, proven by ${proofs.join(", ")}`;
  const asking = (yield* redactor).value(
    askingApproval(`May ${worker} run once (${hash}) for "${task}": ${terms}?`, []),
  );
  const spend = Effect.map(
    transact({ decisionIndex, delegation }, (states, moment) => spendApproval(states, asking, moment)),
    ({ result }) => result,
  );
  const earlier = yield* spend;
  if (earlier !== null) return { authority: "approval", approval: earlier };
  const { question } = yield* put(asking);
  const approval = question.status === "open" ? null : yield* spend;
  if (approval !== null) return { authority: "approval", approval };
  const hint = `Ask a person to run: ${approveCommand(question.id)}\nThen run this again.`;
  return yield* fail("NOT_ALLOWED", "This run is not approved. Nothing was run.", hint);
});
