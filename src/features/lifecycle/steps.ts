// The steps that the workflow's operations have in common.

import { decisionIndex, unanswered } from "../../../projections/decisions/state.js";
import type { Evidence } from "../../../projections/evidence/decide.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import type { Decided } from "../../../projections/kernel/decision.js";
import type { Draft } from "../../../projections/kernel/event.js";
import type { WorkflowTarget } from "../../../projections/workflow/decide.js";
import type { ClosingRequest } from "../../../projections/workflow/gate.js";
import {
  openWorkflow,
  WORKFLOW_VIEWS,
  type WorkflowStates,
  workflowFlag,
  workflowToClose,
} from "../../../projections/workflow/roster.js";
import type { Appended, Transacted } from "../../engine/replay/commits.js";
import { type Op, type OpGen, op, query, transact } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import { comparableChecks } from "../evidence/settings.js";

function targetOf(states: WorkflowStates, { worktree }: Workspace, name: string | undefined): WorkflowTarget {
  const open = openWorkflow(states, { worktree, workflow: name });
  return { workflow: open, flag: workflowFlag(states.roster, worktree, open.id) };
}

/** Runs before the write, so that a request that cannot succeed creates no ledger and stores no listing. */
export function findTarget(here: Workspace, name: string | undefined): Op<WorkflowTarget> {
  return query(WORKFLOW_VIEWS, (states) => targetOf(states, here, name));
}

export function findTargetToClose(here: Workspace, name: string | undefined): Op<WorkflowTarget> {
  const choice = { worktree: here.worktree, workflow: name };
  return query(WORKFLOW_VIEWS, (states) => targetOf(states, here, workflowToClose(states, choice).id));
}

export function change<Result = undefined>(
  here: Workspace,
  { workflow: { id } }: WorkflowTarget,
  decide: (target: WorkflowTarget) => Draft[] | Decided<Result>,
): Op<Transacted<Result>> {
  return transact(WORKFLOW_VIEWS, (states) => decide(targetOf(states, here, id)));
}

/** Commits what `decide` returns, given the receipts for the request's tree and the unanswered questions. */
export const close = op(function* (
  here: Workspace,
  { workflow: { id } }: WorkflowTarget,
  request: ClosingRequest,
  decide: (target: WorkflowTarget, evidence: Evidence, request: ClosingRequest) => Draft[],
): OpGen<Appended> {
  const named = yield* comparableChecks(here);
  return yield* transact({ ...WORKFLOW_VIEWS, receipts, decisionIndex }, (states) => {
    const fingerprint = request.tree?.fingerprint ?? null;
    const evidence = { receipts: receiptsAt(states.receipts, here.worktree, id), named, fingerprint };
    const open = unanswered(states.decisionIndex);
    return decide(targetOf(states, here, id), evidence, { ...request, unanswered: open });
  });
});
