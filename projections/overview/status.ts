import type { Evidence } from "../evidence/decide.js";
import { type CheckStatus, judgeCheck, judgeRequired } from "../evidence/decide.js";
import { describeCheck, failureLines } from "../evidence/views.js";
import type { Handoff } from "../handoff/state.js";
import { clip, counted, minute, oneLine } from "../kernel/text.js";
import type { Contribution, Topic } from "../shared/topics.js";
import type { Workflow } from "../workflow/model.js";
import { currentPhase, isDone, nextChecks } from "../workflow/phases.js";
import { describeEntry, type RosterEntry } from "../workflow/roster.js";
import { describeOverride, describeProgress, describeState, phaseLine } from "../workflow/views.js";
import { nextStep } from "./next-step.js";
import type { Situation } from "./situation.js";

export interface Status {
  readonly workflow: Workflow | null;
  /** Where the workflow is, if not here. Its checks are then as they were last known. */
  readonly elsewhere: string | null;
  /** The id of the phase to work on. */
  readonly currentPhase: string | null;
  /** `isRequired` says whether the next gate needs it. */
  readonly checks: readonly (CheckStatus & { readonly isRequired: boolean })[];
  readonly handoff: Handoff | null;
  /** With no workflow open, the last one that was closed. */
  readonly previous: Workflow | null;
  /** The other open workflows. */
  readonly others: readonly RosterEntry[];
  /** The topics that other features add. */
  readonly topics: readonly Topic[];
  /** One sentence, which ends in `nextCommand` if there is one. */
  readonly nextAction: string;
  readonly nextCommand: string | null;
}

export function statusOf(
  situation: Situation,
  evidence: Evidence,
  added: readonly Contribution[] = [],
): Status {
  const { workflow, elsewhere, receipts, handoff, previous, others } = situation;
  const open = workflow?.status === "open" ? workflow : null;
  const phase = open && currentPhase(open);
  const required = open ? judgeRequired(nextChecks(open), evidence) : [];
  const ranHere = receipts
    .filter((receipt) => receipt.workflow === (workflow?.id ?? null))
    .map(({ name }) => name);
  const optional = [...new Set(ranHere)].filter((name) => required.every((check) => check.name !== name));
  const offered = added.flatMap(({ step }) => step ?? []);
  const { sentence, command } = nextStep(situation, phase, required, offered);
  return {
    workflow,
    elsewhere,
    currentPhase: phase?.id ?? null,
    checks: [
      ...required.map((check) => ({ ...check, isRequired: true })),
      ...optional.map((name) => ({ ...judgeCheck(name, evidence), isRequired: false })),
    ],
    handoff,
    previous,
    others,
    topics: added.flatMap(({ topics }) => topics).filter(({ lines }) => lines.length > 0),
    nextAction: command === null ? sentence : `${sentence}: ${command}`,
    nextCommand: command,
  };
}

const MAX_PHASE_LINES = 9;
const MAX_LIST_LINES = 4;

/** One screen, however large the workflow is. */
export function statusText(status: Status): string {
  const { workflow, elsewhere, previous, handoff, others } = status;
  const failing = status.checks.flatMap(({ standing, receipt }) =>
    standing === "failed" && receipt ? failureLines(receipt, MAX_LIST_LINES - 1) : [],
  );
  const checks = status.checks
    .toSorted((one, other) => Number(one.standing === "fresh") - Number(other.standing === "fresh"))
    .map((check) => `${check.name} ${describeCheck(check)}`);
  const last = previous && `Last: ${clip(previous.goal, 100)} (${previous.id}, ${describeState(previous)})`;
  const handedOff =
    handoff && `Handoff (${clip(handoff.actor, 40)}, ${minute(handoff.at)}): ${clip(handoff.summary, 160)}`;
  return [
    ...(workflow === null ? ["No workflow is open."] : workflowLines(workflow, status.currentPhase)),
    ...(elsewhere === null ? [] : [oneLine(describeElsewhere(elsewhere))]),
    ...(last === null ? [] : [oneLine(last)]),
    ...list("Checks", checks),
    ...list("Failing tests", failing),
    ...list("Overrides", (workflow ?? previous)?.overrides.map(describeOverride).reverse() ?? []),
    ...(handedOff === null ? [] : [oneLine(handedOff)]),
    ...status.topics.flatMap(({ title, lines, weight }) =>
      weight === "background" ? [] : list(title, lines),
    ),
    ...list("Also open", others.map(describeEntry)),
    `Next: ${oneLine(status.nextAction)}`,
  ].join("\n");
}

export function describeElsewhere(place: string): string {
  return `Its work is ${place}, not here. This is its last known state.`;
}

function workflowLines(workflow: Workflow, current: string | null): string[] {
  const { id, goal, branch, phases } = workflow;
  // Which phases get a line: blocked ones first, then the current one, then those still to do.
  const byPriority = [
    phases.filter(({ status }) => status === "blocked"),
    phases.filter((phase) => phase.id === current),
    phases.filter((phase) => !isDone(phase)),
    phases.toReversed(),
  ];
  const shown = new Set([...new Set(byPriority.flat())].slice(0, MAX_PHASE_LINES));
  const hidden = phases.length - shown.size;
  return [
    `Goal: ${oneLine(clip(goal, 200))}`,
    oneLine(
      `Workflow ${id}${branch === null ? "" : ` on ${branch}`} (${describeState(workflow)}): ${describeProgress(workflow)}`,
    ),
    ...phases.filter((phase) => shown.has(phase)).map((phase) => `  ${phaseLine(workflow, phase)}`),
    ...(hidden === 0 ? [] : [`  … and ${counted(hidden, "more phase")}: cairn phase list`]),
  ];
}

function list(title: string, lines: readonly string[]): string[] {
  const shown = lines.slice(0, MAX_LIST_LINES).map((line) => `  ${oneLine(clip(line, 200))}`);
  const more = lines.length > shown.length ? ` (${shown.length} of ${lines.length}; --json has all)` : "";
  return lines.length === 0 ? [] : [`${title}${more}:`, ...shown];
}
