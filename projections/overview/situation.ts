// Gathers, from every area, what the log says about one place of work. All the overviews start from this.
import * as Ord from "fp-ts/lib/Ord.js";
import { type Receipt, receipts } from "../evidence/state.js";
import { EMPTY_TRAIL, type Handoff, type Note, PROJECT, type Trail, trails } from "../handoff/state.js";
import type { Lookup } from "../kernel/projection.js";
import {
  type Choice,
  chosenWorkflow,
  lastClosed,
  type RosterEntry,
  WORKFLOW_VIEWS,
  type WorkflowStates,
  workflowFlag,
} from "../workflow/roster.js";
import type { Workflow } from "../workflow/state.js";

export const OVERVIEW_VIEWS = { ...WORKFLOW_VIEWS, receipts, trails } as const;

export interface OverviewStates extends WorkflowStates {
  readonly receipts: Lookup<readonly Receipt[]>;
  readonly trails: Lookup<Trail>;
}

export interface Situation {
  readonly workflow: Workflow | null;
  /** What a suggested command needs in order to reach the workflow. */
  readonly flag: string;
  /** With no workflow open, the last one that was closed. */
  readonly previous: Workflow | null;
  readonly others: readonly RosterEntry[];
  readonly receipts: readonly Receipt[];
  readonly handoff: Handoff | null;
  /** The workflow's notes and the project's, newest first. */
  readonly notes: readonly Note[];
  /** Including those too old to be in `notes`. */
  readonly noteCount: number;
}

export const newestFirst: Ord.Ord<{ readonly id: string }> = Ord.fromCompare((one, other) =>
  one.id > other.id ? -1 : one.id < other.id ? 1 : 0,
);

/** A receipt is about content, so one that this worktree earned before the workflow began still counts. */
export function receiptsAt(
  byScope: OverviewStates["receipts"],
  worktree: string,
  workflow: string | null,
): Receipt[] {
  const all = [worktree, workflow ?? worktree].flatMap((scope) => byScope.get(scope) ?? []);
  return [...new Map(all.map((receipt) => [receipt.id, receipt])).values()].sort(newestFirst.compare);
}

export function situationOf(states: OverviewStates, choice: Choice): Situation {
  const { roster, workflows } = states;
  const workflow = chosenWorkflow(states, choice);
  const closed = workflow === null ? lastClosed(roster, choice.worktree) : undefined;
  const project = states.trails.get(PROJECT) ?? EMPTY_TRAIL;
  const own = states.trails.get(workflow?.id ?? choice.worktree) ?? EMPTY_TRAIL;
  // With no workflow open, a handoff from before the last one closed has been overtaken.
  const loose = own.handoff ?? project.handoff;
  const isOvertaken = loose !== null && closed !== undefined && loose.id < closed.closedBy;
  const looseHandoff = isOvertaken ? null : loose;
  return {
    workflow,
    flag: workflow === null ? "" : workflowFlag(roster, choice.worktree, workflow.id),
    previous: workflows.get(closed?.id ?? "") ?? null,
    others: roster.open.filter(({ id }) => id !== workflow?.id),
    receipts: receiptsAt(states.receipts, choice.worktree, workflow?.id ?? null),
    handoff: workflow === null ? looseHandoff : own.handoff,
    notes: [own, project].flatMap(({ notes, flagged }) => [...notes, ...flagged]).sort(newestFirst.compare),
    noteCount: own.noteCount + project.noteCount,
  };
}

/** The content as the log last saw it. A view of the past judges receipts by this, not by today's tree. */
export function lastRecordedFingerprint({
  workflow,
  handoff,
  receipts: [receipt],
}: Situation): string | null {
  const sightings = [
    workflow?.landmark,
    handoff,
    receipt && { id: receipt.id, tree: { fingerprint: receipt.after } },
  ];
  return (
    sightings.flatMap((seen) => (seen?.tree ? [seen] : [])).sort(newestFirst.compare)[0]?.tree?.fingerprint ??
    null
  );
}
