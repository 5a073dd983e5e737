// Plans as JSON: a list of steps, or an object that holds one. Field names are matched in any case and spacing.

import { isObject } from "../../kernel/json.js";
import { invalidPlan, type Outline, type PlanStep, requireFewEnough } from "./plan.js";
import { paragraphs } from "./source.js";
import { saysDone } from "./step.js";

const LIST_FIELDS = ["phases", "steps", "tasks", "items", "todos"];
const NAME_FIELDS = ["title", "name", "action", "goal", "description", "text", "path", "id"];
const ACCEPTANCE_FIELDS = ["acceptance", "acceptance_criteria", "expected_output", "done_when", "verify"];
const MAX_DEPTH = 50;
const SHAPE_HINT = 'Write it as {"phases": [{"id": "build", "title": "Build it"}]}, or as a list of titles.';

/** An object of the plan, which knows its own place for errors. */
export class Fields {
  readonly #values: ReadonlyMap<string, unknown>;
  readonly #place: string;
  /** By plain name, the fields that have not been read, under their names as written. */
  readonly #unread: Map<string, [name: string, value: unknown]>;

  constructor(value: unknown, place: string) {
    if (!isObject(value))
      throw invalidPlan(`has neither text nor an object at ${place || "its top"}.`, SHAPE_HINT);
    const present = Object.entries(value).filter(
      ([, field]) => field !== null && field !== undefined && field !== "",
    );
    this.#values = new Map(present.map(([name, field]) => [plain(name), field]));
    this.#unread = new Map(present.map((entry) => [plain(entry[0]), entry]));
    this.#place = place === "" ? "" : `${place}.`;
  }

  /** The value of the first of these fields that is present, and its place. It does not count as read. */
  peek(...names: string[]): [value: unknown, place: string, name: string] {
    const name = names.find((candidate) => this.#values.has(plain(candidate)));
    return name === undefined
      ? [undefined, "", ""]
      : [this.#values.get(plain(name)), this.#place + name, name];
  }

  first(...names: string[]): [value: unknown, place: string] {
    const [value, place, name] = this.peek(...names);
    // The objects in a list hold more than the names that are read from them.
    if (!Array.isArray(value) || !value.some(isObject)) this.#unread.delete(plain(name));
    return [value, place];
  }

  /** The fields that have not been read, as text. */
  rest(...except: string[]): string {
    const unread = [...this.#unread].filter(([name]) => !except.includes(name));
    return written(Object.fromEntries(unread.map(([, entry]) => entry)), 0);
  }

  text(...names: string[]): string | undefined {
    const [value, place] = this.first(...names);
    return value === undefined ? undefined : textAt(value, place) || undefined;
  }

  /** A list of text. A single value is a list of one, or is split by `separator`. */
  texts(names: string[], separator?: RegExp): string[] {
    const [value, place] = this.first(...names);
    if (value === undefined) return [];
    const items = Array.isArray(value) ? value : separator ? textAt(value, place).split(separator) : [value];
    return items.map((item, index) => nameAt(item, `${place}[${index}]`)).filter((item) => item !== "");
  }
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** A value as indented lines, with its text as written. */
function written(value: unknown, depth: number): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (depth > MAX_DEPTH) throw invalidPlan("is nested too deeply.", "Flatten it.");
  const lines = Object.entries(value).flatMap(([name, field]) => {
    const text = written(field, depth + 1);
    if (text === "") return [];
    if (Array.isArray(value)) return `- ${text.replaceAll("\n", "\n  ")}`;
    return `${name}:${typeof field === "object" ? `\n  ${text.replaceAll("\n", "\n  ")}` : ` ${text}`}`;
  });
  return lines.join("\n");
}

function textAt(value: unknown, place: string): string {
  if (typeof value === "string" || typeof value === "number") return String(value).trim();
  throw invalidPlan(`needs text at ${place}.`, "Put a string there.");
}

/** Text, or the name of an object such as a nested task. */
function nameAt(value: unknown, place: string): string {
  if (typeof value !== "object") return textAt(value, place);
  return new Fields(value, place).text(...NAME_FIELDS) ?? textAt(value, place);
}

export function outlineOfJson(value: unknown): Outline {
  const top = new Fields(Array.isArray(value) ? { phases: value } : value, "");
  const [inner, innerPlace] = top.first(...LIST_FIELDS, "plan");
  const plan = innerPlace === "plan" && !Array.isArray(inner) ? new Fields(inner, "plan") : top;
  const [list, place] = plan.first(...LIST_FIELDS, "plan");
  if (!Array.isArray(list) || list.length === 0)
    throw invalidPlan("has no list of phases in it.", SHAPE_HINT);
  requireFewEnough(list.length);
  const listName = plan.peek(...LIST_FIELDS, "plan")[2];
  return {
    format: "json",
    goal: top.text("goal") ?? plan.text("goal", "title"),
    checks: [top, plan].flatMap((fields) => fields.texts(["checks", "gates"], /,/)),
    steps: list.map((step, index) => stepAt(step, `${place}[${index}]`)),
    rules: paragraphs(plan === top ? "" : top.rest(), plan.rest(listName)),
    warnings: [],
  };
}

export function stepAt(value: unknown, place: string): PlanStep {
  const step = new Fields(typeof value === "string" ? { title: value } : value, place);
  const id = step.text("id", "phase_id", "key");
  const description = step.text("query", "goal", "description", "action") ?? "";
  const title = step.text("title", "name", "action", "goal", "content", "query", "description", "step") ?? id;
  if (title === undefined) throw invalidPlan(`has no title at ${place}.`, 'Give each phase a "title".');
  const status = step.peek("status")[0];
  const read = {
    id,
    label: undefined,
    title,
    acceptance: [...step.texts(ACCEPTANCE_FIELDS), ...step.texts(["tasks", "subtasks"])],
    files: step.texts(["files", "files_touched", "paths"], /,/),
    dependsOn: step.texts(["depends_on", "dependencies"], /,/),
    looseDependencies: [],
    checks: [...step.texts(["checks"], /,/), ...step.texts(["gates"], /,/)],
    isDone: typeof status === "string" && saysDone(status),
  };
  return { ...read, description: paragraphs(description === title ? "" : description, step.rest()) };
}
