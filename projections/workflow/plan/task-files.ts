// The JSON that task trackers write: task-master's tasks, beads' issues, and one issue from a code host.
import { isObject } from "../../kernel/json.js";
import { clip, firstFew, oneLine } from "../../kernel/text.js";
import { outlineOfIssue, type Wanted } from "./documents.js";
import { Fields, outlineOfJson, stepAt } from "./json.js";
import { BLANK_STEP, invalidPlan, type Outline, type PlanStep } from "./plan.js";
import { itemsOf, paragraphs } from "./source.js";
import { saysDone } from "./step.js";

const NO_OUTLINE = { goal: undefined, checks: [], rules: "", warnings: [] };

export function outlineOfValue(value: unknown, wanted: Wanted): Outline {
  const records = Array.isArray(value) ? value : [value];
  if (records.some(isBead)) return outlineOfBeads(records);
  if (!isObject(value)) return outlineOfJson(value);
  if (hasPhaseList(value)) {
    const isTaskMaster = Array.isArray(value.tasks) && value.tasks.some(isTaskMasterTask);
    const outline = outlineOfJson(value);
    return isTaskMaster
      ? { ...outline, format: "task-master", steps: outline.steps.map((step) => tagged(step, "master")) }
      : outline;
  }
  // GitHub gives null for the body of an issue that has only a title.
  if (typeof value.body === "string" || (value.body === null && typeof value.title === "string")) {
    const title = typeof value.title === "string" ? value.title : "";
    return outlineOfIssue(title, new Fields(value, "").rest("body"), value.body ?? "", wanted);
  }
  return outlineOfTags(value) ?? outlineOfJson(value);
}

function hasPhaseList(value: object): boolean {
  return new Fields(value, "").peek("phases", "steps", "tasks", "items", "todos", "plan")[0] !== undefined;
}

function isTaskMasterTask(task: unknown): boolean {
  return isObject(task) && ("subtasks" in task || "testStrategy" in task);
}

/** task-master keeps a list of tasks under each tag, and numbers each list from 1. */
function outlineOfTags(value: Readonly<Record<string, unknown>>): Outline | null {
  const tags = Object.entries(value).flatMap(([tag, held]) => {
    const tasks = isObject(held) ? held.tasks : tag === "master" ? held : undefined;
    return Array.isArray(tasks) && tasks.length > 0 ? [{ tag, tasks }] : [];
  });
  if (tags.length === 0) return null;
  const steps = tags.flatMap(({ tag, tasks }) =>
    tasks.map((task, index) => tagged(stepAt(task, `${tag}.tasks[${index}]`), tag)),
  );
  const names = new Set(tags.map(({ tag }) => tag));
  const others = Object.entries(value).map(([tag, held]) => [
    tag,
    !names.has(tag) ? held : isObject(held) ? { ...held, tasks: null } : null,
  ]);
  const listed = firstFew(
    [...names].map((tag) => oneLine(clip(tag, 40))),
    6,
  );
  return {
    ...NO_OUTLINE,
    format: "task-master",
    steps,
    rules: new Fields(Object.fromEntries(others), "").rest(),
    warnings: tags.length > 1 ? [`The tasks of every tag were read: ${listed}.`] : [],
  };
}

function tagged(step: PlanStep, tag: string): PlanStep {
  const idOf = (id: string): string => (tag === "master" ? id : `${clip(tag, 50)}-${id}`);
  // A dependency on subtask 3.2 is one on task 3.
  const taskDependencies = step.dependsOn.map((id) => idOf(id.replace(/^(\d+)\.\d+$/, "$1")));
  return { ...step, id: step.id && idOf(step.id), dependsOn: [], taskDependencies };
}

function isBead(record: unknown): boolean {
  if (!isObject(record) || typeof record.id !== "string") return false;
  const links = Array.isArray(record.dependencies) ? record.dependencies : [];
  return "issue_type" in record || links.some((link) => isObject(link) && "depends_on_id" in link);
}

function outlineOfBeads(records: readonly unknown[]): Outline {
  const all = records.map((record, index) => new Fields(record, `issues[${index}]`));
  // The file also holds deleted issues, and records that are not issues.
  const isIssue = (fields: Fields): boolean =>
    fields.peek("title", "id")[0] !== undefined && fields.peek("status")[0] !== "tombstone";
  const steps = all.filter(isIssue).map(beadStep);
  if (steps.length === 0)
    throw invalidPlan("has only deleted issues in it.", "Add one, or leave the plan out.");
  const rules = all
    .filter((fields) => !isIssue(fields))
    .map((fields) => fields.rest())
    .join("\n\n");
  return { ...NO_OUTLINE, format: "beads", steps, rules };
}

function beadStep(issue: Fields): PlanStep {
  const [links] = issue.peek("dependencies");
  const blockers = (Array.isArray(links) ? links : [])
    .filter(isObject)
    .filter(({ type }) => type === "blocks");
  const [criteria] = issue.peek("acceptance_criteria");
  const read = {
    id: issue.text("id"),
    title: issue.text("title") ?? "Untitled",
    acceptance: typeof criteria === "string" ? itemsOf(criteria) : [],
    taskDependencies: blockers.map((link) => String(link.depends_on_id)),
    isDone: saysDone(String(issue.peek("status")[0])),
  };
  return { ...BLANK_STEP, ...read, description: paragraphs(issue.text("description") ?? "", issue.rest()) };
}
