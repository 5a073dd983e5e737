// The steps that the workflow's operations have in common.

import { decisionIndex, unanswered } from "../../../projections/decisions/state.js";
import type { Evidence } from "../../../projections/evidence/decide.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import type { Decided } from "../../../projections/kernel/decision.js";
import { decided } from "../../../projections/kernel/decision.js";
import type { Draft } from "../../../projections/kernel/event.js";
import type { WorkflowTarget } from "../../../projections/workflow/decide.js";
import { requireHere, settleWorkflow } from "../../../projections/workflow/decide.js";
import type { ClosingRequest } from "../../../projections/workflow/gate.js";
import {
  isElsewhere,
  openWorkflow,
  WORKFLOW_VIEWS,
  type WorkflowStates,
  workflowFlag,
  workflowToClose,
} from "../../../projections/workflow/roster.js";
import type { Appended, Transacted } from "../../engine/replay/commits.js";
import { type Op, type OpGen, op, query, transact } from "../../operation/context.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { evidenceAt } from "../evidence/evidence.js";
import { currentTree } from "../evidence/trees.js";
import type { ClosingInput, GatedWork } from "../workflow/closing.js";
import { closingRequest } from "../workflow/closing.js";
import { workStartOf } from "../workflow/owner.js";

function targetOf(states: WorkflowStates, { place }: Workspace, name: string | undefined): WorkflowTarget {
  const open = openWorkflow(states, { ...place, workflow: name });
  return {
    workflow: open,
    flag: workflowFlag(states.roster, place, open.id),
    isElsewhere: isElsewhere(states.roster, open.id, place),
  };
}

/** Runs before the write, so that a request that cannot succeed creates no ledger and stores no listing. */
export function findTarget(here: Workspace, name: string | undefined): Op<WorkflowTarget> {
  return query(WORKFLOW_VIEWS, (states) => targetOf(states, here, name));
}

export function findTargetToClose(here: Workspace, name: string | undefined): Op<WorkflowTarget> {
  const choice = { ...here.place, workflow: name };
  return query(WORKFLOW_VIEWS, (states) => targetOf(states, here, workflowToClose(states, choice).id));
}

export function change<Result = undefined>(
  here: Workspace,
  { workflow: { id } }: WorkflowTarget,
  decide: (target: WorkflowTarget) => Draft[] | Decided<Result>,
): Op<Transacted<Result>> {
  return transact(WORKFLOW_VIEWS, (states) => {
    const target = targetOf(states, here, id);
    const { events, result } = decided(decide(target));
    const settles = events.length > 0 && !target.isElsewhere;
    return { events: [...events, ...(settles ? settleWorkflow(target.workflow, here.place) : [])], result };
  });
}

type CloseDecider = (
  target: WorkflowTarget,
  evidence: Evidence,
  request: ClosingRequest,
  id: string,
) => Draft[];

/** Commits what `decide` returns, given the receipts for this tree and the unanswered questions. */
export const close = op(function* (
  here: Workspace,
  found: WorkflowTarget,
  input: ClosingInput,
  gate: Pick<GatedWork, "checks" | "since">,
  decide: CloseDecider,
): OpGen<Appended & { readonly tree: Tree | null }> {
  const { id } = found.workflow;
  requireHere(found, here.place);
  const tree = yield* currentTree(here);
  const evidence = yield* evidenceAt(here, id, tree);
  const request = yield* closingRequest(here, input, {
    ...gate,
    there: here,
    tree,
    evidence,
    start: workStartOf(found.workflow),
  });
  const written = yield* transact({ ...WORKFLOW_VIEWS, receipts, decisionIndex }, (states, { idAt }) => {
    const target = targetOf(states, here, id);
    requireHere(target, here.place);
    const moves = settleWorkflow(target.workflow, here.place);
    const newest = { ...evidence, receipts: receiptsAt(states.receipts, here.worktree, id) };
    return [
      ...moves,
      ...decide(
        target,
        newest,
        { ...request, unanswered: unanswered(states.decisionIndex) },
        idAt(moves.length),
      ),
    ];
  });
  return { ...written, tree };
});
