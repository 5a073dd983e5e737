import * as Effect from "effect/Effect";
import type { Workflow } from "../../../projections/workflow/model.js";
import { currentPhase, phaseNamed } from "../../../projections/workflow/phases.js";
import { chosenWorkflow, openWorkflow, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import type { Point } from "../../engine/replay/filter.js";
import { type Op, query } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import type { WorkStart } from "../evidence/baseline.js";

/** The workflow of this name, else this worktree's. */
export function workflowAt({ place }: Workspace, name: string | undefined, at?: Point): Op<Workflow | null> {
  return query(WORKFLOW_VIEWS, (states) => chosenWorkflow(states, { ...place, workflow: name }), at);
}

/** The workflow that a note or a handoff made here belongs to. */
export function owningWorkflow(here: Workspace, workflow: string | undefined): Op<string | null> {
  return Effect.map(workflowAndPhase(here, { workflow }), (owner) => owner.workflow);
}

/** The workflow, and the key of the phase, that a record made here belongs to. */
export function workflowAndPhase(
  { place }: Workspace,
  names: { readonly workflow?: string | undefined; readonly phase?: string | undefined },
): Op<{ readonly workflow: string | null; readonly phase: string | null }> {
  return query(WORKFLOW_VIEWS, (states) => {
    const choice = { ...place, workflow: names.workflow };
    if (names.phase === undefined && chosenWorkflow(states, choice) === null)
      return { workflow: null, phase: null };
    const open = openWorkflow(states, choice);
    const phase = names.phase === undefined ? currentPhase(open) : phaseNamed(open, names.phase);
    return { workflow: open.id, phase: phase?.key ?? null };
  });
}

export function workStartOf(workflow: Workflow | null): WorkStart {
  return { ...workflow?.base, tree: workflow?.startTree ?? null, at: workflow?.startedAt };
}
