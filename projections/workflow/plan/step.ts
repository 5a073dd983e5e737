// Reads one phase of a Markdown plan: its title, and the fields, bullets and prose under it.
import { isBox, type MarkdownBlock, outermost } from "./blocks.js";
import { numberingOf } from "./numbering.js";
import type { PlanStep } from "./plan.js";
import { linesText } from "./source.js";
import { type FieldName, labelOf, readField, unmarked, unstamped } from "./wording.js";

type Collected = Record<FieldName, string[]>;

const NOTHING = /^(?:none|nothing|n\/a|[-–—])\.?$/i;
const DONE_MARK = /[✅✔✓☑]|\[x\]|^~~/iu;
const DONE_STATUS = /^(?:done|completed?|closed|finished)\b/i;

export function saysDone(status: string): boolean {
  return DONE_STATUS.test(status);
}

export function isCheckpoint(block: MarkdownBlock): boolean {
  return block.kind === "heading" && /^checkpoint\b/i.test(unmarked(block.text));
}

export function readStep(phase: MarkdownBlock, lines: readonly string[]): PlanStep {
  const found: Collected = {
    id: [],
    goal: [],
    acceptance: [],
    files: [],
    checks: [],
    dependsOn: [],
    looseDependencies: [],
    ignored: [],
  };
  const { label, title } = readTitle(unstamped(phase.text), found);
  for (const child of phase.children) collect(child, null, found);
  const { id, goal: _, ignored, ...lists } = found;
  // The title's own lines are kept where they hold more than the title does.
  const hasMore =
    phase.text.includes("](") ||
    unstamped(phase.text) !== phase.text ||
    !unmarked(phase.text).endsWith(title);
  const description = linesText(lines.slice(phase.start + (hasMore ? 0 : phase.textLines), phase.end));
  return { id: id[0], label, title, description, ...lists, isDone: isDone(phase, ignored) };
}

function isDone(phase: MarkdownBlock, statuses: readonly string[]): boolean {
  if (isBox(phase)) return phase.marker === "ticked";
  const boxes = outermost(phase, isBox);
  if (boxes.length > 0) return boxes.every(({ marker }) => marker === "ticked");
  return DONE_MARK.test(phase.text) || statuses.some(saysDone);
}

function readTitle(text: string, found: Collected): { label: string | undefined; title: string } {
  const line = text
    .replace(/ ?\{#([\w.-]+)\}(?= |$)/, (_, id: string) => {
      add("id", id, found);
      return "";
    })
    .replace(/\((depends on|checks?):? ([^()]{1,200})\)/gi, (_, name: string, value: string) => {
      add(/^d/i.test(name) ? "dependsOn" : "checks", value, found);
      return "";
    });
  // "**Build**: what that means" is a title and a description, unless the bold part is only a label.
  const [, bold = ""] = /^\*\*([^*]{1,200}?)(?::\*\*|\*\* ?[:–—-]) +\S/.exec(line) ?? [];
  const hasDescription = bold !== "" && labelOf(bold)?.rest !== "";
  const plain = unmarked(hasDescription ? bold : line).replace(/:$/, "");
  const label = labelOf(plain);
  return { label: label?.number ?? numberingOf(plain)?.number, title: label?.rest.trim() || plain || text };
}

/** The lines under a field's heading. */
export function valuesOf(block: MarkdownBlock): string[] {
  return block.children
    .filter(({ kind }) => kind !== "heading")
    .map(({ text }) => unmarked(text))
    .filter((text) => text !== "");
}

function collect(block: MarkdownBlock, within: FieldName | null, found: Collected): void {
  const plain = unmarked(block.text);
  const field = readField(plain);
  // A bare word such as "Verify" is a field only if it has lines under it.
  const isField =
    field !== null && (field.value !== "" || block.children.length > 0 || block.kind !== "item");
  if (isField) add(field.name, field.value, found);
  else if (within !== null) add(within, plain, found);
  else if (block.kind !== "prose" && !isCheckpoint(block) && !/[:：]$/.test(plain))
    add("acceptance", plain, found);
  const inherited = isField && field.value === "" ? field.name : within;
  // What a numbered task within the phase depends on is another such task, and not a phase.
  const into = numberingOf(plain)?.word ? { ...found, dependsOn: [], looseDependencies: [] } : found;
  for (const child of block.children) collect(child, inherited, into);
}

function add(name: FieldName, value: string, found: Collected): void {
  if (value === "" || NOTHING.test(value)) return;
  if (name === "files") {
    for (const path of pathsIn(value)) found.files.push(path);
  } else if (name === "checks") {
    const checks = checksIn(value);
    for (const entry of checks ?? [value]) found[checks === null ? "acceptance" : "checks"].push(entry);
  } else if (name === "dependsOn" || name === "looseDependencies") {
    addDependencies(name, value, found);
  } else {
    found[name].push(value);
  }
}

/** A word or a label must name a phase. A phrase may be about anything, so it need not. */
function addDependencies(name: FieldName, value: string, found: Collected): void {
  const parts = listed(value.replace(/`| \([^()]*\)/g, ""), /[,;&，、]| and /).filter(
    (part) => !NOTHING.test(part),
  );
  const isExact = (part: string): boolean =>
    name === "dependsOn" &&
    !(value.includes(" (") && labelOf(part) === null) &&
    (!part.includes(" ") || labelOf(part) !== null);
  for (const part of parts) found[isExact(part) ? "dependsOn" : "looseDependencies"].push(part);
  if (!parts.every(isExact)) found.looseDependencies.push(value);
}

function listed(value: string, separator: RegExp): string[] {
  return value
    .split(separator)
    .map((part) => part.trim().replace(/(?<=\w)\.$/, ""))
    .filter((part) => part !== "");
}

function codeSpans(value: string): string[] {
  return [...value.matchAll(/`([^`]+)`/g)].map(([, span = ""]) => span.trim()).filter((span) => span !== "");
}

export function pathsIn(value: string): string[] {
  const spans = codeSpans(value);
  return spans.length > 0 ? spans : listed(value.replace(/ (?:\([^()]*\)|[–—-] .*)/g, ""), /[,;]/);
}

/** Names of checks, or null if the text is a sentence, which no command could meet. */
export function checksIn(value: string): string[] | null {
  if (NOTHING.test(value)) return [];
  const parts = listed(value, /[,;，、]| and /);
  const isName = (part: string): boolean =>
    /^(?:[^\s`]+|`[^`]+`|(?:npm|pnpm|yarn|cargo|go|make) [\w :-]+)$/.test(part);
  return parts.every(isName) ? parts : null;
}
