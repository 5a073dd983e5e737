// The viewer's own panels. They use the same operations as the CLI and the SDK.

import { basename } from "node:path";
import type { Question } from "../../projections/decisions/state.js";
import type { Status } from "../../projections/overview/status.js";
import { workflowsAt } from "../../projections/workflow/roster.js";
import { list as listWorkflows, type WorkflowList } from "../features/lifecycle/workflows.js";
import { status } from "../features/overview/status.js";
import { list as listDecisions } from "../features/recall/decisions.js";
import { list as listTasks, type TaskList } from "../features/team/tasks.js";
import { CurrentLedger, type OpGen, op, workspace } from "../operation/context.js";
import type { PanelQuery } from "../operation/feature.js";

export interface Now {
  readonly status: Status;
  readonly workflows: WorkflowList;
  readonly questions: readonly Question[];
  readonly board: TaskList;
}

const MAX_TASKS = 200;
/** What to call the ledger, so that two pages can be told apart. */
export const title = op(function* (): OpGen<string> {
  const { exported, location } = (yield* CurrentLedger).journal.store;
  return exported === undefined ? (yield* workspace).folder : basename(location);
});

export const now = op(function* ({ at, workflow: wanted }: PanelQuery): OpGen<Now> {
  const { place } = yield* workspace;
  const workflows = yield* listWorkflows.run({ at });
  const { open, closed } = workflows;
  // A command refuses to choose among workflows, but the page shows one and offers the others.
  const shown =
    [...open, ...closed].find(({ id }) => id === wanted) ?? workflowsAt(workflows, place)[0] ?? open[0];
  return {
    status: yield* status.run({ workflow: shown?.id, at }),
    workflows,
    questions: (yield* listDecisions.run({ at })).questions,
    board: yield* listTasks.run({ limit: MAX_TASKS, at }),
  };
});
