// Brings the tasks of a file onto the board. Importing the same file again changes nothing.

import { CairnError } from "../kernel/errors.js";
import { type Draft, draft } from "../kernel/event.js";
import { distinct } from "../kernel/lists.js";
import { derivedName } from "../kernel/redaction/derived-name.js";
import { isInTree, stemOf } from "../shared/paths.js";
import type { Index } from "../shared/rows.js";
import type { ListedPhase, Plan } from "../workflow/plan/plan.js";
import { refuseCycles } from "../workflow/plan/plan.js";
import { TASKS } from "./board.js";
import { TaskAdded, TaskEdited } from "./events.js";
import { requireName } from "./names.js";
import type { TaskRecord } from "./task.js";

export interface ImportCounts {
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly unchanged: readonly string[];
  /** Marked as done in the file. They are neither added nor closed. */
  readonly done: readonly string[];
  /** Dependencies that are neither in the file nor on the board. */
  readonly missing: readonly string[];
}

interface ImportRequest {
  readonly plan: Plan;
  readonly prefix: string;
  readonly maxAttempts: number;
}

type Terms = Pick<TaskRecord, "title" | "description" | "dependsOn">;

export function importTasks(
  rows: Index,
  { plan, prefix, maxAttempts }: ImportRequest,
): { events: Draft[]; result: ImportCounts } {
  // A task's id is a fact, and names its branch, so one that was made from a title keeps no free text.
  const derived = new Set(plan.phases.filter(({ id, key }) => id !== key).map(({ id }) => id));
  const idOf = (name: string): string =>
    requireName(`${prefix}-${derived.has(name) ? derivedName(name, "task") : name}`, "task");
  const listed = new Map(plan.phases.map((phase) => [idOf(phase.id), phase]));
  if (listed.size < plan.phases.length)
    throw new CairnError(
      "INVALID_INPUT",
      "With that prefix, two tasks have the same id.",
      "Use a shorter one.",
    );
  const isKnown = (id: string): boolean =>
    listed.get(id)?.isDone === false || TASKS.get(rows, id) !== undefined;
  const open = [...listed].filter(([, { isDone }]) => !isDone);
  const wanted = new Map<string, Terms>();
  for (const [id, phase] of open) {
    const named = [...phase.dependsOn, ...phase.outsideDependencies].map(idOf).filter(isKnown);
    // A dependency on a task from elsewhere was added by hand, and stays.
    const kept = (TASKS.get(rows, id)?.dependsOn ?? []).filter(
      (other) => !listed.has(other) || named.includes(other),
    );
    wanted.set(id, {
      title: phase.title,
      description: descriptionOf(phase, plan),
      dependsOn: distinct([...kept, ...named]),
    });
  }
  refuseCycles([...wanted.keys()], (id) => (wanted.get(id) ?? TASKS.get(rows, id))?.dependsOn ?? []);
  const [added, changed, unchanged]: [string[], string[], string[]] = [[], [], []];
  const events = open.flatMap(([id, { files: paths, checks }]): Draft[] => {
    const [terms, present] = [wanted.get(id) as Terms, TASKS.get(rows, id)];
    if (present !== undefined) {
      const edits = editsTo(present, terms);
      (edits.length > 0 ? changed : unchanged).push(id);
      return edits;
    }
    added.push(id);
    // A pattern such as *.ts would claim the whole repository.
    const files = distinct(paths.map(stemOf)).filter((path) => path !== "." && isInTree(path));
    const defaults = { priority: 0, role: null, assignee: null, maxAttempts };
    return [
      draft(TaskAdded, {
        task: id,
        ...terms,
        ...defaults,
        files,
        checks: distinct([...plan.checks, ...checks]),
      }),
    ];
  });
  const done = [...listed.keys()].filter((id) => !wanted.has(id));
  const missing = distinct(open.flatMap(([, phase]) => phase.outsideDependencies.map(idOf))).filter(
    (id) => !isKnown(id),
  );
  return { events, result: { added, changed, unchanged, done, missing } };
}

/** A task has no criteria of its own, so those from JSON join its text. An issue's rules hold its address. */
function descriptionOf({ description, acceptance }: ListedPhase, { format, rules }: Plan): string | null {
  const criteria = format === "json" ? acceptance.map((line) => `- ${line}`) : [];
  return (
    [description, criteria.join("\n"), format === "issue" ? rules : ""]
      .filter((part) => part !== "")
      .join("\n\n") || null
  );
}

function editsTo(task: TaskRecord, terms: Terms): Draft[] {
  if (task.title !== terms.title && task.description !== terms.description) {
    const hint = `Import under other ids with --prefix. If it is the same task, retitle it first: cairn task edit ${task.id} --title "…"`;
    throw new CairnError(
      "CONFLICT",
      `There is already a task ${task.id}, with another title and text.`,
      hint,
    );
  }
  const changes = {
    ...(task.title === terms.title ? {} : { title: terms.title }),
    ...((task.description ?? "") === (terms.description ?? "")
      ? {}
      : { description: terms.description ?? "" }),
    ...(task.dependsOn.join() === terms.dependsOn.join() ? {} : { dependsOn: terms.dependsOn }),
  };
  return Object.keys(changes).length === 0 ? [] : [draft(TaskEdited, { task: task.id, ...changes })];
}
