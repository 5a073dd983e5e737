// The status in the shape that editors read from Snipara Companion. Fields that Cairn lacks are empty.
import type { Snapshot } from "../context/state.js";
import type { Status } from "../overview/status.js";

export interface Continuity {
  readonly version: "snipara.companion.continuity.v1";
  readonly [key: string]: unknown;
}

interface ContinuityInput {
  readonly now: string;
  readonly ledger: string;
  readonly snapshot: Snapshot | null;
}

const NO_MEMORIES = { memories: [], count: 0, tokens: 0 };
const NO_COUNTS = {
  critical_memories: 0,
  session_context_memories: 0,
  low_confidence_memories: 0,
  stale_memories: 0,
  test_memories: 0,
};
const NEXT_ACTIONS = [
  ["open_bootstrap_brief", "Open the brief", "cairn resume", "At the start of a session"],
  [
    "refresh_source_snapshot",
    "Take a snapshot",
    "cairn context snapshot",
    "After the documents have changed",
  ],
  ["run_impact_gate", "See what the change affects", "cairn graph impact --unpushed", "Before a push"],
  ["commit_task_context", "Hand over", 'cairn handoff --summary "…" --next "…"', "At the end of a session"],
] as const;

function workflowPart(
  { workflow: open, previous, currentPhase, nextAction }: Status,
  statePath: string,
): object {
  const workflow = open ?? previous;
  if (workflow === null || workflow.status === "abandoned")
    return { status: "missing", statePath, nextAction };
  const isBlocked = workflow.phases.some(({ id, status }) => id === currentPhase && status === "blocked");
  return {
    status: workflow.status === "finished" ? "completed" : isBlocked ? "blocked" : "active",
    workflowId: workflow.id,
    goal: workflow.goal,
    currentPhaseId: currentPhase,
    statePath,
    phases: workflow.phases.map(({ id, title, status }) => ({ id, title, status })),
  };
}

function sourcePart({ snapshot, ledger: snapshotPath }: ContinuityInput): object {
  if (snapshot === null) return { status: "missing", snapshotPath, nextAction: "cairn context snapshot" };
  const { id: revision, at: generatedAt, files, bytes: totalBytes } = snapshot;
  return {
    status: "present",
    snapshotPath,
    generatedAt,
    revision,
    totalFiles: files.length,
    totalBytes,
    skipped: 0,
  };
}

function sessionPart({ workflow, handoff, checks, nextAction }: Status): object | null {
  const latest = handoff
    ? { latestActivityAt: handoff.at, latestTitle: handoff.summary, latestKind: "team-sync-handoff" }
    : workflow && {
        latestActivityAt: workflow.startedAt,
        latestTitle: workflow.goal,
        latestKind: "workflow-start",
      };
  const unmet = checks.filter(({ standing, isRequired }) => isRequired && standing !== "fresh");
  const blocked = workflow?.phases.filter(({ status }) => status === "blocked") ?? [];
  const riskReasons = [
    ...blocked.map(({ id }) => `phase ${id} is blocked`),
    ...unmet.map(({ name, standing }) => `check ${name} is ${standing}`),
    ...(handoff?.risks ?? []),
  ];
  const isAtRisk = blocked.length > 0 || unmet.some(({ standing }) => standing === "failed");
  const risk = isAtRisk ? "risk" : riskReasons.length > 0 ? "watch" : "none";
  return latest && { ...latest, risk, riskReasons, touchedFiles: handoff?.files ?? [], nextAction };
}

export function continuityOf(status: Status, surroundings: ContinuityInput): Continuity {
  const { workflow, handoff, others, previous } = status;
  const { now, ledger } = surroundings;
  return {
    version: "snipara.companion.continuity.v1",
    generatedAt: now,
    configured: false,
    project: null,
    artifacts: {
      workflowStatePath: ledger,
      teamSyncStatePath: ledger,
      sessionSnapshotPath: ledger,
      sourceSnapshotPath: ledger,
    },
    bootstrap: { critical: NO_MEMORIES, daily: NO_MEMORIES, total_tokens: 0 },
    bootstrapQuality: { warnings: [], counts: NO_COUNTS, total_tokens: 0 },
    localWarmSnapshot: { storedEntries: 0 },
    sessionContext: { included: false, maxTokens: 0 },
    workflow: workflowPart(status, ledger),
    teamSync: {
      statePath: ledger,
      activeWorkCount: others.length + Number(workflow?.status === "open"),
      staleWorkCount: 0,
      completedWorkCount: Number((workflow ?? previous)?.status === "finished"),
      archivedWorkCount: 0,
      handoffCount: Number(handoff !== null),
      latestHandoff: handoff && {
        summary: handoff.summary,
        next: handoff.next,
        attention: handoff.attention,
        createdAt: handoff.at,
      },
    },
    source: sourcePart(surroundings),
    sessionSnapshot: sessionPart(status),
    nextActions: NEXT_ACTIONS.map(([id, label, command, when]) => ({ id, label, command, when })),
  };
}
