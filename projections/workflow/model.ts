// A workflow and its phases, as the log leaves them.

import type { TreeMark, Weakening } from "../evidence/events.js";
import type { EventOf } from "../kernel/event.js";
import type { Closing, Judged, PlanStored, WorkflowBased, WorkflowFinished } from "./events.js";
import type { PlannedPhase } from "./plan/plan.js";

export type PhaseStatus = "pending" | "in_progress" | "completed" | "blocked" | "skipped";

export interface Phase extends PlannedPhase {
  readonly status: PhaseStatus;
  /** Why it was blocked, skipped or reopened. */
  readonly reason: string | null;
  /** The checks that ran while it was in progress. Its gate requires them. */
  readonly ran: readonly string[];
  /** Whether it differs from the plan, since it was revised by command. */
  readonly isRevised?: boolean;
  /** The tree when it was first started. */
  readonly startTree: TreeMark | null;
  readonly closing: Judged<Closing> | null;
}

export interface Override {
  readonly id: string;
  readonly actor: string;
  /** Null for the workflow's own gate. */
  readonly phase: string | null;
  readonly reason: string;
  /** The checks that were not fresh. */
  readonly unmet: readonly string[];
  /** How the checks had been weakened, if they had. */
  readonly weakenings?: readonly Weakening[];
}

/** A criterion or a check that the plan no longer asks for. */
export interface Dropped {
  /** Null for a check of the whole plan. */
  readonly phase: string | null;
  readonly kind: "criterion" | "check";
  readonly text: string;
  readonly reason: string | null;
}

/** The last time that the workflow's tree was recorded. */
export interface Landmark {
  readonly id: string;
  readonly at: string;
  readonly label: string;
  readonly tree: TreeMark | null;
}

export interface Workflow {
  readonly id: string;
  readonly goal: string;
  readonly status: "open" | "finished" | "abandoned";
  readonly worktree: string;
  readonly branch: string | null;
  readonly startedAt: string;
  /** The id of the event that started it. */
  readonly startedBy: string;
  readonly startTree: TreeMark | null;
  /** Null if an older Cairn or an import started it. */
  readonly base: Omit<EventOf<typeof WorkflowBased>["data"], "workflow" | "start"> | null;
  /** The newest version of its plan. Null if it has none on record. */
  readonly plan: Pick<
    EventOf<typeof PlanStored>["data"],
    "format" | "blob" | "phases" | "source" | "rules"
  > | null;
  readonly dropped: readonly Dropped[];
  /** What the plan requires of every phase. */
  readonly checks: readonly string[];
  readonly phases: readonly Phase[];
  /** Checks that ran while no phase was in progress. The next phase to start or commit inherits them. */
  readonly ran: readonly string[];
  /** Those of the checks that ran which no gate requires. */
  readonly oneOffs: readonly string[];
  /** Never shortened, not even when a phase is reopened. */
  readonly overrides: readonly Override[];
  readonly landmark: Landmark;
  readonly closing: Judged<EventOf<typeof WorkflowFinished>["data"]> | null;
  /** Why it was abandoned. */
  readonly reason: string | null;
}
