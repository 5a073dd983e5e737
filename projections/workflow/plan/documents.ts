// Plans that are text: Cursor's, GSD's, Backlog.md's, an issue's, and any other Markdown.
import { oneLine } from "../../kernel/text.js";
import { parseFrontMatter, splitFrontMatter } from "./front-matter.js";
import { Fields, stepAt } from "./json.js";
import { outlineOfMarkdown, sectionsNamed, UNDIVIDED } from "./markdown.js";
import { phasesInList } from "./phases.js";
import { BLANK_STEP, type Outline, type PlanStep, requireFewEnough } from "./plan.js";
import { itemsOf, linesText, paragraphs } from "./source.js";
import { pathsIn, saysDone } from "./step.js";
import { labelOf } from "./wording.js";

/** A workflow divides one task into its steps, and the task list keeps it whole. */
export type Wanted = "phases" | "tasks";

/** What `gh issue view` prints to a pipe. */
const ISSUE_HEAD = /^title:\t(.*)\n(?:[\w -]+:(?:[\t ].*)?\n){1,30}--[\t ]*\n/;
const TODOS = /^todos:.*\n(?:(?: .*|- .*)?\n)*/m;

export function outlineOfDocument(text: string, wanted: Wanted): Outline {
  const issue = ISSUE_HEAD.exec(text);
  if (issue !== null)
    return outlineOfIssue(issue[1] as string, issue[0].trim(), text.slice(issue[0].length), wanted);
  const { head, body } = splitFrontMatter(text);
  if (isBacklogTask(head)) return outlineOfBacklog(text, wanted);
  const outline = outlineOfTodos(head, body) ?? outlineOfTaskElements(body) ?? outlineOfMarkdown(body);
  const rest = outline.format === "cursor" ? head.replace(TODOS, "") : head;
  return { ...outline, rules: paragraphs(rest, outline.rules) };
}

export function outlineOfIssue(name: string, head: string, body: string, wanted: Wanted): Outline {
  const title = name.trim() || undefined;
  const outline = outlineOfMarkdown(
    body.replace(/\r\n?/g, "\n"),
    wanted === "tasks" ? () => ({ phases: [] }) : undefined,
  );
  const steps = outline.steps.map((step) =>
    outline.warnings.includes(UNDIVIDED) ? { ...step, title: title ?? step.title } : step,
  );
  const warnings = wanted === "tasks" ? [] : outline.warnings;
  return {
    ...outline,
    format: "issue",
    goal: title ?? outline.goal,
    steps,
    rules: paragraphs(head, outline.rules),
    warnings,
  };
}

function undivided(markdown: string): Outline {
  return outlineOfMarkdown(markdown, () => ({ phases: [] }));
}

/** Cursor keeps the work in `todos`, and explains it in the body. */
function outlineOfTodos(head: string, body: string): Outline | null {
  if (!/^todos:/m.test(head)) return null;
  const fields = new Fields(parseFrontMatter(head), "");
  const [todos] = fields.first("todos");
  if (!Array.isArray(todos) || todos.length === 0) return null;
  const steps = todos.map((todo, index) => {
    const step = stepAt(todo, `todos[${index}]`);
    // Cursor leaves the dependencies on a todo that has been deleted.
    return { ...step, dependsOn: [], taskDependencies: step.dependsOn };
  });
  const { goal, checks } = undivided(body);
  return {
    format: "cursor",
    goal: fields.text("name") ?? goal,
    checks,
    steps,
    rules: linesText(body.split("\n")),
    warnings: [],
  };
}

/** The text in an element. GSD's plans are not well-formed XML, since code in them is not escaped. */
function element(text: string, name: string): string {
  const start = text.indexOf(`<${name}>`);
  const end = text.indexOf(`</${name}>`, start);
  return start === -1 || end === -1 ? "" : text.slice(start + name.length + 2, end).trim();
}

/** A GSD plan, whose `<task>` elements are its phases. */
function outlineOfTaskElements(body: string): Outline | null {
  if (!/^ *<(?:tasks|objective)>/m.test(body)) return null;
  const [before = "", ...parts] = body.split(/^(?= {0,8}<task[ >])/m);
  if (parts.length === 0) return null;
  requireFewEnough(parts.length);
  const tasks = parts.map((part) => {
    const end = part.lastIndexOf("</task>");
    return end === -1 ? [part, ""] : [part.slice(0, end + 7), part.slice(end + 7)];
  });
  const steps = tasks.map(([text = ""]): PlanStep => {
    const names = ["name", "title", "what-built", "decision", "action"].map(
      (name) => itemsOf(element(text, name))[0],
    );
    const name = oneLine(names.find(Boolean) ?? /\b(?:name|title)="([^"]+)"/.exec(text)?.[1] ?? "Task");
    const label = labelOf(name);
    return {
      ...BLANK_STEP,
      label: label?.number,
      title: label?.rest || name,
      description: text.trim(),
      acceptance: ["acceptance_criteria", "done"].flatMap((part) => itemsOf(element(text, part))),
      files: itemsOf(element(text, "files")).flatMap(pathsIn),
    };
  });
  const rules = paragraphs(before.trim(), ...tasks.map(([, after = ""]) => after.trim()));
  const goal = element(before, "objective").split("\n\n")[0];
  const { checks } = undivided(rules);
  return { format: "gsd-plan", goal: goal ? oneLine(goal) : undefined, checks, steps, rules, warnings: [] };
}

function isBacklogTask(head: string): boolean {
  return /^id: *['"]?[a-z]+-\d/im.test(head) && /^title:/m.test(head) && /^status:/m.test(head);
}

/** One task of Backlog.md, or several files of them joined end to end. */
function outlineOfBacklog(text: string, wanted: Wanted): Outline {
  const files = text.trim().split(/(?=---\nid: *['"]?[a-z]+-\d)/i);
  requireFewEnough(files.length);
  const steps = files.map(backlogStep);
  const goal = files.length === 1 ? steps[0]?.title : undefined;
  const whole = { format: "backlog", goal, checks: [], steps, rules: "", warnings: [] };
  if (files.length > 1 || wanted === "tasks") return whole;
  const { head, body } = splitFrontMatter(text);
  const planned = outlineOfMarkdown(body, (blocks) => ({
    phases: sectionsNamed(blocks, /^implementation (?:plan|steps)$/i).flatMap(phasesInList),
  }));
  if (planned.steps.length < 2) return { ...whole, checks: planned.checks, warnings: [UNDIVIDED] };
  return { ...planned, format: "backlog", goal, rules: paragraphs(head, planned.rules) };
}

function backlogStep(file: string): PlanStep {
  const { head, body } = splitFrontMatter(file);
  const fields = new Fields(parseFrontMatter(head), "");
  const id = fields.text("id");
  return {
    ...BLANK_STEP,
    id,
    title: fields.text("title") ?? id ?? "Task",
    description: linesText(file.split("\n")),
    acceptance: (undivided(body).steps[0]?.acceptance ?? []).map((line) => line.replace(/^#\d+ /, "")),
    taskDependencies: fields.texts(["dependencies"]),
    isDone: saysDone(fields.text("status") ?? ""),
  };
}
