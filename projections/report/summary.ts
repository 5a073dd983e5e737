// A workflow's report as the summary of a pull request.

import type { CheckStatus } from "../evidence/decide.js";
import type { CheckState, Weakening } from "../evidence/events.js";
import { describeCheck, describeDuration, describeOutcome } from "../evidence/views.js";
import { isOpen, type TrackedFinding } from "../graph/findings.js";
import type { Graph } from "../graph/graph.js";
import { escaped, outline, toMermaid } from "../graph/mermaid.js";
import { placeText } from "../graph/views.js";
import { clip, counted, shellWords } from "../kernel/text.js";
import { claimLines, type Report, type ReportedCheck } from "../lifecycle/report.js";
import type { Phase, PhaseStatus } from "../workflow/model.js";
import { describeDropped, describeEnding, describeOverride, gateName } from "../workflow/views.js";
import { inert, literal } from "./github-text.js";

export interface Summary {
  /** Null if there is no workflow. */
  readonly report: Report | null;
  readonly phases: readonly Phase[];
  /** The checks of an open workflow, judged against the current files. */
  readonly checks: readonly CheckStatus[];
  /** Those of an open workflow that have no reason yet. */
  readonly weakenings: readonly Weakening[];
  /** Dismissed ones too. */
  readonly findings: readonly TrackedFinding[];
  readonly graph: Graph;
}

/** What the gate said in CI. */
export interface Verdict {
  readonly ok: boolean;
  readonly lines: readonly string[];
}

/** The first line, by which a later run finds its comment. */
export const MARKER = "<!-- cairn-report -->";
/** GitHub allows 65,536 characters. Counting bytes is safe however it counts characters. */
const MAX_BYTES = 65_000;
const MAX_PER_LIST = 256;
const MAX_DRAWN = 40;

const PHASE_MARKS: Readonly<Record<PhaseStatus, string>> = {
  pending: "⬜",
  in_progress: "🔵",
  completed: "✅",
  blocked: "⛔",
  skipped: "⏭️",
};
const CHECK_MARKS: Readonly<Record<CheckState, string>> = {
  fresh: "✅",
  stale: "⚠️",
  failed: "❌",
  missing: "⬜",
};

/** Every list is cut to the same length until the whole fits, so that no part can crowd another out. */
export function summaryMarkdown(summary: Summary | null, verdict?: Verdict): string {
  for (let most = MAX_PER_LIST; ; most = Math.floor(most * 0.75)) {
    const parts = [verdict ? verdictBlocks(verdict, most) : [], summary ? blocks(summary, most) : []];
    const markdown = `${[MARKER, ...parts.flat()].join("\n\n")}\n`;
    if (most === 0 || new TextEncoder().encode(markdown).length <= MAX_BYTES) return markdown;
  }
}

function verdictBlocks({ ok, lines }: Verdict, most: number): string[] {
  return part(ok ? "✅ The gate passes" : "❌ The gate fails", lines.map(inert), most);
}

function blocks(summary: Summary, most: number): string[] {
  const { report, findings, graph } = summary;
  const { mermaid, omitted } = toMermaid(outline(graph, graph.nodes, Math.min(most, MAX_DRAWN)));
  return [
    ...(report === null ? ["## No workflow is on record"] : workflowBlocks(report, summary, most)),
    ...part("Findings", findings.map(findingLine), most),
    ...(mermaid.includes("\n") ? ["### Code graph", fenced(mermaid)] : []),
    ...(omitted === 0 ? [] : [`The diagram leaves out ${counted(omitted, "node")}.`]),
    "<sub>A receipt means that Cairn ran the command. A claim is what an agent said, and proves nothing.</sub>",
  ];
}

