import { describeDuration, describeOutcome } from "../evidence/views.js";
import { code, prose, shellWords } from "../kernel/text.js";
import { describeMemory } from "../memory/views.js";
import type { Paths } from "../workflow/events.js";
import { describeDropped, describeEnding, describeOverride, gateName } from "../workflow/views.js";
import { claimLines, type Report, type ReportedCheck } from "./report.js";

export function reportMarkdown(report: Report): string {
  const { changed, evidence, notSaved } = report;
  const phases = changed.phases.map(({ id, title, status, verdict, summary }) =>
    prose(
      `Phase ${id} (${[status.replace("_", " "), verdict ?? []].flat().join(", ")}): ${summary ?? title}`,
    ),
  );
  const claims = claimLines(evidence).map(prose);
  const proof = [
    ...evidence.checks.map(checkLine),
    ...evidence.overrides.map(describeOverride).map(prose),
    ...evidence.dropped.map(describeDropped).map(prose),
    ...claims,
  ];
  const decisions = report.decisionsKept.map(({ phase, text }) =>
    phase === null ? text : `${gateName(phase)}: ${text}`,
  );
  const memories = report.memories.map((found) => `Memory ${describeMemory(found)}`);
  const isUnproved = evidence.checks.every(({ receipt }) => receipt === null);
  return [
    `# ${prose(report.goal)}`,
    `Workflow ${prose(report.workflow)}: ${describeEnding(report.status, report.verdict, evidence.overrides.length)}.`,
    part("1. What changed", [...optional(changed.summary), ...phases, ...pathsLine("Files", changed.files)]),
    part("2. Why", [prose(`Goal: ${report.goal}`), ...optional(report.why)]),
    part("3. Evidence", isUnproved ? ["No receipt: this work is unverified.", ...proof] : proof),
    part("4. Decisions kept", [...decisions, ...memories].map(prose)),
    part("5. Decisions awaiting review", report.decisionsAwaitingReview.map(prose)),
    part("6. What was not saved", [
      ...(notSaved.uncommitted === null
        ? ["What was not committed to git is not known: `git status` failed, or the list was erased."]
        : pathsLine("Not committed to git", notSaved.uncommitted)),
      ...notSaved.unfinishedPhases.map((id) => prose(`Phase ${id} was not finished.`)),
    ]),
    part("7. Risks and next step", [
      ...report.risks.map((risk) => prose(`Risk: ${risk}`)),
      ...optional(report.next && `Next: ${report.next}`),
    ]),
  ].join("\n\n");
}

function part(heading: string, lines: readonly string[]): string {
  return `## ${heading}\n${lines.length === 0 ? "None recorded." : lines.map((line) => `- ${line}`).join("\n")}`;
}

function optional(text: string | null): string[] {
  return text === null ? [] : [prose(text)];
}

function pathsLine(label: string, { paths, count }: Paths): string[] {
  const shown = paths.slice(0, 30).map(code);
  return count === 0
    ? []
    : [
        `${label} (${count}): ${shown.join(", ")}${count > shown.length ? `, and ${count - shown.length} more` : ""}`,
      ];
}

function checkLine({ phase, name, standing, receipt, command }: ReportedCheck): string {
  const subject = prose(`${gateName(phase)}: ${name}`);
  if (receipt === null) return `${subject} had not run`;
  const result = `${describeOutcome(receipt)}${standing === "stale" ? " on other content" : ""}`;
  return `${subject} ${result} (${code(shellWords(command))}, ${describeDuration(receipt.durationMs)}, receipt ${prose(receipt.id)})`;
}
