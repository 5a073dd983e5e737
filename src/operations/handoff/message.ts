// What notes and handoffs have in common.
import * as Schema from "effect/Schema";
import { Attention } from "../../../projections/handoff/events.js";
import { owningWorkflowId, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import type { Workspace } from "../../workspace/workspace.js";
import { files, risks, workflow } from "../fields.js";
import { query, type Task } from "../session.js";

const attention = Schema.optional(Attention.annotate({ description: "what the reader is asked to do" }));

export const messageFields = { files, risks, attention, workflow };

export function ownerOf({ worktree }: Workspace, name: string | undefined): Task<string | null> {
  return query(WORKFLOW_VIEWS, (states) => owningWorkflowId(states, { worktree, workflow: name }));
}
