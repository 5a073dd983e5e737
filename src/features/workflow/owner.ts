import { owningWorkflowId, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import { query, type Task } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";

/** The workflow that a receipt, note or handoff made here belongs to. */
export function ownerOf({ worktree }: Workspace, name: string | undefined): Task<string | null> {
  return query(WORKFLOW_VIEWS, (states) => owningWorkflowId(states, { worktree, workflow: name }));
}
