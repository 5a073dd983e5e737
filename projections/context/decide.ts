// Deciders for plans that change a declared document, and for leaks.

import { askApproval } from "../decisions/questions.js";
import { questions } from "../decisions/state.js";
import { type CheckStatus, unproven } from "../evidence/decide.js";
import type { Decided, Moment } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { clip } from "../kernel/text.js";
import { type Approval, approvalOf, approveCommand } from "../shared/approvals.js";
import { idIn } from "../shared/rendering.js";
import type { Index } from "../shared/rows.js";
import { ChangeApplied, ChangePlanned, LeakTested } from "./events.js";
import { changeId, type DocumentChange, plannedChanges, uses } from "./state.js";

/** `approvedIn` is the event that holds the answer. */
export type JudgedChange = DocumentChange & {
  readonly approval: Approval;
  readonly approvedIn: string | null;
};

const MAX_LINES_ASKED = 60;
export const PLAN_AGAIN = "Plan it again: cairn context plan";

interface PlanStates {
  readonly contextIndex: Index;
  readonly decisionIndex: Index;
}

export function judgedChange({ contextIndex, decisionIndex }: PlanStates, id: string): JudgedChange | null {
  const change = plannedChanges.get(contextIndex, changeId(id.toLowerCase()));
  if (!change?.hash.startsWith(id.toLowerCase())) return null;
  const question = questions.get(decisionIndex, change.question);
  return { ...change, approval: approvalOf(question), approvedIn: question?.resolution?.id ?? null };
}

/** A repeated plan asks again only after it was denied, erased or applied, and never if `asksOnce`. */
export function proposeChange(
  states: PlanStates,
  plan: Omit<EventOf<typeof ChangePlanned>["data"], "question">,
  { diff, asksOnce }: { readonly diff: readonly string[]; readonly asksOnce: boolean },
  { idAt }: Moment,
): Draft[] {
  const id = changeId(plan.hash);
  const known = judgedChange(states, id);
  if (known && (asksOnce || (known.receipt === null && !known.isErased && known.approval !== "denied")))
    return [];
  const evidence = [
    ...diff.slice(0, MAX_LINES_ASKED).map((line) => clip(line, 200)),
    `All of it: cairn context apply ${id} --dry-run`,
  ];
  return [
    askApproval(`Apply plan ${id} to ${plan.path}: ${plan.summary}?`, evidence),
    draft(ChangePlanned, { ...plan, question: idAt(0) }),
  ];
}

/** A plan applies only to the file content and the manifest that it was made for. */
export function requireUnchanged(
  change: DocumentChange,
  isOnBase: boolean,
  manifest: string | null | undefined,
): void {
  if (isOnBase && manifest === change.manifest) return;
  const problem = `${isOnBase ? "The manifest" : change.path} has changed since plan ${changeId(change.hash)}.`;
  throw new CairnError("CONFLICT", problem, PLAN_AGAIN);
}

/** Records the receipt of an approved plan, unless it has one already. */
export function applyChange(
  { hash, base, blob, approval, approvedIn, question, receipt }: JudgedChange,
  worktree: string,
): Draft[] {
  if (receipt !== null) return [];
  if (approval === "approved" && approvedIn !== null)
    return [draft(ChangeApplied, { hash, worktree, approval: approvedIn, before: base, after: blob })];
  const hint = approval === "pending" ? `Ask a person to run: ${approveCommand(question)}` : PLAN_AGAIN;
  throw new CairnError("NOT_ALLOWED", `Plan ${changeId(hash)} is not approved.`, hint);
}

/** Ties a leak to a check that has run since. The result says whether that passed. */
export function testLeak(index: Index, id: string, status: CheckStatus): Decided<boolean> {
  const use = uses.get(index, idIn(id));
  if (!use?.leak) {
    const hint = "List the tasks: cairn log --type context.used";
    throw new CairnError("NOT_FOUND", `There is no task ${id} with a leak.`, hint);
  }
  const { name, standing, receipt, run } = status;
  if (receipt === null || standing === "stale") throw unproven(status);
  if (receipt.id < use.id)
    throw new CairnError(
      "GATE_REFUSED",
      `Check ${name} last ran before the leak was recorded.`,
      `Run: ${run}`,
    );
  const hasPassed = standing === "fresh";
  return { events: [draft(LeakTested, { use: use.id, receipt: receipt.id, hasPassed })], result: hasPassed };
}
