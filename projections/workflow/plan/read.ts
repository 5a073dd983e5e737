import { CairnError } from "../../kernel/errors.js";
import { parseJsonText } from "../../shared/json-text.js";
import { outlineOfDocument, type Wanted } from "./documents.js";
import { invalidPlan, type Outline, type Plan, resolvePlan, warningsOfMarks } from "./plan.js";
import { outlineOfValue } from "./task-files.js";

type Redact = <Value>(value: Value) => Value;

const MAX_PLAN_LENGTH = 512 * 1024;

/** An opening that Markdown does not have: `[link]` and `[x] task` are not JSON. */
const JSON_OPENING = /^\s*(?:\{|\[\s*(?:["{[']|\]\s*$|$|\d+\s*,|\/\/)|\/[/*])/;
const JSON_LINES = /^\s*\{.*\} *\n\s*\{"/;
const COMMENT_LINE = /^(?:\/\/|#).*/gm;
/** A plan that was piped from another tool may be coloured. */
const COLOUR_CODE = /\p{Cc}\[[\d;]*m/gu;
const ONE_FENCE = /^\s*(`{3,})(?:json[cl]?|ndjson|markdown|md)?\n([\s\S]*)\n\1\s*$/i;

/**
 * Reads a plan from JSON text, Markdown text, or the value that JSON would give.
 * `redact` runs before ids are made from titles, so that no id shows a secret.
 */
export function readPlan(source: unknown, redact: Redact = (value) => value): Plan {
  const plan = resolvePlan(redact(outlineOf(source, "phases")));
  return { ...plan, warnings: [...plan.warnings, ...warningsOfMarks(plan.phases)] };
}

/** As `readPlan`, but a file that describes one task is not divided into that task's steps. */
export function readTasks(source: unknown, redact: Redact): Plan {
  return resolvePlan(redact(outlineOf(source, "tasks")));
}

function outlineOf(source: unknown, wanted: Wanted): Outline {
  if (typeof source !== "string") return outlineOfValue(source, wanted);
  const text = cleaned(source);
  if (!JSON_OPENING.test(text)) return outlineOfDocument(text, wanted);
  const uncommented = text.replace(COMMENT_LINE, "");
  if (!JSON_LINES.test(uncommented))
    return outlineOfValue(parseJsonText(text, "INVALID_PLAN", "The plan"), wanted);
  const records = uncommented
    .split("\n")
    .flatMap((line, index) =>
      line.trim() === "" ? [] : [parseJsonText(line, "INVALID_PLAN", `The record on line ${index + 1}`)],
    );
  return outlineOfValue(records, wanted);
}

function cleaned(source: string): string {
  if (source.length > MAX_PLAN_LENGTH) {
    throw new CairnError(
      "TOO_LARGE",
      "The plan is over the limit of 512 KiB.",
      "Keep the detail in another file.",
    );
  }
  const saved = source
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(COLOUR_CODE, "");
  const text = ONE_FENCE.exec(saved.trim())?.[2] ?? saved;
  if (text.trim() === "") throw invalidPlan("is empty.", "Write its phases, or leave the plan out.");
  return text;
}
