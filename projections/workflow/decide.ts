// Each decider returns the events that a request calls for: none if it is already met, and throws to refuse.

import { requireCheckName } from "../evidence/checks.js";
import type { Evidence } from "../evidence/decide.js";
import type { TreeMark } from "../evidence/events.js";
import type { Decided } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import { oneLine, slug } from "../kernel/text.js";
import type { Place } from "../shared/place.js";
import {
  type Paths,
  PhaseAdded,
  PhaseBlocked,
  PhaseCommitted,
  PhaseReopened,
  PhaseSkipped,
  PhaseStarted,
  WorkflowAbandoned,
  WorkflowBased,
  WorkflowFinished,
  WorkflowMoved,
  WorkflowStarted,
} from "./events.js";
import { blockingQuestions, type ClosingRequest, passGate } from "./gate.js";
import { claimNames, namesOf, storedPhases } from "./keys.js";
import type { Phase, Workflow } from "./model.js";
import { checksOfPhase, checksOfWorkflow, isDone, openDependencies, phaseNamed } from "./phases.js";
import { MAX_PHASES, NO_PLAN, type PhaseTerms } from "./plan/plan.js";
import type { PlanVersion } from "./revise.js";
import { storePlan } from "./revise.js";
import { describeEntry, type Roster, type RosterEntry, workflowsAt } from "./roster.js";
import { describePlace } from "./views.js";

/** An open workflow, and the `--workflow` flag that suggested commands need, if any. */
export interface WorkflowTarget {
  readonly workflow: Workflow;
  readonly flag: string;
  /** Whether the command runs away from its branch or its worktree. */
  readonly isElsewhere: boolean;
}

interface StartRequest extends Pick<RosterEntry, "id" | "goal"> {
  readonly place: Place;
  readonly version: PlanVersion | null;
  readonly tree: TreeMark | null;
  readonly base: NonNullable<Workflow["base"]>;
  readonly isParallel: boolean;
}

export function startWorkflow(
  roster: Roster,
  { id, version, isParallel, place, base, ...rest }: StartRequest,
  start: string,
): Draft[] {
  const [existing] = workflowsAt(roster, place);
  if (existing !== undefined && !isParallel) {
    throw new CairnError(
      "WORKFLOW_OPEN",
      `This worktree already has an open workflow, ${describeEntry(existing)}`,
      "Carry on with `cairn resume`, close it with `cairn finish` or `cairn workflow abandon`, or add --parallel.",
    );
  }
  const plan = version?.plan ?? NO_PLAN;
  const phases = storedPhases(plan.phases);
  const details = plan.phases.map(({ title, description, acceptance, files }) => ({
    title,
    description,
    acceptance,
    files,
  }));
  const { worktree, branch, folder } = place;
  return [
    draft(WorkflowStarted, {
      workflow: id,
      worktree,
      branch,
      folder,
      checks: plan.checks,
      phases,
      details,
      ...rest,
    }),
    draft(WorkflowBased, { workflow: id, start, ...base }),
    ...(version === null
      ? []
      : [
          storePlan(
            id,
            version,
            phases.map((phase) => phase.id),
            { start, droppedChecks: [] },
          ),
        ]),
  ];
}

export function moveWorkflow(workflow: Workflow, { worktree, branch, folder }: Place): Draft[] {
  const isThere = workflow.worktree === worktree && workflow.branch === branch;
  return isThere ? [] : [draft(WorkflowMoved, { workflow: workflow.id, worktree, branch, folder })];
}

/** Once work is recorded on a branch that the workflow has followed, the old branch lacks that work. */
export function settleWorkflow(workflow: Workflow, place: Place): Draft[] {
  return place.branch === null ? [] : moveWorkflow(workflow, place);
}

/** The content here says nothing of work that is elsewhere, so no reason can close it from here. */
export function requireHere(
  { workflow: { id, branch, worktree }, isElsewhere }: WorkflowTarget,
  place: Place,
): void {
  if (!isElsewhere) return;
  throw new CairnError(
    "GATE_REFUSED",
    oneLine(
      `Workflow ${id} cannot close here, since its work is ${describePlace({ branch, worktree }, place.worktree)}.`,
    ),
    `Close it there. If its work is here now, run: cairn workflow move --workflow ${id}`,
  );
}

export function finishWorkflow(
  { workflow, flag }: WorkflowTarget,
  evidence: Evidence,
  request: ClosingRequest & { readonly next: string | null; readonly uncommitted: Paths | null },
  id: string,
): Draft[] {
  const unfinished = workflow.phases.filter((phase) => !isDone(phase));
  const questions = blockingQuestions(request.unanswered ?? [], workflow.id, null);
  const gate = { subject: `Workflow ${workflow.id}`, checks: checksOfWorkflow(workflow), questions, flag };
  const owner = { workflow: workflow.id, phase: null, task: null };
  const { next, uncommitted } = request;
  return passGate(
    { ...gate, unfinished, owner, earlier: workflow.overrides },
    evidence,
    request,
    id,
    (closing) => draft(WorkflowFinished, { workflow: workflow.id, ...closing, next, uncommitted }),
  );
}

