// Written from the peers' documented formats. None of it came from a run of their programs.
import { createHash } from "node:crypto";

export const lines = (...records) => `${records.map((record) => JSON.stringify(record)).join("\n")}\n`;
const at = (minute) => `2026-03-01T10:${String(minute).padStart(2, "0")}:00.000Z`;

export function pack(content, rest = {}) {
  const sha256 = createHash("sha256").update(content).digest("hex");
  return {
    [`.snipara/context-pack/blobs/${sha256}.txt`]: content,
    [`.snipara/context-pack/items/cpack_${sha256.slice(0, 16)}.json`]: {
      sha256,
      label: "Output",
      createdAt: at(5),
      expiresAt: null,
      ...rest,
    },
  };
}

export const workflow = (status = "active", second = "in_progress") => ({
  schemaVersion: "snipara.workflow.v2",
  workflowId: "auth",
  goal: "Harden the login",
  status,
  createdAt: at(0),
  updatedAt: at(30),
  phases: [
    {
      id: "build",
      title: "Build",
      status: "completed",
      summary: "Lockout is in",
      completedAt: at(10),
      gates: ["snipara_code_impact"],
      commitHistory: [
        {
          capturedAt: at(10),
          evidence: ["PASSED:test"],
          decision: "Lock after five tries",
          why: "It stops guessing",
          alternatives: ["A captcha"],
        },
      ],
    },
    { id: "ship", title: "Ship", status: second, dependsOn: ["build", "trimmed"], startedAt: at(11) },
  ],
});

const request = (requestId, question) => ({
  requestId,
  createdAt: at(12),
  question,
  evidence: { summary: "Two services read it", refs: [] },
  options: ["approve", "reject"],
  blocking: true,
  expiresAt: null,
});
const entry = (minute, kind, title, rest = {}) => ({
  eventId: "act_1",
  timestamp: at(minute),
  kind,
  title,
  files: [],
  refs: [],
  ...rest,
});

export const SNIPARA = {
  ".snipara/workflow/current.json": workflow(),
  ".snipara/activity/timeline.jsonl": `":"trimmed"}\n${lines(
    entry(11, "phase-start", "Ship"),
    entry(2, "team-sync-handoff", "The sketch is done", { summary: "Build it", refs: ["handoff_old"] }),
    entry(20, "team-sync-handoff", "Lockout works", { summary: "Tell support", refs: ["handoff_new"] }),
  )}{"eventId":"act_`,
  ".snipara/team-sync/session.json": {
    work: [
      { id: "work_1", summary: "Rate limits", files: ["src/limit.ts"], status: "active", createdAt: at(1) },
    ],
    handoffs: [
      {
        id: "handoff_new",
        summary: "Lockout works",
        next: "Tell support",
        files: [],
        createdAt: at(20),
        attention: "proof",
      },
    ],
  },
  ".snipara/decisions/pending/decision-1.json": request("decision-1", "Drop the old table?"),
  ".snipara/decisions/resolved/decision-2.json": {
    request: request("decision-2", "Allow a forced push?"),
    response: { resolvedAt: at(13), choice: "approve", reviewer: "reviewer" },
  },
  ".snipara/producer-loop/sample.json": {},
  ...pack("the whole output\n"),
};

export const MANIFESTS = {
  "AGENTS.md": "Rules\n",
  "docs/api.md": "Routes\n",
  "snipara.agent-context.json": {
    sources: [
      { id: "rules", path: "AGENTS.md", authority: "canonical", tier: "HOT" },
      { id: "api", path: "docs/api.md", authority: "supporting", tier: "WARM" },
    ],
    project: { sourceIds: ["rules"] },
    roles: { coder: { sourceIds: ["api"], boundaries: ["No releases"] }, writer: { sourceIds: [] } },
    agents: {
      code: { roles: ["coder"], budget: { totalTokens: 900, memoryTokens: 100 } },
      docs: { roles: ["writer"] },
    },
  },
  "snipara.project-context.json": {
    sources: [{ path: "AGENTS.md", authority: "canonical", tier: "HOT", required: true }],
    policies: [{ id: "p1", scope: "release", requirement: "Releases need a review", reviewRequired: true }],
    freshness: { maxAgeDays: 30 },
  },
};

const event = (minute, rest) => ({
  id: "evt-000001",
  kind: "tool_run",
  createdAt: at(minute),
  summary: "A refresh",
  signals: {},
  ...rest,
});

export const agentMemory = (generatedAt = at(40)) => ({
  ".agent-memory/state.json": {
    generatedAt,
    bundle: {
      currentFocus: {
        summary: "Limits are half done",
        knownRisks: ["No load test"],
        validationSnapshot: { results: [{ command: "npm test", status: "passed" }] },
      },
      gotchas: [{ title: "The clock drifts", correctPath: "Set TZ to UTC" }],
      nextSteps: [{ title: "Write the retry header" }],
    },
    maintenance: { historyEventCount: 5 },
  },
  ".agent-memory/history/events.jsonl": lines(
    event(1),
    event(2),
    event(3, {
      kind: "imported_session",
      summary: "Tried two limiters",
      signals: { decisions: ["Use a token bucket"], gotchas: ["Refills race"] },
    }),
  ),
});

export const snitch = (graphSource) => ({
  ".snitch/session.json": { runId: "run-1", task: "Add search", startedAt: at(0), graphSource },
  ".snitch/events.jsonl": `\n${lines(
    { id: "e1", source: "claude", phase: "tool_after", receivedAt: at(1), safeSummary: { tool: "Edit" } },
    { id: "e2", source: "replay", phase: "file_changed", receivedAt: at(2), safeSummary: "The demo's edit" },
    {
      id: "e3",
      source: "watcher",
      phase: "warning_created",
      receivedAt: at(3),
      safeSummary: "An audit log is missing",
    },
  )}`,
  ".snitch/warnings.json": [
    { id: "w1", severity: "high", title: "The tool has no audit log", evidence: ["a call"] },
  ],
  ".snitch/findings.json": { findings: [{ id: "f1", warningId: "w1", anchor: { file: "src/tool.ts" } }] },
  ".snitch/graph.json": { nodes: [], edges: [] },
});
