import { currentPhase, phaseNamed } from "../../../projections/workflow/phases.js";
import {
  chosenWorkflow,
  openWorkflow,
  owningWorkflowId,
  WORKFLOW_VIEWS,
} from "../../../projections/workflow/roster.js";
import { type Op, query } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";

/** The workflow that a receipt, note or handoff made here belongs to. */
export function ownerOf({ worktree }: Workspace, name: string | undefined): Op<string | null> {
  return query(WORKFLOW_VIEWS, (states) => owningWorkflowId(states, { worktree, workflow: name }));
}

/** The workflow and the phase that a record made here belongs to. */
export function workflowAndPhase(
  { worktree }: Workspace,
  names: { readonly workflow?: string | undefined; readonly phase?: string | undefined },
): Op<{ readonly workflow: string | null; readonly phase: string | null }> {
  return query(WORKFLOW_VIEWS, (states) => {
    const choice = { worktree, workflow: names.workflow };
    if (names.phase === undefined && chosenWorkflow(states, choice) === null)
      return { workflow: null, phase: null };
    const open = openWorkflow(states, choice);
    const phase = names.phase === undefined ? currentPhase(open) : phaseNamed(open, names.phase);
    return { workflow: open.id, phase: phase?.id ?? null };
  });
}
