import { isOpen, type TrackedFinding } from "../../../projections/graph/findings.js";
import { evidenceLines, findingLine, repairPrompt } from "../../../projections/graph/views.js";
import { oneLine } from "../../../projections/kernel/text.js";
import { at, flag, optionalText } from "../fields.js";
import { defineOperation } from "../operation.js";
import type { Steps } from "../session.js";
import { finding } from "./findings.js";
import { type Answer, findingNamed, problemsNotice, scanned, surveyed } from "./survey.js";
import { chosenTarget } from "./target.js";

export interface RepairPrompt extends Answer {
  /** Markdown. Null if there is nothing to repair. */
  readonly prompt: string | null;
  readonly findings: readonly string[];
}

export interface VerifiedRepair extends Answer {
  readonly ok: boolean;
  readonly finding: TrackedFinding;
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
  *run(input): Steps<RepairPrompt> {
    const survey = yield* surveyed(input.at);
    const named = input.finding === undefined ? null : yield* findingNamed(survey, input.finding, input.at);
    const chosen = named
      ? survey.findings.filter(({ id }) => id === named.id)
      : survey.findings.filter(isOpen).slice(0, input.all ? undefined : 1);
    return {
      prompt: chosen.map(repairPrompt).join("\n\n") || null,
      findings: chosen.map(({ id }) => id),
      problems: survey.problems,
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
  *run(input): Steps<VerifiedRepair> {
    const survey = yield* scanned(yield* chosenTarget());
    const found = yield* findingNamed(survey, input.finding);
    // A subject that is gone may have moved into any file that does not parse.
    const files = found.status === "removed" ? null : found.evidence.map(({ file }) => file);
    const problems = survey.problems.filter(({ file }) => files?.includes(file) ?? true);
    return {
      ok: (found.status === "repaired" || found.status === "removed") && problems.length === 0,
      finding: found,
      problems: survey.problems,
    };
  },
  text: ({ ok, finding: found }) => {
    const isInDoubt = !ok && (found.status === "repaired" || found.status === "removed");
    const outcome = isInDoubt ? "Not proved, since a file does not parse" : OUTCOMES[found.status];
    return [
      `${outcome}: ${findingLine(found)}`,
      ...(isOpen(found) ? [...evidenceLines(found), oneLine(found.repair)] : []),
    ].join("\n");
  },
  notice: problemsNotice,
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});
