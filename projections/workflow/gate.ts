import { type CheckStatus, type Evidence, judgeRequired, parseClaim } from "../evidence/decide.js";
import type { TreeMark } from "../evidence/events.js";
import { describeCheck } from "../evidence/views.js";
import { CairnError } from "../kernel/errors.js";
import { clip, oneLine } from "../kernel/text.js";
import type { Closing, Paths } from "./events.js";
import type { Phase } from "./state.js";

/** The fields of a question that a gate reads. */
export interface OpenQuestion {
  readonly id: string;
  readonly question: string;
  readonly isBlocking: boolean;
  readonly workflow: string | null;
  readonly phase: string | null;
}

/** What an agent says when it closes a phase or a workflow, and what the tree showed. */
export interface ClosingRequest {
  readonly summary: string;
  readonly why?: string | undefined;
  readonly override?: string | undefined;
  readonly evidence?: readonly string[] | undefined;
  readonly risks?: readonly string[] | undefined;
  readonly changed: Paths;
  readonly tree: TreeMark | null;
  /** Every question that has no answer. */
  readonly unanswered?: readonly OpenQuestion[];
}

interface Gate {
  readonly subject: string;
  readonly checks: readonly string[];
  readonly unfinished: readonly Phase[];
  readonly questions: readonly OpenQuestion[];
  readonly flag: string;
}

const MAX_PATHS = 300;

export function cappedPaths(paths: readonly string[]): Paths {
  return { paths: paths.slice(0, MAX_PATHS), count: paths.length };
}

/** Returns the closing to record, or refuses with the commands that would open the gate. */
export function passGate(gate: Gate, evidence: Evidence, request: ClosingRequest): Closing {
  const { summary, why = null, override = null, risks = [], changed, tree } = request;
  const statuses = judgeRequired(gate.checks, evidence);
  const unmet = statuses.filter(({ standing }) => standing !== "fresh");
  const isMet = unmet.length === 0 && gate.unfinished.length === 0 && gate.questions.length === 0;
  if (!isMet && override === null) throw refusal(gate, unmet);

  const findings = statuses.map(({ name, standing, receipt }) => ({
    name,
    standing,
    receipt: receipt && {
      id: receipt.id,
      outcome: receipt.outcome,
      exitCode: receipt.exitCode,
      durationMs: receipt.durationMs,
    },
  }));
  const commands = statuses.map(({ receipt }) => receipt?.command ?? []);
  const verdict = !isMet ? "overridden" : statuses.length === 0 ? "unverified" : "verified";
  const claims = (request.evidence ?? []).map(parseClaim);
  return { verdict, findings, commands, tree, summary, why, override, claims, risks, changed };
}

function refusal({ subject, unfinished, questions, flag }: Gate, unmet: readonly CheckStatus[]): CairnError {
  const reasons = [
    ...questions.map(({ id, question }) => `question ${id} has no answer: ${clip(question, 160)}`),
    ...unfinished.map(({ id, status }) => `phase ${id} is ${status.replace("_", " ")}`),
    ...unmet.map((check) => `check ${check.name} ${describeCheck(check)}`),
  ];
  const commands = [
    ...questions.map(({ id }) => `cairn decision show ${id}, and have a person answer it`),
    ...unmet.map((check) => rerunCommand(check, flag)),
    ...unfinished.map(({ id }) => `cairn phase commit ${id} --summary "…"${flag}`),
  ];
  const indented = (lines: readonly string[]): string => lines.map((line) => `\n  ${oneLine(line)}`).join("");
  return new CairnError(
    "GATE_REFUSED",
    `${subject} cannot close yet:${indented(reasons)}`,
    `Run:${indented(commands)}\nTo close it anyway, on the record, add --override "REASON".`,
  );
}

/** The questions that block a phase's gate, or with null the workflow's. An expired question still blocks. */
export function blockingQuestions<Asked extends OpenQuestion>(
  unanswered: readonly Asked[],
  workflow: string,
  phase: string | null,
): Asked[] {
  return unanswered.filter(
    (question) =>
      question.isBlocking &&
      question.workflow === workflow &&
      (phase === null || (question.phase ?? phase) === phase),
  );
}

export function rerunCommand({ run }: CheckStatus, flag: string): string {
  return run.replace("cairn check", `cairn check${flag}`);
}
