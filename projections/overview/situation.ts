import type { TreeMark } from "../evidence/events.js";
import { type Receipt, receipts, receiptsAt } from "../evidence/state.js";
import { EMPTY_TRAIL, type Handoff, type Note, PROJECT, type Trail, trails } from "../handoff/state.js";
import type { Lookup } from "../kernel/projection.js";
import { newestFirst } from "../shared/order.js";
import type { Focus } from "../shared/topics.js";
import type { Workflow } from "../workflow/model.js";
import { currentPhase } from "../workflow/phases.js";
import {
  chosenWorkflow,
  isElsewhere,
  lastClosed,
  type RosterEntry,
  WORKFLOW_VIEWS,
  type WorkflowChoice,
  type WorkflowStates,
  workflowFlag,
} from "../workflow/roster.js";
import { describePlace } from "../workflow/views.js";

export const OVERVIEW_VIEWS = { ...WORKFLOW_VIEWS, receipts, trails } as const;

export interface OverviewStates extends WorkflowStates {
  readonly receipts: Lookup<readonly Receipt[]>;
  readonly trails: Lookup<Trail>;
}

export interface Situation {
  readonly workflow: Workflow | null;
  /** The `--workflow` flag that suggested commands need, if any. */
  readonly flag: string;
  /** Where the workflow is, in words, if that is not here. The working tree then says nothing of it. */
  readonly elsewhere: string | null;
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

export function situationOf(states: OverviewStates, choice: WorkflowChoice): Situation {
  const { roster, workflows } = states;
  const workflow = chosenWorkflow(states, choice);
  const closed = workflow === null ? lastClosed(roster, choice.worktree) : undefined;
  const project = states.trails.get(PROJECT) ?? EMPTY_TRAIL;
  const own = states.trails.get(workflow?.id ?? choice.worktree) ?? EMPTY_TRAIL;
  // With no workflow open, a handoff is out of date if a workflow closed after it.
  const last = own.handoff ?? project.handoff;
  const isOutdated = last !== null && closed !== undefined && last.id < closed.closedBy;
  const isAway = workflow !== null && isElsewhere(roster, workflow.id, choice);
  const known = receiptsAt(
    states.receipts,
    isAway ? workflow.worktree : choice.worktree,
    workflow?.id ?? null,
  );
  return {
    workflow,
    flag: workflow === null ? "" : workflowFlag(roster, choice, workflow.id),
    elsewhere: isAway ? describePlace(workflow, choice.worktree) : null,
    previous: (closed && workflows.get(closed.id)) ?? null,
    others: roster.open.filter(({ id }) => id !== workflow?.id),
    // Its worktree's later receipts may be of other branches.
    receipts: isAway
      ? known.filter((receipt) => receipt.workflow === workflow.id || receipt.id < workflow.startedBy)
      : known,
    handoff: workflow !== null ? own.handoff : isOutdated ? null : last,
    notes: [own, project].flatMap(({ notes, flagged }) => [...notes, ...flagged]).sort(newestFirst.compare),
    noteCount: own.noteCount + project.noteCount,
  };
}

/** The last content in the log. A view of the past, or from elsewhere, judges receipts by it. */
export function lastRecordedTree({ workflow, handoff, receipts: [last] }: Situation): TreeMark | null {
  const listing = (last?.before === last?.after && last?.details?.listing) || "";
  const lastRun = last && { id: last.id, tree: { fingerprint: last.after, listing } };
  const observations = [workflow?.landmark, handoff, lastRun].flatMap((seen) => (seen?.tree ? [seen] : []));
  return observations.sort(newestFirst.compare)[0]?.tree ?? null;
}

export function focusOf({ workflow, handoff }: Situation): Focus {
  const phase = workflow && currentPhase(workflow);
  const id = workflow?.id ?? null;
  const text = [phase?.title, workflow?.goal, handoff?.next, phase?.description].join(" ");
  const subject = { text, files: [...(phase?.files ?? []), ...(handoff?.files ?? [])], workflow: id };
  return {
    workflow: id,
    isOpen: workflow?.status === "open",
    phase: phase?.id ?? null,
    handoff: handoff?.id ?? null,
    handoffAt: handoff?.at ?? "",
    subject,
  };
}
