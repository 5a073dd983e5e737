// What lets a worker run: a person at the terminal, an answer that is good for one run, or trust.

import * as Effect from "effect/Effect";
import { docket, timesAsked } from "../../../projections/decisions/state.js";
import type { Contract } from "../../../projections/delegation/contract.js";
import { ApprovalSpent } from "../../../projections/delegation/events.js";
import { delegation, type Pairing, type Run, spent } from "../../../projections/delegation/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { draft } from "../../../projections/kernel/event.js";
import { shellWords } from "../../../projections/kernel/text.js";
import { DAY_MS } from "../../../projections/kernel/time.js";
import { approvalOf, approveCommand, askingApproval } from "../../../projections/shared/approvals.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { canonical } from "../../engine/log/json.js";
import { Call, type Steps, type Task, transact } from "../../operation/context.js";
import { put } from "../decisions/questions.js";
import { isPersonTyping, redactor } from "../decisions/steps.js";

export type Authority = Pick<Run, "authority" | "approval">;

const APPROVAL_LASTS_MS = DAY_MS;

/** `trusted` is the answer that granted trust, if this run may rest on it. */
export const authorise = Effect.fnUntraced(function* (
  contract: Contract,
  pairing: Pairing,
  trusted: string | null,
): Steps<Authority> {
  if (isPersonTyping(yield* Call)) return { authority: "terminal", approval: null };
  if (trusted !== null) return { authority: "trust", approval: trusted };

  // The question says all that it approves, so an answer to it fits no other run.
  const { worker, task, command, scope, proofs } = contract;
  const hash = sha256Hex(canonical([contract, pairing])).slice(0, 16);
  const terms = `${shellWords(command)}, writing only ${scope.join(", ")}, proven by ${proofs.join(", ")}`;
  const asking = (yield* redactor).value(
    askingApproval(`May ${worker} run once (${hash}) for "${task}": ${terms}?`, []),
  );
  const spend: Task<string | null> = Effect.suspend(() => {
    let approval: string | null = null;
    const writing = transact({ docket, delegation }, (states) => {
      const last = timesAsked(states.docket, asking).at(-1);
      const answer = approvalOf(last) === "approved" ? last?.resolution : null;
      const isGood =
        answer &&
        !spent.get(states.delegation, answer.id) &&
        Date.now() - Date.parse(answer.at) < APPROVAL_LASTS_MS;
      approval = isGood ? answer.id : null;
      return approval === null ? [] : [draft(ApprovalSpent, { approval })];
    });
    return Effect.map(writing, () => approval);
  });
  const earlier = yield* spend;
  if (earlier !== null) return { authority: "approval", approval: earlier };
  const { question } = yield* put(asking);
  const approval = question.status === "open" ? null : yield* spend;
  if (approval !== null) return { authority: "approval", approval };
  const hint = `Ask a person to run: ${approveCommand(question.id)}\nThen run this again.`;
  throw new CairnError("NOT_ALLOWED", "This run is not approved. Nothing was run.", hint);
});
