import { code, counted, minute, oneLine, prose } from "../kernel/text.js";
import type { TrackedFinding } from "./findings.js";
import { CAPABILITY_KINDS, type GraphEdge, type GraphNode, type SourceLocation } from "./model.js";
import { NOUNS } from "./sentences.js";

/** A file that could not be read. */
export interface ParseProblem {
  readonly file: string;
  readonly problem: string;
  /** Whether the graph holds what an earlier scan saw in it. */
  readonly keepsLastGood: boolean;
}

const MAX_PROBLEMS = 10;

export function placeText({ file, line }: SourceLocation): string {
  return `${file}:${line}`;
}

export function nodeLine(node: GraphNode): string {
  return oneLine(`${node.id} (${placeText(node)})`);
}

export function edgeLine(edge: GraphEdge): string {
  return oneLine(`${edge.from} ${edge.kind} ${edge.to} (${placeText(edge)})`);
}

/** A heading and its lines, or nothing if there are none. */
export function section(title: string, lines: readonly string[], most: number = lines.length): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > most ? [`and ${lines.length - most} more`] : [];
  return [`${title}:`, ...[...lines.slice(0, most), ...more].map((line) => `  ${oneLine(line)}`)];
}

export function sections(lists: Record<string, readonly string[]>, most: number): string[] {
  return Object.entries(lists).flatMap(([title, lines]) => section(title, lines, most));
}

export function census(nodes: readonly GraphNode[]): string {
  const counts = ([...CAPABILITY_KINDS, "function", "file"] as const).flatMap((kind) => {
    const { length } = nodes.filter((node) => node.kind === kind);
    return length === 0 ? [] : [counted(length, NOUNS[kind] ?? kind)];
  });
  return counts.join(", ") || "nothing";
}

export function findingLine({ id, severity, message, evidence: [place] }: TrackedFinding): string {
  return oneLine(`${id} (${severity}): ${message}${place ? `, at ${placeText(place)}` : ""}`);
}

export function dismissalLines({ dismissal }: TrackedFinding): string[] {
  return dismissal
    ? [`  ${oneLine(`Dismissed by ${dismissal.actor}, ${minute(dismissal.at)}: ${dismissal.reason}`)}`]
    : [];
}

export function evidenceLines({ evidence }: TrackedFinding): string[] {
  return section(
    "Evidence",
    evidence.map((item) => `${placeText(item)} ${item.note}`),
  );
}

export function problemLines(problems: readonly ParseProblem[]): string[] {
  const lines = problems.map(
    ({ file, problem, keepsLastGood }) =>
      `${file} (${keepsLastGood ? "its last good nodes are kept" : "it is not in the graph"}): ${problem}`,
  );
  return section("Could not be parsed", lines, MAX_PROBLEMS);
}

/** Markdown to hand to an agent. */
export function repairPrompt({ id, severity, subject, message, repair, evidence }: TrackedFinding): string {
  return [
    `## Repair ${prose(id)} (${severity})`,
    `${code(subject)} ${prose(message.slice(subject.length))}.`,
    evidence.map((item) => `- ${code(placeText(item))}: ${code(item.note)}`).join("\n"),
    `${prose(repair)} Keep its behaviour for valid, permitted calls. A name alone is no repair: the safeguard must work.`,
    `Then prove it with ${code(`cairn graph verify ${id}`)}. If the finding is wrong, say why, and leave dismissing it to a person.`,
  ].join("\n\n");
}
