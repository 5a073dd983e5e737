// Queries on a workflow's phases, for both deciders and views.
import { CairnError } from "../kernel/errors.js";
import { suggest } from "../kernel/nearest.js";
import { slug } from "../kernel/text.js";
import { isKeyOf } from "./keys.js";
import type { Phase, Workflow } from "./model.js";

export function isDone({ status }: Phase): boolean {
  return status === "completed" || status === "skipped";
}

/** Finds a phase by its id or its key, however that was capitalised or spaced. */
export function phaseNamed({ phases }: Workflow, name: string): Phase {
  const typed = slug(name);
  const phase = phases.find(({ id }) => id === typed) ?? phases.find(({ key }) => isKeyOf(key, typed));
  if (phase !== undefined) return phase;
  const ids = phases.map(({ id }) => id);
  const byPosition = ids[Number(/^(?:phase\W?)?(\d+)$/i.exec(name)?.[1]) - 1];
  const hint = ids.length === 0 ? 'Add one: cairn phase add "TITLE"' : suggest(byPosition ?? typed, ids);
  throw new CairnError("NOT_FOUND", `There is no phase "${name}".`, hint);
}

export function openDependencies({ phases }: Workflow, { dependsOn }: Phase): Phase[] {
  return dependsOn.length === 0
    ? []
    : phases.filter((other) => !isDone(other) && dependsOn.includes(other.id));
}

/** The first phase in progress, else the first that could start, else the first that is blocked. */
export function currentPhase(workflow: Workflow): Phase | null {
  const { phases } = workflow;
  const isReady = (phase: Phase): boolean => openDependencies(workflow, phase).length === 0;
  return (
    phases.find((phase) => phase.status === "in_progress" && isReady(phase)) ??
    phases.find((phase) => phase.status === "pending" && isReady(phase)) ??
    phases.find((phase) => phase.status === "blocked") ??
    null
  );
}

/** The checks that a phase's gate requires, besides those that `cairn.json` requires. */
export function checksOfPhase(workflow: Workflow, phase: Phase): string[] {
  return [...workflow.checks, ...phase.checks, ...lasting(workflow, [...phase.ran, ...workflow.ran])];
}

/** The checks that `finish` requires. Skipping a phase waives its planned checks, but not those that ran. */
export function checksOfWorkflow(workflow: Workflow): string[] {
  const ofPhases = workflow.phases.flatMap(({ status, checks, ran }) => [
    ...(status === "skipped" ? [] : checks),
    ...lasting(workflow, ran),
  ]);
  return [...workflow.checks, ...ofPhases, ...lasting(workflow, workflow.ran)];
}

/** The checks of the next gate. */
export function nextChecks(workflow: Workflow | null): string[] {
  if (workflow?.status !== "open") return [];
  const phase = currentPhase(workflow);
  return phase === null ? checksOfWorkflow(workflow) : checksOfPhase(workflow, phase);
}

function lasting({ oneOffs }: Workflow, ran: readonly string[]): string[] {
  return ran.filter((name) => !oneOffs.includes(name));
}