function workflowBlocks(report: Report, { phases, checks, weakenings }: Summary, most: number): string[] {
  const { changed, evidence } = report;
  const receipts = [...checks.map(statusLine), ...evidence.checks.toReversed().map(gateLine)];
  const isUnproved = [...checks, ...evidence.checks].every(({ receipt }) => receipt === null);
  const ending = describeEnding(report.status, report.verdict, evidence.overrides.length);
  const kept = report.decisionsKept.map(({ phase, text }) => (phase ? `${gateName(phase)}: ${text}` : text));
  return [
    `## ${inert(report.goal)}`,
    `Workflow ${literal(report.workflow)}: **${ending}**.${isUnproved ? " No receipt: this work is **unverified**." : ""}`,
    ...[changed.summary, report.why].flatMap((text) => (text === null ? [] : inert(text))),
    ...part(
      "⚠️ Weakened checks",
      weakenings.map(({ detail }) => inert(`⚠️ No reason is on record: ${detail}`)),
      most,
    ),
    ...part("⚠️ Overrides", evidence.overrides.map(describeOverride).map(inert), most),
    ...part("⚠️ Dropped from the plan", evidence.dropped.map(describeDropped).map(inert), most),
    ...part("Phases", phases.map(phaseLine), most),
    ...(phases.length === 0 ? [] : [fenced(planDiagram(phases.slice(0, Math.min(most, MAX_DRAWN))))]),
    ...part("Receipts", receipts, most),
    ...part("Claims", claimLines(evidence).map(inert), most),
    ...part("Decisions", kept.map(inert), most),
    ...part("Awaiting review", report.decisionsAwaitingReview.map(inert), most),
    ...part("Risks", report.risks.map(inert), most),
    ...(report.next === null ? [] : [`**Next:** ${inert(report.next)}`]),
  ];
}

function part(heading: string, lines: readonly string[], most: number): string[] {
  const more = lines.length > most ? [`… and ${lines.length - most} more, which do not fit a comment`] : [];
  const list = [...lines.slice(0, most), ...more].map((line) => `- ${line}`);
  return lines.length === 0 ? [] : [`### ${heading}`, list.join("\n")];
}

function fenced(mermaid: string): string {
  return `\`\`\`mermaid\n${mermaid}\n\`\`\``;
}

function stateOf({ status, closing }: Phase): string {
  return closing?.verdict ?? status.replace("_", " ");
}

function phaseLine(phase: Phase): string {
  const { title, status, closing, reason } = phase;
  const mark = closing !== null && closing.verdict !== "verified" ? "⚠️" : PHASE_MARKS[status];
  const remark = closing?.summary ?? reason;
  return `${mark} ${inert(title)} (**${stateOf(phase)}**)${remark === null ? "" : `: ${inert(remark)}`}`;
}

function planDiagram(phases: readonly Phase[]): string {
  const names = new Map(phases.map(({ id }, index) => [id, `p${index}`]));
  const boxes = phases.map(
    (phase, index) => `p${index}["${escaped(clip(phase.id, 40))} (${stateOf(phase)})"]`,
  );
  const arrows = phases.flatMap(({ dependsOn }, index) =>
    dependsOn.filter((id) => names.has(id)).map((id) => `${names.get(id)} --> p${index}`),
  );
  return ["flowchart LR", ...boxes, ...arrows.slice(0, 4 * phases.length)].join("\n  ");
}

function run(command: readonly string[], { id, durationMs }: NonNullable<ReportedCheck["receipt"]>): string {
  return `${literal(shellWords(command))}, ${describeDuration(durationMs)}, receipt ${literal(id)}`;
}

function statusLine(check: CheckStatus): string {
  const { name, standing, receipt } = check;
  const proof = receipt === null ? "" : ` (${run(receipt.command, receipt)})`;
  return `${CHECK_MARKS[standing]} ${check.content === "last known" ? "Last known" : "Now"}: ${inert(name)} ${describeCheck(check)}${proof}`;
}

function gateLine({ phase, name, standing, receipt, command }: ReportedCheck): string {
  const subject = `${CHECK_MARKS[standing]} ${inert(`${gateName(phase)}: ${name}`)}`;
  if (receipt === null) return `${subject} had not run`;
  return `${subject} ${describeOutcome(receipt)}${standing === "stale" ? " on other content" : ""} (${run(command, receipt)})`;
}

function findingLine(finding: TrackedFinding): string {
  const { severity, message, evidence, dismissal } = finding;
  const place = evidence[0] === undefined ? "" : `, at ${literal(placeText(evidence[0]))}`;
  const excuse = isOpen(finding)
    ? ""
    : `. ${inert(`Dismissed by ${dismissal?.actor}: ${dismissal?.reason}`)}`;
  return `**${severity}** ${inert(message)}${place}${excuse}`;
}
