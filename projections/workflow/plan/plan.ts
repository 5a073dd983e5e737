// From phases as a plan names them to phases with ids, resolved dependencies and no cycle.
import { checkName } from "../../evidence/checks.js";
import { CairnError } from "../../kernel/errors.js";
import { distinct } from "../../kernel/lists.js";
import { suggest } from "../../kernel/nearest.js";
import { clip, counted, firstFew, slug } from "../../kernel/text.js";
import { claimNames, type PhaseNames } from "../keys.js";
import { numberingOf } from "./numbering.js";

export interface PhaseTerms {
  readonly title: string;
  readonly description: string;
  readonly acceptance: readonly string[];
  readonly files: readonly string[];
  readonly dependsOn: readonly string[];
  readonly checks: readonly string[];
}

export interface PlannedPhase extends PhaseNames, PhaseTerms {}

export interface ListedPhase extends PlannedPhase {
  /** Whether the plan marks it as done. That is a claim, and closes nothing. */
  readonly isDone: boolean;
  /** Ids of the tasks that it depends on and that the file does not hold. */
  readonly outsideDependencies: readonly string[];
}

export interface Plan {
  /** `markdown`, `json`, `cursor`, `execplan`, `gsd-plan`, `gsd-roadmap`, `task-master`, `beads`, `backlog`, `issue` or `none`. */
  readonly format: string;
  /** All the text that belongs to no phase, as written. */
  readonly rules: string;
  readonly goal: string | undefined;
  /** Required of every phase. */
  readonly checks: readonly string[];
  readonly phases: readonly ListedPhase[];
  /** What was read in a way that its author might not expect. */
  readonly warnings: readonly string[];
}

/** A phase as a reader found it. */
export interface PlanStep extends PhaseTerms {
  readonly id: string | undefined;
  /** The number that the plan gives it, as in "Phase 0". */
  readonly label: string | undefined;
  /** Dependencies written as prose. An entry counts only if it names a phase. */
  readonly looseDependencies: readonly string[];
  /** Dependencies by id, which may be on tasks in other files. */
  readonly taskDependencies?: readonly string[];
  readonly isDone?: boolean;
}

export interface Outline extends Omit<Plan, "phases"> {
  readonly steps: readonly PlanStep[];
}

/** What plans call a phase, as part of a pattern. */
export const PHASE_WORD = "(?:phase|step|task|stage|milestone|part|unit)";
const NUMBERED_REFERENCE = new RegExp(
  String.raw`^${PHASE_WORD}s?(?![a-z])\s*#?(\d+(?:\.\d+)*[a-z]?|[a-z]\b)`,
  "i",
);

export const MAX_PHASES = 1000;
export const NO_PLAN: Plan = {
  format: "none",
  rules: "",
  goal: undefined,
  checks: [],
  phases: [],
  warnings: [],
};
export const BLANK_STEP: Omit<PlanStep, "title"> = {
  id: undefined,
  label: undefined,
  description: "",
  acceptance: [],
  files: [],
  dependsOn: [],
  looseDependencies: [],
  checks: [],
};

export function invalidPlan(problem: string, hint: string): CairnError {
  return new CairnError("INVALID_PLAN", `The plan ${problem}`, hint);
}

export function requireFewEnough(phases: number): void {
  if (phases <= MAX_PHASES) return;
  throw new CairnError(
    "TOO_LARGE",
    `The plan has ${phases} phases; the limit is ${MAX_PHASES}.`,
    "Split it.",
  );
}

export function resolvePlan({ format, rules, goal, checks, steps, warnings }: Outline): Plan {
  requireFewEnough(steps.length);
  const taken = new Set<string>();
  const names = steps.map(({ id, title }) => claimNames(id, title, taken));
  const ids = names.map(({ id }) => id);
  const find = finderOf(steps, ids);
  const phases = steps.map((step, index): ListedPhase => {
    const { id, key } = names[index] as PhaseNames;
    const { title, description, acceptance, files } = step;
    const named = step.dependsOn.map((name) => find(name) ?? refuseUnknown(id, name, ids));
    const tasks = distinct((step.taskDependencies ?? []).map((name) => slug(name)));
    const loose = [
      ...step.looseDependencies.flatMap((name) => find(name) ?? []),
      ...tasks.filter((task) => taken.has(task)),
    ];
    const dependsOn = distinct([...named, ...loose.filter((other) => other !== id)]);
    const marks = {
      isDone: step.isDone ?? false,
      outsideDependencies: tasks.filter((task) => !taken.has(task)),
    };
    return {
      id,
      key,
      title,
      description,
      acceptance,
      files,
      dependsOn,
      checks: checkNames(step.checks),
      ...marks,
    };
  });
  const dependencies = new Map(phases.map(({ id, dependsOn }) => [id, dependsOn]));
  refuseCycles(ids, (id) => dependencies.get(id) ?? []);
  return { format, rules, goal, checks: checkNames(checks), phases, warnings };
}

/** What a workflow does not take over from its plan. */
export function warningsOfMarks(phases: readonly ListedPhase[]): string[] {
  const ticked = phases.filter(({ isDone }) => isDone).length;
  const outside = distinct(phases.flatMap(({ outsideDependencies }) => outsideDependencies));
  return [
    ticked > 0
      ? `The plan ticks ${counted(ticked, "phase")}. A tick is a claim, so commit or skip each one.`
      : [],
    outside.length > 0
      ? `Dependencies that are not in the plan, and hold up nothing: ${firstFew(outside, 6)}.`
      : [],
  ].flat();
}

function checkNames(names: readonly string[]): string[] {
  return [...new Set(names.map(checkName))].filter((name) => name !== "");
}

/** A dependency names a phase by id, else by title, else by number, as in "2" or "Phase 2". */
function finderOf(steps: readonly PlanStep[], ids: readonly string[]): (name: string) => string | undefined {
  const isLabelled = steps.some(({ label }) => label !== undefined);
  const byNumber = steps.map(({ label }, index) => slug(isLabelled ? (label ?? "") : String(index + 1)));
  const known = new Map<string, string>();
  for (const names of [ids, steps.map(({ title }) => slug(title)), byNumber]) {
    for (const [index, name] of names.entries())
      if (name !== "" && !known.has(name)) known.set(name, ids[index] as string);
  }
  return (name) => {
    const number = NUMBERED_REFERENCE.exec(name)?.[1] ?? numberingOf(name)?.number;
    return known.get(slug(name)) ?? known.get(slug(number ?? ""));
  };
}

function refuseUnknown(id: string, name: string, ids: readonly string[]): never {
  throw invalidPlan(
    `makes phase ${id} depend on "${clip(name, 80)}", which is not one of its phases.`,
    suggest(slug(name), ids),
  );
}

export function refuseCycles(
  ids: readonly string[],
  dependenciesOf: (id: string) => readonly string[],
): void {
  const cleared = new Set<string>();
  const path = new Set<string>();
  const visit = (id: string): void => {
    if (cleared.has(id)) return;
    if (path.has(id)) {
      const cycle = [...[...path].slice([...path].indexOf(id)), id].join(" → ");
      throw invalidPlan(`has a dependency cycle: ${cycle}.`, "Remove one of those dependencies.");
    }
    path.add(id);
    for (const next of dependenciesOf(id)) visit(next);
    path.delete(id);
    cleared.add(id);
  };
  for (const id of ids) visit(id);
}
