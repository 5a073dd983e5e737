import { existsSync } from "node:fs";
import { join } from "node:path";
import { isOpen, type TrackedFinding } from "../../../projections/graph/findings.js";
import { fileId } from "../../../projections/graph/model.js";
import { evidenceLines, findingLine, repairPrompt } from "../../../projections/graph/views.js";
import { oneLine } from "../../../projections/kernel/text.js";
import type { OpGen } from "../../operation/context.js";
import { at, flag, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { finding } from "./findings.js";
import { findingNamed, type GraphResult, judgeGraph, problemsNotice, withRecorder } from "./load.js";
import type { JudgedGraph } from "./recorder.js";
import { chosenTarget } from "./target.js";

export interface RepairPrompt extends GraphResult {
  /** Markdown. Null if there is nothing to repair. */
  readonly prompt: string | null;
  readonly findings: readonly string[];
}

export interface VerifiedRepair extends GraphResult {
  readonly ok: boolean;
  readonly finding: TrackedFinding;
  /** Why a finding that has closed may not have been repaired. */
  readonly doubt: string | null;
}

const OUTCOMES: Readonly<Record<TrackedFinding["status"], string>> = {
  repaired: "Repaired",
  removed: "Closed, since its subject is no longer in the code",
  open: "Still open",
  dismissed: "Dismissed, but not repaired",
  waived: "Not repaired: cairn.json no longer applies its rule to it",
};

export const repair = defineOperation({
  name: "graph repair",
  description: "Print a prompt that asks an agent to repair a finding",
  example: "cairn graph repair --all",
  input: {
    finding: optionalText("the finding's id (default: the most severe)"),
    all: flag("for every open finding"),
    at,
  },
  cli: { positional: ["finding"], aliases: ["repair-prompt", "prompt"] },
  *run(input): OpGen<RepairPrompt> {
    const judged = yield* judgeGraph(input.at);
    const named = input.finding === undefined ? null : yield* findingNamed(judged, input.finding, input.at);
    const chosen = named
      ? judged.findings.filter(({ id }) => id === named.id)
      : judged.findings.filter(isOpen).slice(0, input.all ? undefined : 1);
    return {
      prompt: chosen.map(repairPrompt).join("\n\n") || null,
      findings: chosen.map(({ id }) => id),
      problems: judged.problems,
    };
  },
  text: ({ prompt }) => prompt ?? "There is nothing to repair.",
  notice: problemsNotice,
});

export const verify = defineOperation({
  name: "graph verify",
  description: "Scan again, and fail unless a finding is gone from the code",
  example: "cairn graph verify audit-log-0f3a9c21d4",
  input: { finding },
  cli: { positional: ["finding"], aliases: ["verify-repair"] },
  *run(input): OpGen<VerifiedRepair> {
    const target = yield* chosenTarget();
    const judged = yield* withRecorder((recorder) => recorder.scan(target));
    const found = yield* findingNamed(judged, input.finding);
    const isGone = found.status === "repaired" || found.status === "removed";
    const doubt = isGone ? doubtAbout(found, judged) : null;
    return { ok: isGone && doubt === null, finding: found, doubt, problems: judged.problems };
  },
  text: ({ finding: found, doubt }) =>
    [
      `${doubt === null ? OUTCOMES[found.status] : `Not proved, since ${oneLine(doubt)}`}: ${findingLine(found)}`,
      ...(isOpen(found) ? [...evidenceLines(found), oneLine(found.repair)] : []),
    ].join("\n"),
  notice: problemsNotice,
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});

/** A finding also closes when its code is hidden from the scan, or only renamed. */
function doubtAbout(
  closed: TrackedFinding,
  { graph, target, findings, problems }: JudgedGraph,
): string | null {
  const files = closed.evidence.map(({ file }) => file);
  const isRemoved = closed.status === "removed";
  // A subject that is gone may have moved into any file that does not parse.
  const broken = problems.find(({ file }) => isRemoved || files.includes(file));
  if (broken !== undefined) return `${broken.file} does not parse`;
  const hidden = files.find(
    (file) => graph.node(fileId(file)) === undefined && existsSync(join(target.root, file)),
  );
  if (hidden !== undefined) return `${hidden} is no longer scanned`;
  const successor = findings.find(
    ({ rule, openedAt, evidence }) =>
      isRemoved &&
      rule === closed.rule &&
      openedAt > closed.openedAt &&
      evidence.some(({ file }) => files.includes(file)),
  );
  return successor === undefined ? null : `the same files now have ${successor.id}`;
}
