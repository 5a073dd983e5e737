// The closing report, in seven parts. It is derived from the log, so it can be printed again at any time.

import { describeDecision, describeQuestion } from "../decisions/views.js";
import type { Claim } from "../evidence/events.js";
import { describeClaim } from "../evidence/views.js";
import type { Trail } from "../handoff/state.js";
import { counted } from "../kernel/text.js";
import type { Learnt } from "../memory/relevance.js";
import type { JudgedMemory } from "../memory/trust.js";
import type { Closing, Paths, Verdict } from "../workflow/events.js";
import { idsIn } from "../workflow/keys.js";
import type { Dropped, Override, PhaseStatus, Workflow } from "../workflow/model.js";
import { isDone } from "../workflow/phases.js";
import { gateName } from "../workflow/views.js";

/** A check as one gate found it. `phase` is null for the workflow's own gate, here and below. */
export type ReportedCheck = Closing["findings"][number] & {
  readonly phase: string | null;
  readonly command: readonly string[];
};

export interface ReportRemark {
  readonly phase: string | null;
  readonly text: string;
}

export interface Report {
  readonly workflow: string;
  readonly goal: string;
  readonly status: Workflow["status"];
  /** Null unless it was finished. */
  readonly verdict: Verdict | null;
  readonly changed: {
    readonly summary: string | null;
    readonly files: Paths;
    readonly phases: readonly {
      readonly id: string;
      readonly title: string;
      readonly status: PhaseStatus;
      readonly verdict: Verdict | null;
      readonly summary: string | null;
    }[];
  };
  readonly why: string | null;
  readonly evidence: {
    readonly checks: readonly ReportedCheck[];
    readonly claims: readonly (Claim & { readonly phase: string | null })[];
    /** The acceptance criteria of the completed phases. No receipt proves one. */
    readonly criteria: readonly ReportRemark[];
    /** What the plan asked for, and no longer does. */
    readonly dropped: readonly Dropped[];
    readonly overrides: readonly Override[];
  };
  /** Approved decisions, answers, and the reasons given for committing, skipping and reopening phases. */
  readonly decisionsKept: readonly ReportRemark[];
  /** The approved memories that were proposed in it, or that are about its files. */
  readonly memories: readonly JudgedMemory[];
  /** Unreviewed decisions, unanswered questions, candidates, and the messages that ask for review or proof. */
  readonly decisionsAwaitingReview: readonly string[];
  /** `uncommitted` is null if git could not tell. */
  readonly notSaved: { readonly uncommitted: Paths | null; readonly unfinishedPhases: readonly string[] };
  readonly risks: readonly string[];
  readonly next: string | null;
}

const NO_PATHS: Paths = { paths: [], count: 0 };
const NOTHING_LEARNT: Learnt<JudgedMemory> = { decisions: [], questions: [], memories: [], candidates: 0 };

function kept({ id, phases }: Workflow, { decisions, questions }: Learnt<JudgedMemory>): ReportRemark[] {
  const idOf = idsIn(phases);
  return [
    ...decisions
      .filter(({ status }) => status === "approved")
      .map((decision) => ({
        phase: decision.workflow === id ? decision.phase && idOf(decision.phase) : null,
        text: describeDecision(decision),
      })),
    ...questions
      .filter(({ status }) => status === "answered")
      .map((question) => ({
        phase: question.phase && idOf(question.phase),
        text: describeQuestion(question),
      })),
    ...phases.flatMap((phase) => {
      const text = phase.closing?.why ?? (phase.status === "blocked" ? null : phase.reason);
      return text === null ? [] : [{ phase: phase.id, text }];
    }),
  ];
}

function awaiting({ decisions, questions, candidates }: Learnt<JudgedMemory>): string[] {
  return [
    ...questions.filter(({ status }) => status === "open" || status === "expired").map(describeQuestion),
    ...decisions.filter(({ status }) => status === "unreviewed").map(describeDecision),
    ...(candidates === 0 ? [] : [`${counted(candidates, "memory candidate")}: cairn memory review`]),
  ];
}

/** `flagged` must hold every flagged note, and not only the newest. */
export function reportOf(workflow: Workflow, { handoff, flagged }: Trail, learnt = NOTHING_LEARNT): Report {
  const { id, goal, status, phases, overrides, closing } = workflow;
  const gates = [...phases.map((phase) => [phase.id, phase.closing] as const), [null, closing] as const];
  const closings = gates.flatMap(([phase, closed]) => (closed === null ? [] : [{ ...closed, phase }]));
  const messages = [
    ...flagged.toReversed(),
    ...(handoff === null ? [] : [{ ...handoff, text: handoff.summary }]),
  ];
  const blockers = phases
    .filter((phase) => phase.status === "blocked")
    .map((phase) => `Phase ${phase.id} is blocked: ${phase.reason}`);
  return {
    workflow: id,
    goal,
    status,
    verdict: closing?.verdict ?? null,
    changed: {
      summary: closing?.summary ?? null,
      files: closing?.changed ?? NO_PATHS,
      phases: phases.map(({ id, title, status, closing }) => ({
        id,
        title,
        status,
        verdict: closing?.verdict ?? null,
        summary: closing?.summary ?? null,
      })),
    },
    why: closing?.why ?? workflow.reason,
    evidence: {
      checks: closings.flatMap(({ phase, findings, commands }) =>
        findings.map((finding, index) => ({ phase, ...finding, command: commands[index] ?? [] })),
      ),
      claims: closings.flatMap(({ phase, claims }) => claims.map((claim) => ({ phase, ...claim }))),
      criteria: phases.flatMap((phase) =>
        phase.closing === null ? [] : phase.acceptance.map((text) => ({ phase: phase.id, text })),
      ),
      dropped: workflow.dropped,
      overrides,
    },
    decisionsKept: kept(workflow, learnt),
    memories: learnt.memories,
    decisionsAwaitingReview: [
      ...awaiting(learnt),
      ...messages
        .filter(({ attention }) => attention === "review" || attention === "proof")
        .map(({ text }) => text),
    ],
    notSaved: {
      uncommitted: closing === null ? NO_PATHS : closing.uncommitted,
      unfinishedPhases: phases.filter((phase) => !isDone(phase)).map((phase) => phase.id),
    },
    risks: [...new Set([...blockers, ...[...closings, ...messages].flatMap(({ risks }) => risks)])],
    next: closing?.next ?? null,
  };
}

/** What was said to be so, and was not checked. */
export function claimLines({ claims, criteria }: Report["evidence"]): string[] {
  return [
    ...claims.map((claim) => `${gateName(claim.phase)}: ${describeClaim(claim)}`),
    ...criteria.map(
      ({ phase, text }) => `${gateName(phase)}: Claimed, with no receipt (acceptance): ${text}`,
    ),
  ];
}
