import { CairnError } from "../../kernel/errors.js";
import { parseJsonText } from "../../shared/json-text.js";
import { outlineOfJson } from "./json.js";
import { outlineOfMarkdown } from "./markdown.js";
import { invalidPlan, type Outline, type Plan, resolvePlan } from "./plan.js";

const MAX_PLAN_LENGTH = 512 * 1024;

/** An opening that Markdown does not have: `[link]` and `[x] task` are not JSON. */
const JSON_OPENING = /^\s*(?:\{|\[\s*(?:["{[']|\]\s*$|$|\d+\s*,|\/\/)|\/[/*])/;
/** A plan that was piped from another tool may be coloured. */
const COLOUR_CODE = /\p{Cc}\[[\d;]*m/gu;
const ONE_FENCE = /^\s*(`{3,})(?:jsonc?|markdown|md)?\n([\s\S]*)\n\1\s*$/i;

/**
 * Reads a plan from JSON text, Markdown text, or the value that JSON would give.
 * `redact` runs before ids are made from titles, since ids can never be erased.
 */
export function readPlan(source: unknown, redact: <Value>(value: Value) => Value = (value) => value): Plan {
  return resolvePlan(redact(typeof source === "string" ? outlineOfText(source) : outlineOfJson(source)));
}

function outlineOfText(source: string): Outline {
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
  return JSON_OPENING.test(text)
    ? outlineOfJson(parseJsonText(text, "INVALID_PLAN", "The plan"))
    : outlineOfMarkdown(text);
}
