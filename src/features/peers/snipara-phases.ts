import { parseClaim } from "../../../projections/evidence/decide.js";
import type { Claim } from "../../../projections/evidence/events.js";
import { type JsonRecord, objectOf, objectsOf } from "../../../projections/kernel/json.js";
import { distinct } from "../../../projections/kernel/lists.js";
import {
  type Closing,
  PhaseBlocked,
  PhaseCommitted,
  PhaseSkipped,
  PhaseStarted,
} from "../../../projections/workflow/events.js";
import { cappedPaths } from "../../../projections/workflow/gate.js";
import type { PlanStep } from "../../../projections/workflow/plan/plan.js";
import { type ImportBatch, sentence, textIn, textsIn } from "./batch.js";

interface PhasePlace {
  readonly workflow: string;
  readonly phase: string;
}

export const WORKFLOW_FILE = "workflow/current.json";
const STATUSES: readonly unknown[] = [undefined, "pending", "in_progress", "completed", "blocked", "skipped"];

export function planStepOf(phase: JsonRecord): PlanStep {
  const tasks = objectsOf(phase.tasks).filter(({ id }) => id !== `${phase.id}-task`);
  return {
    id: textIn(phase.id) ?? undefined,
    label: undefined,
    title: textIn(phase.title) ?? textIn(phase.id) ?? "Untitled",
    description: textIn(phase.query) ?? "",
    acceptance: [
      ...textsIn(phase.acceptance),
      ...textsIn(tasks.map((task) => sentence(task.title, ...textsIn(task.acceptance)))),
    ],
    files: textsIn(phase.files),
    dependsOn: [],
    looseDependencies: textsIn(phase.dependsOn),
    checks: [],
  };
}

function historyOf(phase: JsonRecord): JsonRecord[] {
  return [
    ...objectsOf(phase.commitHistory),
    ...objectsOf(phase.tasks).flatMap((task) => objectsOf(task.attemptHistory)),
  ];
}

export function claimsIn(lists: readonly unknown[]): Claim[] {
  const lines = lists.flatMap((list) => (Array.isArray(list) ? list : []));
  const texts = lines.map((line) =>
    typeof line === "string" ? line : `${objectOf(line).status}:${objectOf(line).text ?? ""}`,
  );
  return textsIn(distinct(texts)).map(parseClaim);
}

export function closingOf(summary: unknown, files: unknown, rest: Partial<Closing>): Closing {
  const facts = { verdict: "unverified", findings: [], commands: [], tree: null, override: null } as const;
  const words = { summary: textIn(summary) ?? "Closed in Companion", why: null, claims: [], risks: [] };
  return { ...facts, ...words, changed: cappedPaths(textsIn(files)), ...rest };
}

export function readPhase(batch: ImportBatch, place: PhasePlace, phase: JsonRecord): void {
  const history = historyOf(phase);
  const reason = textIn(phase.summary) ?? "No reason was given in Companion";
  const at = phase.completedAt ?? phase.startedAt;
  const origin = { identity: [place, phase.status, at], at };
  if (phase.status === "in_progress") batch.add(PhaseStarted, { ...place, tree: null }, origin);
  if (phase.status === "blocked") batch.add(PhaseBlocked, { ...place, reason }, origin);
  if (phase.status === "skipped") batch.add(PhaseSkipped, { ...place, reason }, origin);
  if (!STATUSES.includes(phase.status))
    batch.folder.leaveOut(
      `${WORKFLOW_FILE}: a phase's status that Companion does not have, so the phase is pending`,
    );
  const claims = claimsIn([...history, ...objectsOf(phase.tasks)].map(({ evidence }) => evidence));
  if (phase.status !== "completed") {
    batch.folder.leaveOut(`${WORKFLOW_FILE}: a claim of a phase that is not completed`, claims.length);
    return;
  }
  const risks = ["partial", "blocked", "abandoned"].includes(String(phase.outcome))
    ? [`Its outcome was ${phase.outcome}`]
    : [];
  const why = textIn(history.findLast((entry) => entry.why)?.why);
  const closing = closingOf(phase.summary, phase.files, { why, claims, risks });
  batch.add(PhaseCommitted, { ...place, ...closing }, origin);
}

export function readPhaseDecisions(batch: ImportBatch, place: PhasePlace, phase: JsonRecord): void {
  for (const entry of historyOf(phase)) {
    const title = textIn(entry.decision) ?? (textIn(entry.why) && textIn(entry.summary));
    if (title === null) continue;
    const reason = sentence(entry.why, entry.observedOutcome) || "No reason was given in Companion";
    const lists = {
      alternatives: textsIn(entry.alternatives),
      constraints: textsIn(entry.constraints),
      files: textsIn(entry.files),
    };
    // A phase's commit repeats the decision of its task.
    const origin = { identity: [place, title, reason], at: entry.capturedAt };
    batch.decision(origin, { title, reason, ...lists }, place);
  }
}
