// A plan changes while the work goes on. What is done stays done, and what is dropped is put on record.

import type { Draft } from "../kernel/event.js";
import { draft } from "../kernel/event.js";
import { PhaseAdded, PhaseReopened, PhaseRevised, PhaseSkipped, PlanStored } from "./events.js";
import { keysIn } from "./keys.js";
import type { Phase, Workflow } from "./model.js";
import { isDone } from "./phases.js";
import type { PhaseTerms, Plan, PlannedPhase } from "./plan/plan.js";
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

const REMOVED = "It was removed from the plan";

/** `keys` are the phases' keys in the workflow. */
export function storePlan(
  workflow: string,
  { plan, source, blob, digests }: PlanVersion,
  keys: readonly string[],
  rest: { readonly start?: string; readonly droppedChecks: readonly string[] },
): Draft {
  const phases = keys.map((id, index) => ({ id, digest: digests[index] as string }));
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
  { id, phases }: Workflow,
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
    phase: phase.key,
    ...terms,
    dependsOn: terms.dependsOn.map(keysIn(phases)),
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
  const matches = matchesOf(workflow, phases, known);
  const keys = phases.map((planned, index) => (matches[index] ?? planned).key);
  const keyOf = keysIn(phases.map(({ id }, index) => ({ id, key: keys[index] as string })));

  const changes = phases.flatMap((planned, index): Draft[] => {
    const terms = { ...termsOfPhase(planned), dependsOn: planned.dependsOn.map(keyOf) };
    const phase = matches[index];
    if (phase === undefined)
      return [draft(PhaseAdded, { workflow: workflow.id, phase: planned.key, ...terms })];
    // An edit elsewhere in the plan must not undo a revision that was made by command.
    if (known.get(phase.id) === version.digests[index]) return [];
    const isBack = phase.status === "skipped" && !known.has(phase.id) && phase.reason === REMOVED;
    return [
      revision(workflow, phase, terms, null),
      ...(isBack
        ? [
            draft(PhaseReopened, {
              workflow: workflow.id,
              phase: phase.key,
              reason: "It is back in the plan",
            }),
          ]
        : []),
    ];
  });
  const removals = workflow.phases
    .filter((phase) => known.has(phase.id) && !matches.includes(phase) && !isDone(phase))
    .flatMap((phase) => [
      revision(workflow, phase, { ...termsOfPhase(phase), acceptance: [], checks: [] }, REMOVED),
      draft(PhaseSkipped, { workflow: workflow.id, phase: phase.key, reason: REMOVED }),
    ]);
  return [
    ...changes,
    ...removals,
    storePlan(workflow.id, version, keys, {
      droppedChecks: workflow.checks.filter((name) => !checks.includes(name)),
    }),
  ];
}

/** For each of a plan's phases, the workflow's phase that it is, if any. */
function matchesOf(
  workflow: Workflow,
  phases: readonly PlannedPhase[],
  known: ReadonlyMap<string, string>,
): (Phase | undefined)[] {
  const byName = new Map(
    workflow.phases.flatMap((phase) => [
      [phase.id, phase],
      [phase.key, phase],
    ]),
  );
  const named = phases.map(({ id, key }) => byName.get(id) ?? byName.get(key));
  const absent = new Set(workflow.phases.filter((phase) => known.has(phase.id) && !named.includes(phase)));
  return phases.map(({ description }, index) => {
    if (named[index] !== undefined || description === "") return named[index];
    // A phase with a new title and the same text is the same phase.
    const renamed = [...absent].find((old) => unticked(old.description) === unticked(description));
    if (renamed !== undefined) absent.delete(renamed);
    return renamed;
  });
}
