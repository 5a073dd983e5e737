import { type CheckStatus, type Evidence, judgeRequired, parseClaim } from "../evidence/decide.js";
import type { TreeMark, Weakening } from "../evidence/events.js";
import { describeCheck, failureLines } from "../evidence/views.js";
import { reasonFor } from "../evidence/weakened.js";
import { CairnError } from "../kernel/errors.js";
import type { Draft, EventOf } from "../kernel/event.js";
import { draft } from "../kernel/event.js";
import { distinct } from "../kernel/lists.js";
import { clip, oneLine } from "../kernel/text.js";
import type { Closing, Paths } from "./events.js";
import { GateWeakened } from "./events.js";
import { isKeyOf } from "./keys.js";
import type { Override, Phase } from "./model.js";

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
  readonly branch: string | null;
  /** How the checks ask less than they did when the work began. */
  readonly weakenings: readonly Weakening[];
  /** Every question that has no answer. */
  readonly unanswered?: readonly OpenQuestion[];
}

interface Gate {
  readonly subject: string;
  readonly owner: Pick<EventOf<typeof GateWeakened>["data"], "workflow" | "phase" | "task">;
  /** The overrides of the work's earlier gates, whose reasons for a weakening still hold. */
  readonly earlier: readonly Override[];
  readonly checks: readonly string[];
  readonly unfinished: readonly Phase[];
  readonly questions: readonly OpenQuestion[];
  readonly flag: string;
}

const MAX_PATHS = 300;
const MAX_WEAKENINGS_SHOWN = 30;

export function cappedPaths(paths: readonly string[]): Paths {
  return { paths: paths.slice(0, MAX_PATHS), count: paths.length };
}

/**
 * Returns the events of a closing, or refuses with the commands that would open the gate. `close` makes the first,
 * whose id will be `id`.
 */
export function passGate(
  gate: Gate,
  evidence: Evidence,
  request: ClosingRequest,
  id: string,
  close: (closing: Closing) => Draft,
): Draft[] {
  const { summary, why = null, risks = [], changed, tree, branch, weakenings } = request;
  const statuses = judgeRequired(gate.checks, evidence);
  const unmet = statuses.filter(({ standing }) => standing !== "fresh");
  const isMet = unmet.length === 0 && gate.unfinished.length === 0 && gate.questions.length === 0;
  const reasons = weakenings.map((weakening) => reasonFor(weakening, gate.earlier)?.reason);
  const unexplained = weakenings.filter((_, index) => reasons[index] === undefined);
  if (request.override === undefined && (!isMet || unexplained.length > 0))
    throw refusal(gate, unmet, unexplained);
  const override = request.override ?? (distinct(reasons).join("; ") || null);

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
  const verdict =
    !isMet || weakenings.length > 0 ? "overridden" : statuses.length === 0 ? "unverified" : "verified";
  const claims = (request.evidence ?? []).map(parseClaim);
  const closed = close({ verdict, findings, commands, tree, summary, why, override, claims, risks, changed });
  if (weakenings.length === 0 || override === null) return [closed];
  const facts = {
    closing: id,
    isOnlyObjection: isMet,
    isRepeat: request.override === undefined,
    fingerprint: tree?.fingerprint ?? null,
  };
  return [closed, draft(GateWeakened, { ...gate.owner, ...facts, reason: override, branch, weakenings })];
}

function refusal(
  { subject, unfinished, questions, flag }: Gate,
  unmet: readonly CheckStatus[],
  weakenings: readonly Weakening[],
): CairnError {
  const reasons = [
    ...questions.map(({ id, question }) => `question ${id} has no answer: ${clip(question, 160)}`),
    ...unfinished.map(({ id, status }) => `phase ${id} is ${status.replace("_", " ")}`),
    ...unmet.flatMap((check) => [
      `check ${check.name} ${describeCheck(check)}`,
      ...(check.receipt === null ? [] : failureLines(check.receipt, 3)).map(
        (line) => `failing: ${clip(line, 200)}`,
      ),
    ]),
    ...weakenings.slice(0, MAX_WEAKENINGS_SHOWN).map(({ detail }) => `weakened: ${detail}`),
    ...(weakenings.length > MAX_WEAKENINGS_SHOWN
      ? [`weakened in ${weakenings.length - MAX_WEAKENINGS_SHOWN} more ways`]
      : []),
  ];
  const commands = [
    ...questions.map(({ id }) => `cairn decision show ${id}, and have a person answer it`),
    ...unmet.map((check) => rerunCommand(check, flag)),
    ...unfinished.map(({ id }) => `cairn phase commit ${id} --summary "…"${flag}`),
  ];
  const indented = (lines: readonly string[]): string => lines.map((line) => `\n  ${oneLine(line)}`).join("");
  const hint = [
    ...(commands.length > 0 ? [`Run:${indented(commands)}`] : []),
    ...(weakenings.length > 0 ? ["Restore what was weakened, and make the code pass it."] : []),
    'To close it anyway, on the record, add --override "REASON".',
  ];
  return new CairnError("GATE_REFUSED", `${subject} cannot close yet:${indented(reasons)}`, hint.join("\n"));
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
      (phase === null || question.phase === null || isKeyOf(question.phase, phase)),
  );
}

export function rerunCommand({ run }: CheckStatus, flag: string): string {
  return run.replace("cairn check", `cairn check${flag}`);
}
