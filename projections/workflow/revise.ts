// A plan changes while the work goes on. What is done stays done, and what is dropped is put on record.

import type { Draft } from "../kernel/event.js";
import { draft } from "../kernel/event.js";
import { PhaseAdded, PhaseReopened, PhaseRevised, PhaseSkipped, PlanStored } from "./events.js";
import type { Phase, Workflow } from "./model.js";
import { isDone } from "./phases.js";
import type { Plan, PlannedPhase } from "./plan/plan.js";
import { refuseCycles } from "./plan/plan.js";

/** A plan as it was just read. */
export interface PlanVersion {
  readonly plan: Plan;
  readonly source: string | null;
  /** The blob with its whole text. */
  readonly blob: string;
  /** For each of its phases, a digest of what the plan says of it. */
  readonly digests: readonly string[];
}

export type PhaseTerms = Omit<PlannedPhase, "id">;

const REMOVED = "It was removed from the plan";

/** `ids` are the phases' ids in the workflow. */
export function storePlan(
  workflow: string,
  { plan, source, blob, digests }: PlanVersion,
  ids: readonly string[],
  rest: { readonly start?: string; readonly droppedChecks: readonly string[] },
): Draft {
  const phases = ids.map((id, index) => ({ id, digest: digests[index] as string }));
  return draft(PlanStored, {
    workflow,
    format: plan.format,
    blob,
    phases,
    checks: plan.checks,
    ...rest,
    source,
    rules: plan.rules,
  });
}

function termsOfPhase({ title, description, acceptance, files, dependsOn, checks }: PhaseTerms): PhaseTerms {
  return { title, description, acceptance, files, dependsOn, checks };
}

export function revisePhase(
  workflow: Workflow,
  phase: Phase,
  wanted: PhaseTerms,
  reason: string | null,
): Draft[] {
  const terms = termsOfPhase(wanted);
  if (JSON.stringify(terms) === JSON.stringify(termsOfPhase(phase))) return [];
  const dependencies = new Map(
    [...workflow.phases, { ...terms, id: phase.id }].map(({ id, dependsOn }) => [id, dependsOn]),
  );
  refuseCycles([phase.id], (id) => dependencies.get(id) ?? []);
  return [revision(workflow, phase, terms, reason, true)];
}

function revision(
  { id }: Workflow,
  phase: Phase,
  terms: PhaseTerms,
  reason: string | null,
  isByCommand = false,
): Draft {
  const kept = new Set(terms.acceptance.map(unticked));
  const droppedCriteria = phase.acceptance.filter((criterion) => !kept.has(unticked(criterion)));
  const droppedChecks = phase.checks.filter((name) => !terms.checks.includes(name));
  return draft(PhaseRevised, {
    workflow: id,
    phase: phase.id,
    ...terms,
    droppedCriteria,
    droppedChecks,
    reason,
    isByCommand,
  });
}

function unticked(text: string): string {
  return text.replace(/\[[ xX]\] ?/g, "").trim();
}

/** The events that bring a workflow in line with a new version of its plan. */
export function followPlan(workflow: Workflow, version: PlanVersion): Draft[] {
  if (workflow.plan?.blob === version.blob) return [];
  const { phases, checks } = version.plan;
  // A phase that was added by command is not the plan's to remove.
  const known = new Map((workflow.plan?.phases ?? []).map(({ id, digest }) => [id, digest]));
  const listed = new Set(phases.map(({ id }) => id));
  const byId = new Map(workflow.phases.map((phase) => [phase.id, phase]));
  const absent = new Set(workflow.phases.filter(({ id }) => known.has(id) && !listed.has(id)));
  const ids = phases.map(({ id, description }) => {
    // A phase with a new title and the same text is the same phase.
    const renamed =
      byId.has(id) || description === ""
        ? undefined
        : [...absent].find((old) => unticked(old.description) === unticked(description));
    if (renamed !== undefined) absent.delete(renamed);
    return renamed?.id ?? id;
  });
  const idOf = new Map(phases.map(({ id }, index) => [id, ids[index] as string]));

  const changes = phases.flatMap((planned, index): Draft[] => {
    const terms = { ...termsOfPhase(planned), dependsOn: planned.dependsOn.map((id) => idOf.get(id) ?? id) };
    const phase = byId.get(ids[index] as string);
    if (phase === undefined)
      return [draft(PhaseAdded, { workflow: workflow.id, phase: planned.id, ...terms })];
    // An edit elsewhere in the plan must not undo a revision that was made by command.
    if (known.get(phase.id) === version.digests[index]) return [];
    const isBack = phase.status === "skipped" && !known.has(phase.id) && phase.reason === REMOVED;
    return [
      revision(workflow, phase, terms, null),
      ...(isBack
        ? [draft(PhaseReopened, { workflow: workflow.id, phase: phase.id, reason: "It is back in the plan" })]
        : []),
    ];
  });
  const removals = [...absent]
    .filter((phase) => !isDone(phase))
    .flatMap((phase) => [
      revision(workflow, phase, { ...termsOfPhase(phase), acceptance: [], checks: [] }, REMOVED),
      draft(PhaseSkipped, { workflow: workflow.id, phase: phase.id, reason: REMOVED }),
    ]);
  return [
    ...changes,
    ...removals,
    storePlan(workflow.id, version, ids, {
      droppedChecks: workflow.checks.filter((name) => !checks.includes(name)),
    }),
  ];
}
