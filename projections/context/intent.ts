// What a project has said that it wants. Only labelled statements count: nothing is guessed from prose.
import type { Decision } from "../decisions/state.js";
import { isInTree } from "../shared/paths.js";
import type { Workflow } from "../workflow/model.js";
import { labelOf, unmarked } from "../workflow/plan/wording.js";

export interface Statement {
  readonly kind: "goal" | "constraint" | "anti_goal" | "rejected";
  readonly text: string;
  /** A file and line, a decision or a phase. */
  readonly origin: string;
  /** The files that it is about. With none, it is about all work. */
  readonly files: readonly string[];
  /** The files that its text names. */
  readonly named: readonly string[];
}

type Topic = Statement["kind"] | "files";

interface LabelledLine {
  readonly topic: Topic;
  text: string;
  readonly line: number;
}

const LABELS: readonly (readonly [Topic, RegExp])[] = [
  ["goal", /^(?:goals?|objectives?)$/i],
  ["constraint", /^constraints?$/i],
  ["anti_goal", /^(?:(?:anti|non)[\p{Pd} ]?goals?|out[\p{Pd} ]of[\p{Pd} ]scope)$/iu],
  ["rejected", /^rejected(?: alternatives?)?$/i],
  ["files", /^(?:files|applies to)$/i],
];
const HEADING = /^\s*#{1,6} (.*?)(?: #+)?$/;
const UNDERLINE = /^(?:={3,}|-{3,})\s*$/;
const BOLD_LINE = /^\s*(\*\*|__)[^*_]+\1$/;
/** In a list item a label must be bold, since a plain item is a statement whatever its first word. */
const LABEL = /^\s*(?:[-*+] (?=\*\*))?[*_]{0,2}([a-z][a-z\p{Pd} ]{2,24}?)[*_]{0,2} ?:[*_]{0,2}(?: +(.*))?$/iu;
const MAX_LABELLED_LINE_LENGTH = 2000;
const ITEM = /^\s*(?:[-*+•]|\d+[.)])\s+(.*\S)/;
const QUOTE_MARKS = /^(?: {0,3}> ?)+/;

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

function topicOf(label: string): Topic | undefined {
  return LABELS.find(([, words]) => words.test(label.trim()))?.[0];
}

/** Null unless the line is a heading or starts with a label. Such a line ends the topic before it. */
function labelIn(
  line: string,
  next = "",
): { readonly topic: Topic | undefined; readonly rest: string } | null {
  if (line.length > MAX_LABELLED_LINE_LENGTH) return null;
  const spaced = line.replace(/[\t\u00a0]/g, " ").trimEnd();
  const isItem = ITEM.test(spaced);
  const isBold = BOLD_LINE.test(spaced);
  const isTitle = isBold || (!isItem && UNDERLINE.test(next));
  const heading = HEADING.exec(spaced)?.[1] ?? (isTitle ? spaced : null);
  const title = heading === null ? null : (labelOf(unmarked(heading))?.rest ?? unmarked(heading));
  const [, label = title, rest = ""] = LABEL.exec(title ?? spaced) ?? [];
  if (label === null) return null;
  const topic = topicOf(label);
  return (isItem || (isBold && label === title)) && topic === undefined ? null : { topic, rest };
}

function labelledLines(text: string): LabelledLine[] {
  const found: LabelledLine[] = [];
  const lines = text.split("\n").map((line) => line.replace(QUOTE_MARKS, ""));
  let topic: Topic | undefined;
  /** A label in a list item holds only for what is nested under it. Then the topic around the list resumes. */
  const outer: { readonly indent: number; readonly topic: Topic | undefined }[] = [];
  let isFenced = false;
  let takesProse = false;
  /** The statement on the line above, which an indented line continues. */
  let wrapped: LabelledLine | undefined;
  for (const [index, line] of lines.entries()) {
    const above = wrapped;
    wrapped = undefined;
    if (/^\s*(?:```|~~~)/.test(line)) isFenced = !isFenced;
    if (isFenced || !/[\p{L}\p{N}]/u.test(line) || /^\s*<!--/.test(line)) continue;
    const indent = line.search(/\S/);
    while (indent <= (outer.at(-1)?.indent ?? -1)) [topic, takesProse] = [outer.pop()?.topic, false];
    const label = labelIn(line, lines[index + 1]);
    if (label !== null && ITEM.test(line)) outer.push({ indent, topic });
    const said: string | undefined =
      label?.rest ?? ITEM.exec(line)?.[1] ?? (takesProse ? line.trim() : undefined);
    if (label !== null || (said === undefined && !/^\s/.test(line))) topic = label?.topic;
    takesProse = said === "";
    if (topic === undefined || said === "") continue;
    wrapped = said === undefined ? above : { topic, text: said, line: index + 1 };
    if (said !== undefined) found.push(wrapped as LabelledLine);
    else if (above !== undefined) above.text += ` ${line.trim()}`;
  }
  return found;
}

/** A label is a heading or opens a line. Its statements are the rest of that line, and the lines under it. */
export function statementsIn(path: string, text: string): Statement[] {
  const found = labelledLines(text);
  const files = found.flatMap((said) => (said.topic === "files" ? said.text.split(/[\s`,;]+/) : []));
  const scope = files.filter((file) => file !== "" && isInTree(file));
  return found.flatMap(({ topic, text: said, line }) =>
    topic === "files" ? [] : statement(topic, said, `${path}:${line}`, scope),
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
