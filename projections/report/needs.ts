// What waits for a person, in every worktree.
import { decodeTime } from "ulid";
import type { Question } from "../decisions/state.js";
import type { Handoff, Note, Trail } from "../handoff/state.js";
import { daysBefore } from "../kernel/time.js";
import { newestFirst } from "../shared/order.js";
import type { Index } from "../shared/rows.js";
import { allTasks, type BoardTask, taskAt } from "../team/queue.js";
import { hasLapsed, type TaskRecord, type TaskStatus } from "../team/task.js";
import { blockingQuestions } from "../workflow/gate.js";
import type { Override, Phase, Workflow } from "../workflow/model.js";
import { blockedPhaseOffers, type Offer } from "./offers.js";

export interface BlockedPhase extends Pick<Phase, "key" | "title" | "reason"> {
  readonly workflow: string;
  readonly offers: readonly Offer[];
}

/** A gate that was overridden, or passed with a weakened check. */
export interface ForcedGate extends Pick<Override, "id" | "phase" | "reason" | "unmet" | "weakenings"> {
  readonly actor: string;
  readonly at: string;
  readonly workflow: string | null;
  readonly task: string | null;
}

export interface WorkNeeds {
  /** Those that block a gate come first. */
  readonly questions: readonly (Question & { readonly blocksGate: boolean })[];
  readonly phases: readonly BlockedPhase[];
  /** The handoffs and notes that ask for review or proof. */
  readonly messages: readonly (Handoff | Note)[];
  readonly gates: readonly ForcedGate[];
}

export interface TaskNeeds {
  /** Those that failed, or whose lease has passed. */
  readonly stalled: readonly BoardTask[];
  /** Those that only their assignee can claim. */
  readonly assigned: readonly BoardTask[];
  readonly gates: readonly ForcedGate[];
}

interface Work {
  readonly workflows: readonly Workflow[];
  readonly trails: readonly Trail[];
  /** The unanswered ones. */
  readonly questions: readonly Question[];
}

/** No command settles an override or a message, so one outside an open workflow is listed for this long. */
export const RECENT_DAYS = 7;

function timeOf(id: string): string {
  return new Date(decodeTime(id)).toISOString();
}

export function workNeeds({ workflows, trails, questions }: Work, now: string): WorkNeeds {
  const open = workflows.filter(({ status }) => status === "open");
  const openIds = new Set<string | null>(open.map(({ id }) => id));
  const since = daysBefore(now, RECENT_DAYS);
  const isCurrent = ({ workflow, at }: Pick<ForcedGate, "workflow" | "at">): boolean =>
    openIds.has(workflow) || at >= since;
  const blocking = new Set(open.flatMap(({ id }) => blockingQuestions(questions, id, null)));
  const others = questions.filter((question) => question.status === "open" && !blocking.has(question));
  // A handoff with no workflow is in two trails.
  const messages = new Map(
    trails.flatMap(({ handoff, flagged }) => [handoff ?? [], flagged].flat()).map((one) => [one.id, one]),
  );
  return {
    questions: [...blocking, ...others].map((one) => ({ ...one, blocksGate: blocking.has(one) })),
    phases: open.flatMap(blockedPhases),
    messages: [...messages.values()]
      .filter((one) => (one.attention === "review" || one.attention === "proof") && isCurrent(one))
      .sort(newestFirst.compare),
    gates: workflows
      .flatMap(({ id: workflow, overrides }) =>
        overrides.map((override) => ({ ...override, at: timeOf(override.id), workflow, task: null })),
      )
      .filter(isCurrent),
  };
}

function blockedPhases(workflow: Workflow): BlockedPhase[] {
  return workflow.phases
    .filter(({ status }) => status === "blocked")
    .map((phase) => {
      const { key, title, reason } = phase;
      return { key, title, reason, workflow: workflow.id, offers: blockedPhaseOffers(workflow, phase) };
    });
}

export function taskNeeds(board: Index, now: string): TaskNeeds {
  const having = (status: TaskStatus, isWanted: (task: TaskRecord) => boolean): BoardTask[] =>
    [...allTasks(board, [status])].filter(isWanted).map((task) => taskAt(task, now));
  const since = daysBefore(now, RECENT_DAYS);
  const gates = [...allTasks(board, ["completed"])].flatMap(({ id: task, owner, completion }) => {
    if (!completion?.override) return [];
    const { event: id, override: reason, verdict } = completion;
    const gate = { id, at: timeOf(id), actor: owner ?? "", workflow: null, phase: null, task, reason };
    return gate.at < since ? [] : { ...gate, unmet: [], ...(verdict === "weakened" && { weakenings: [] }) };
  });
  return {
    stalled: [...having("failed", () => true), ...having("claimed", (task) => hasLapsed(task, now))],
    assigned: having("pending", ({ assignee }) => assignee !== null),
    gates,
  };
}
