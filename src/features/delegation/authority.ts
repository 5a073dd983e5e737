// A worker may run if a person is at the terminal, if the worker is trusted, or on a single-use approval.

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

/** `trusted` is the answer that granted trust, if that trust covers this run. */
export const authorise = op(function* (
  contract: Contract,
  pairing: Pairing,
  trusted: string | null,
): OpGen<Pick<Run, "authority" | "approval">> {
  if (isPersonTyping(yield* CurrentCall)) return { authority: "terminal", approval: null };
  if (trusted !== null) return { authority: "trust", approval: trusted };

  // The question holds the whole contract, so its answer approves no other run.
  const { worker, task, command, scope, proofs } = contract;
  const hash = sha256Hex(canonical([contract, pairing])).slice(0, 16);
  const terms = `${shellWords(command)}, writing only ${scope.join(", ")}, proven by ${proofs.join(", ")}`;
  const asking = (yield* redactor).value(
    askingApproval(`May ${worker} run once (${hash}) for "${task}": ${terms}?`, []),
  );
  const spend = transact({ decisionIndex, delegation }, (states, moment) =>
    spendApproval(states, asking, moment),
  );
  const { result: earlier } = yield* spend;
  if (earlier !== null) return { authority: "approval", approval: earlier };
  const { question } = yield* put(asking);
  const approval = question.status === "open" ? null : (yield* spend).result;
  if (approval !== null) return { authority: "approval", approval };
  const hint = `Ask a person to run: ${approveCommand(question.id)}\nThen run this again.`;
  return yield* fail("NOT_ALLOWED", "This run is not approved. Nothing was run.", hint);
});
