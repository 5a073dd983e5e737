// The steps that the workflow's operations have in common.

import * as Effect from "effect/Effect";
import { decisionIndex, unanswered } from "../../../projections/decisions/state.js";
import type { Evidence } from "../../../projections/evidence/decide.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import type { Decided } from "../../../projections/kernel/decision.js";
import { decided } from "../../../projections/kernel/decision.js";
import type { Draft } from "../../../projections/kernel/event.js";
import type { WorkflowTarget } from "../../../projections/workflow/decide.js";
import { requireHere, settleWorkflow } from "../../../projections/workflow/decide.js";
import type { ClosingRequest } from "../../../projections/workflow/gate.js";
import { followPlan } from "../../../projections/workflow/revise.js";
import {
  isElsewhere,
  openWorkflow,
  WORKFLOW_VIEWS,
  type WorkflowStates,
  workflowFlag,
  workflowToClose,
} from "../../../projections/workflow/roster.js";
import { withDrafts } from "../../../projections/workflow/state.js";
import type { Appended, Transacted } from "../../engine/replay/commits.js";
import { type OpGen, op, query, transact } from "../../operation/context.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { evidenceAt } from "../evidence/evidence.js";
import { currentTree } from "../evidence/trees.js";
import type { ClosingInput, GatedWork } from "../workflow/closing.js";
import { closingRequest } from "../workflow/closing.js";
import { workStartOf } from "../workflow/owner.js";
import type { ReadPlan } from "../workflow/plans.js";
import { editedPlan, keepPlan } from "../workflow/plans.js";

function targetOf(states: WorkflowStates, { place }: Workspace, name: string | undefined): WorkflowTarget {
  const open = openWorkflow(states, { ...place, workflow: name });
  return {
    workflow: open,
    flag: workflowFlag(states.roster, place, open.id),
    isElsewhere: isElsewhere(states.roster, open.id, place),
  };
}

/** A workflow as its plan file now has it. The next write records the difference. */
export interface FoundTarget extends WorkflowTarget {
  readonly edited: ReadPlan | null;
}

function* withPlan(here: Workspace, target: WorkflowTarget): OpGen<FoundTarget> {
  // A plan that cannot be read must not stop the work, and `status` says so.
  const edited = target.isElsewhere
    ? null
    : yield* Effect.orElseSucceed(editedPlan(here, target.workflow), () => null);
  return { ...followed(here, target, edited).target, edited };
}

/** The events that come first in a write, and the target once they are applied. */
function followed(
  here: Workspace,
  target: WorkflowTarget,
  edited: ReadPlan | null,
): { first: Draft[]; target: WorkflowTarget } {
  if (target.isElsewhere) return { first: [], target };
  const first = [
    ...settleWorkflow(target.workflow, here.place),
    ...(edited === null ? [] : followPlan(target.workflow, edited)),
  ];
  return { first, target: { ...target, workflow: withDrafts(target.workflow, first) } };
}

/** Runs before the write, so that a request that cannot succeed creates no ledger and stores no listing. */
export const findTarget = op(function* (here: Workspace, name: string | undefined): OpGen<FoundTarget> {
  return yield* withPlan(here, yield* query(WORKFLOW_VIEWS, (states) => targetOf(states, here, name)));
});

export const findTargetToClose = op(function* (
  here: Workspace,
  name: string | undefined,
): OpGen<FoundTarget> {
  const choice = { ...here.place, workflow: name };
  return yield* withPlan(
    here,
    yield* query(WORKFLOW_VIEWS, (states) => targetOf(states, here, workflowToClose(states, choice).id)),
  );
});

export const change = op(function* <Result = undefined>(
  here: Workspace,
  { workflow: { id }, edited }: FoundTarget,
  decide: (target: WorkflowTarget) => Draft[] | Decided<Result>,
): OpGen<Transacted<Result>> {
  if (edited !== null) yield* keepPlan(edited);
  const written = yield* transact(WORKFLOW_VIEWS, (states) => {
    const { first, target } = followed(here, targetOf(states, here, id), edited);
    const { events, result } = decided(decide(target));
    return { events: [...first, ...events], result: { result, skipped: first.length } };
  });
  return { ...ownEvents(written), result: written.result.result };
});

type CloseDecider = (
  target: WorkflowTarget,
  evidence: Evidence,
  request: ClosingRequest,
  id: string,
) => Draft[];

/** Commits what `decide` returns, given the receipts for this tree and the unanswered questions. */
export const close = op(function* (
  here: Workspace,
  found: FoundTarget,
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
  if (found.edited !== null) yield* keepPlan(found.edited);
  const written = yield* transact({ ...WORKFLOW_VIEWS, receipts, decisionIndex }, (states, { idAt }) => {
    const { first, target } = followed(here, targetOf(states, here, id), found.edited);
    requireHere(target, here.place);
    const newest = { ...evidence, receipts: receiptsAt(states.receipts, here.worktree, id) };
    const full = { ...request, unanswered: unanswered(states.decisionIndex) };
    return {
      events: [...first, ...decide(target, newest, full, idAt(first.length))],
      result: { skipped: first.length },
    };
  });
  return { ...ownEvents(written), tree };
});

/** The caller is told of the events that it asked for, and not of those that came first. */
function ownEvents(written: Transacted<{ readonly skipped: number }>): Appended {
  return { ...written, events: written.events.slice(written.result.skipped) };
}