export function abandonWorkflow({ workflow }: WorkflowTarget, reason: string): Draft[] {
  return [draft(WorkflowAbandoned, { workflow: workflow.id, reason })];
}

/** The result is the new phase's id. */
export function addPhase(
  { workflow }: WorkflowTarget,
  request: PhaseTerms & { readonly id: string | undefined },
): Decided<string> {
  const { id: wanted, dependsOn, checks, ...details } = request;
  const taken = namesOf(workflow.phases);
  if (workflow.phases.length >= MAX_PHASES) {
    throw new CairnError(
      "TOO_LARGE",
      `A workflow holds at most ${MAX_PHASES} phases.`,
      "Start another workflow.",
    );
  }
  if (wanted !== undefined && taken.has(slug(wanted))) {
    throw new CairnError(
      "INVALID_INPUT",
      `There is already a phase "${slug(wanted)}".`,
      "Choose another id.",
    );
  }
  const rules = {
    dependsOn: dependsOn.map((name) => phaseNamed(workflow, name).key),
    checks: checks.map(requireCheckName),
  };
  const { id, key } = claimNames(wanted, details.title, taken);
  const added = draft(PhaseAdded, { workflow: workflow.id, phase: key, ...rules, ...details });
  return { events: [added], result: id };
}

export function startPhase(target: WorkflowTarget, phase: Phase, tree: TreeMark | null): Draft[] {
  if (phase.status === "in_progress") return [];
  requireNotDone(target, phase);
  requireDependencies(target, phase);
  return [
    draft(PhaseStarted, {
      workflow: target.workflow.id,
      phase: phase.key,
      tree: target.isElsewhere ? null : tree,
    }),
  ];
}

export function commitPhase(
  target: WorkflowTarget,
  phase: Phase,
  evidence: Evidence,
  request: ClosingRequest,
  id: string,
): Draft[] {
  const { workflow, flag } = target;
  requireNotDone(target, phase);
  if (phase.status === "blocked") {
    const hint = `When that is resolved, run: cairn phase start ${phase.id}${flag}`;
    throw new CairnError("GATE_REFUSED", `Phase ${phase.id} is blocked: ${phase.reason}`, hint);
  }
  requireDependencies(target, phase);
  const questions = blockingQuestions(request.unanswered ?? [], workflow.id, phase.id);
  const gate = { subject: `Phase ${phase.id}`, checks: checksOfPhase(workflow, phase), questions, flag };
  const owner = { workflow: workflow.id, phase: phase.key, task: null };
  return passGate(
    { ...gate, unfinished: [], owner, earlier: workflow.overrides },
    evidence,
    request,
    id,
    (closing) => draft(PhaseCommitted, { workflow: workflow.id, phase: phase.key, ...closing }),
  );
}

export function blockPhase(target: WorkflowTarget, phase: Phase, reason: string): Draft[] {
  if (phase.status === "blocked" && phase.reason === reason) return [];
  requireNotDone(target, phase);
  return [draft(PhaseBlocked, { workflow: target.workflow.id, phase: phase.key, reason })];
}

export function skipPhase(target: WorkflowTarget, phase: Phase, reason: string): Draft[] {
  if (phase.status === "skipped" && phase.reason === reason) return [];
  requireNotDone(target, phase);
  return [draft(PhaseSkipped, { workflow: target.workflow.id, phase: phase.key, reason })];
}

export function reopenPhase({ workflow }: WorkflowTarget, phase: Phase, reason: string): Draft[] {
  if (phase.status === "pending" || phase.status === "in_progress") return [];
  return [draft(PhaseReopened, { workflow: workflow.id, phase: phase.key, reason })];
}

function requireNotDone({ flag }: WorkflowTarget, phase: Phase): void {
  if (!isDone(phase)) return;
  const hint = `To work on it again, run: cairn phase reopen ${phase.id} --reason "…"${flag}`;
  throw new CairnError("INVALID_TRANSITION", `Phase ${phase.id} is already ${phase.status}.`, hint);
}

function requireDependencies({ workflow, flag }: WorkflowTarget, phase: Phase): void {
  const open = openDependencies(workflow, phase).map(({ id }) => id);
  if (open.length === 0) return;
  const hint = `Commit or skip that first: cairn phase start ${open[0]}${flag}`;
  throw new CairnError("DEPENDENCY_OPEN", `Phase ${phase.id} depends on ${open.join(", ")}.`, hint);
}
