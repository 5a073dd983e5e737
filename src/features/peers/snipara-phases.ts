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
import { pathsOf } from "../../../projections/workflow/gate.js";
import type { PlanStep } from "../../../projections/workflow/plan/plan.js";
import { allSaid, type ImportBatch, said, sentence } from "./batch.js";

interface PhasePlace {
  readonly workflow: string;
  readonly phase: string;
}

export const FILE = "workflow/current.json";
const STATUSES: readonly unknown[] = [undefined, "pending", "in_progress", "completed", "blocked", "skipped"];

export function stepOf(phase: JsonRecord): PlanStep {
  const tasks = objectsOf(phase.tasks).filter(({ id }) => id !== `${phase.id}-task`);
  return {
    id: said(phase.id) ?? undefined,
    label: undefined,
    title: said(phase.title) ?? said(phase.id) ?? "Untitled",
    description: said(phase.query) ?? "",
    acceptance: [
      ...allSaid(phase.acceptance),
      ...allSaid(tasks.map((task) => sentence(task.title, ...allSaid(task.acceptance)))),
    ],
    files: allSaid(phase.files),
    dependsOn: [],
    looseDependencies: allSaid(phase.dependsOn),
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
  return allSaid(distinct(texts)).map(parseClaim);
}

export function closingOf(summary: unknown, files: unknown, rest: Partial<Closing>): Closing {
  const facts = { verdict: "unverified", findings: [], commands: [], tree: null, override: null } as const;
  const words = { summary: said(summary) ?? "Closed in Companion", why: null, claims: [], risks: [] };
  return { ...facts, ...words, changed: pathsOf(allSaid(files)), ...rest };
}

export function readPhase(batch: ImportBatch, place: PhasePlace, phase: JsonRecord): void {
  const history = historyOf(phase);
  const reason = said(phase.summary) ?? "No reason was given in Companion";
  const at = phase.completedAt ?? phase.startedAt;
  const origin = { identity: [place, phase.status, at], at };
  if (phase.status === "in_progress") batch.add(PhaseStarted, { ...place, tree: null }, origin);
  if (phase.status === "blocked") batch.add(PhaseBlocked, { ...place, reason }, origin);
  if (phase.status === "skipped") batch.add(PhaseSkipped, { ...place, reason }, origin);
  if (!STATUSES.includes(phase.status))
    batch.folder.leaveOut(`${FILE}: a phase's status that Companion does not have, so the phase is pending`);
  const claims = claimsIn([...history, ...objectsOf(phase.tasks)].map(({ evidence }) => evidence));
  if (phase.status !== "completed") {
    batch.folder.leaveOut(`${FILE}: a claim of a phase that is not completed`, claims.length);
    return;
  }
  const risks = ["partial", "blocked", "abandoned"].includes(String(phase.outcome))
    ? [`Its outcome was ${phase.outcome}`]
    : [];
  const why = said(history.findLast((entry) => entry.why)?.why);
  const closing = closingOf(phase.summary, phase.files, { why, claims, risks });
  batch.add(PhaseCommitted, { ...place, ...closing }, origin);
}

export function readPhaseDecisions(batch: ImportBatch, place: PhasePlace, phase: JsonRecord): void {
  for (const entry of historyOf(phase)) {
    const title = said(entry.decision) ?? (said(entry.why) && said(entry.summary));
    if (title === null) continue;
    const reason = sentence(entry.why, entry.observedOutcome) || "No reason was given in Companion";
    const lists = {
      alternatives: allSaid(entry.alternatives),
      constraints: allSaid(entry.constraints),
      files: allSaid(entry.files),
    };
    // A phase's commit repeats the decision of its task.
    const origin = { identity: [place, title, reason], at: entry.capturedAt };
    batch.decision(origin, { title, reason, ...lists }, place);
  }
}
