// What a project has said that it wants. Only labelled statements count: nothing is guessed from prose.
import type { Decision } from "../decisions/state.js";
import type { Workflow } from "../workflow/state.js";
import { isInTree } from "./paths.js";

export interface Statement {
  readonly kind: "goal" | "constraint" | "anti_goal" | "rejected";
  readonly text: string;
  /** A file and line, a decision or a phase. */
  readonly origin: string;
  /** The files that it is about. With none, it is about all work. */
  readonly files: readonly string[];
  /** The files that its own words name. */
  readonly named: readonly string[];
}

const LABELS: readonly (readonly [Statement["kind"] | "files", RegExp])[] = [
  ["goal", /^(?:goals?|objectives?)$/i],
  ["constraint", /^constraints?$/i],
  ["anti_goal", /^(?:(?:anti|non)[- ]?goals?|out of scope)$/i],
  ["rejected", /^rejected(?: alternatives?)?$/i],
  ["files", /^(?:files|applies to)$/i],
];
const LABELLED =
  /^\s*(?:#{1,6}\s+([^:]*?):?\s*$|[*_]{0,2}([a-z][a-z -]{2,24}?)[*_]{0,2}\s?:[*_]{0,2}(?:\s+(.*))?$)/i;
const ITEM = /^\s*(?:[-*+•]|\d+[.)])\s+(.*\S)/;

function pathsIn(text: string): string[] {
  return text
    .split(/[\s`"',;()]+/)
    .map((word) => word.replace(/[.:!?]$/, ""))
    .filter((word) => /\/|\w\.[a-z]\w{0,4}$/i.test(word) && !word.includes("://") && isInTree(word));
}

function statement(
  kind: Statement["kind"],
  text: string,
  origin: string,
  files: readonly string[],
): Statement {
  const named = pathsIn(text);
  return { kind, text, origin, files: [...files, ...named], named };
}

/** A label is a heading or opens a line. Its statements are the rest of that line, and the lines under it. */
export function statementsIn(path: string, text: string): Statement[] {
  const found: {
    readonly kind: Statement["kind"] | "files";
    readonly text: string;
    readonly line: number;
  }[] = [];
  let kind: Statement["kind"] | "files" | undefined;
  let isFenced = false;
  let takesProse = false;
  for (const [index, line] of text.split("\n").entries()) {
    if (/^\s*(?:```|~~~)/.test(line)) isFenced = !isFenced;
    if (isFenced || !/[\p{L}\p{N}]/u.test(line) || /^\s*<!--/.test(line)) continue;
    const [isLabelled, heading, label, rest] = (line.length < 2000 && LABELLED.exec(line)) || [];
    if (isLabelled) kind = LABELS.find(([, words]) => words.test((heading ?? label ?? "").trim()))?.[0];
    const said: string | undefined = isLabelled
      ? rest?.trim()
      : (ITEM.exec(line)?.[1] ?? (takesProse ? line.trim() : undefined));
    if (!isLabelled && said === undefined && !/^\s/.test(line)) kind = undefined;
    takesProse = Boolean(isLabelled) && !said;
    if (kind !== undefined && said) found.push({ kind, text: said, line: index + 1 });
  }
  const files = found
    .filter((entry) => entry.kind === "files")
    .flatMap((entry) => entry.text.split(/[\s`,;]+/));
  const scope = files.filter((file) => file !== "" && isInTree(file));
  return found.flatMap((entry) =>
    entry.kind === "files" ? [] : statement(entry.kind, entry.text, `${path}:${entry.line}`, scope),
  );
}

export function statementsOfDecision({ id, title, constraints, alternatives, files }: Decision): Statement[] {
  const origin = `decision ${id}`;
  return [
    statement("goal", title, origin, files),
    ...constraints.map((text) => statement("constraint", text, origin, files)),
    ...alternatives.map((text) => statement("rejected", text, origin, files)),
  ];
}

export function statementsOfWorkflow({ phases }: Workflow): Statement[] {
  return phases
    .filter(({ status }) => status !== "skipped")
    .map(({ id, title, files }) => statement("goal", title, `phase ${id}`, files));
}
