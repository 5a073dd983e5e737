import type { Outcome } from "../evidence/events.js";
import type { Receipt } from "../evidence/state.js";
import { compareText } from "../kernel/lists.js";
import type { Lookup } from "../kernel/projection.js";
import type { PhaseStatus, Workflow } from "../workflow/model.js";
import type { Roster } from "../workflow/roster.js";
import { describeProgress, describeState } from "../workflow/views.js";

/** A workflow as a page lists it. */
export interface WorkflowSummary extends Pick<Workflow, "id" | "goal" | "status" | "branch" | "startedAt"> {
  /** The name of its worktree's folder, if it is open or was closed lately. */
  readonly folder: string | null;
  readonly state: string;
  readonly progress: string;
  readonly phases: readonly PhaseStatus[];
  /** While it is open, how each check's last run ended. */
  readonly outcomes: readonly (readonly [check: string, outcome: Outcome])[];
}

interface States {
  readonly roster: Roster;
  readonly receipts: Lookup<readonly Receipt[]>;
}

/** The open ones first, and then newest first. */
export function summariesOf(workflows: readonly Workflow[], { roster, receipts }: States): WorkflowSummary[] {
  const folders = new Map([...roster.open, ...roster.closed].map(({ id, folder }) => [id, folder]));
  const rank = ({ status, startedBy }: Workflow): string => `${Number(status === "open")}${startedBy}`;
  return workflows
    .toSorted((one, other) => compareText(rank(other), rank(one)))
    .map((workflow) => {
      const { id, goal, status, branch, startedAt, phases } = workflow;
      const runs = status === "open" ? (receipts.get(id) ?? []) : [];
      return {
        ...{ id, goal, status, branch, startedAt },
        folder: folders.get(id) ?? null,
        state: describeState(workflow),
        progress: describeProgress(workflow),
        phases: phases.map((phase) => phase.status),
        outcomes: [...new Map(runs.toReversed().map(({ name, outcome }) => [name, outcome]))],
      };
    });
}
