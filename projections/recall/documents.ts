// What recall can find in each event.

import { AgentAnswered, AgentPrompted } from "../activity/events.js";
import { DecisionRecorded, QuestionAsked, QuestionResolved } from "../decisions/events.js";
import { HandoffRecorded, NoteAdded } from "../handoff/events.js";
import type { EventOf } from "../kernel/event.js";
import { CommitQuoted, MemoryProposed } from "../memory/events.js";
import {
  PhaseAdded,
  PhaseCommitted,
  PhaseRevised,
  PlanStored,
  WorkflowFinished,
  WorkflowStarted,
} from "../workflow/events.js";
import type { PlannedPhase } from "../workflow/plan/plan.js";
import { toldIn } from "../workflow/views.js";

export const KINDS = [
  "memory",
  "decision",
  "question",
  "handoff",
  "note",
  "phase",
  "plan",
  "commit",
  "prompt",
  "answer",
] as const;
export type DocumentKind = (typeof KINDS)[number];

/** What a question can ask for besides words: what changed, what comes next, and known traps. */
export type Facet = "changes" | "next" | "traps";

export interface Content {
  readonly kind: DocumentKind;
  readonly text: string;
  readonly files?: readonly string[];
  readonly facets?: readonly Facet[];
  /** For a handoff, its workflow or worktree, where only the newest counts. For an answer, its question. */
  readonly series?: string;
}

export const WORK_SOURCES = [
  NoteAdded,
  HandoffRecorded,
  WorkflowStarted,
  PlanStored,
  PhaseAdded,
  PhaseRevised,
  PhaseCommitted,
  WorkflowFinished,
  DecisionRecorded,
  QuestionAsked,
  QuestionResolved,
  MemoryProposed,
  CommitQuoted,
] as const;
export const ACTIVITY_SOURCES = [AgentPrompted, AgentAnswered] as const;

export type RecallSource = EventOf<(typeof WORK_SOURCES)[number] | (typeof ACTIVITY_SOURCES)[number]>;

const MAX_FILES = 20;

function joined(text: string, parts: Record<string, string | readonly string[] | null | undefined>): string {
  const labelled = Object.entries(parts).flatMap(([label, values]) =>
    [values ?? []].flat().map((value) => ` | ${label}: ${value}`),
  );
  return text + labelled.join("");
}

function plannedText({
  title,
  description,
  acceptance,
  files,
}: Pick<PlannedPhase, "title" | "description" | "acceptance" | "files">): string {
  const isTold = toldIn(description);
  return [title, description, ...[...acceptance, ...files].filter((part) => !isTold(part))]
    .filter(Boolean)
    .join("\n");
}

function traps(risks: readonly string[] = []): Facet[] {
  return risks.length === 0 ? [] : ["traps"];
}

/** `asked` gives the text of a question by its id. */
export function searchableContent(event: RecallSource, asked: (id: string) => string | undefined): Content {
  switch (event.type) {
    case "note.added": {
      const { text, risks, files = [], attention } = event.data;
      const facets = attention === "watch" ? (["traps"] as const) : traps(risks);
      return { kind: "note", text: risks ? joined(text, { Risk: risks }) : text, files, facets };
    }
    case "handoff.recorded": {
      const { summary, next, risks, files, workflow, worktree } = event.data;
      const text = joined(summary, { Next: next, Risk: risks });
      const facets: Facet[] = ["changes", "next", ...traps(risks)];
      return { kind: "handoff", text, files, facets, series: workflow ?? worktree };
    }
    case "workflow.started":
      return { kind: "plan", text: [event.data.goal, ...event.data.details.map(plannedText)].join("\n\n") };
    case "_plan.stored":
      return { kind: "plan", text: event.data.rules, series: `plan ${event.data.workflow}` };
    case "phase.added":
    case "_phase.revised":
      return {
        kind: "plan",
        text: plannedText(event.data),
        series: `plan ${event.data.workflow} ${event.data.phase}`,
      };
    case "phase.committed":
    case "workflow.finished": {
      const { summary, why, risks, changed, workflow } = event.data;
      const next = event.type === "workflow.finished" ? event.data.next : null;
      return {
        kind: "phase",
        text: joined(summary, { Why: why, Next: next, Risk: risks }),
        files: changed.paths.slice(0, MAX_FILES),
        facets: ["changes", ...(next === null ? [] : (["next"] as const)), ...traps(risks)],
        ...(event.type === "workflow.finished" ? { series: workflow } : {}),
      };
    }
    case "decision.recorded": {
      const { title, reason, alternatives, constraints, files, effect, paths, commands } = event.data;
      const policy = effect && `${effect} ${[...paths, ...commands].join(", ")}`;
      const text = joined(`${title}, because ${reason}`, {
        "Instead of": alternatives,
        Constraint: constraints,
        Policy: policy,
      });
      const facets: Facet[] = effect === null || effect === "allow" ? ["changes"] : ["changes", "traps"];
      return { kind: "decision", text, files, facets };
    }
    case "decision.asked": {
      const { question, options, files } = event.data;
      return { kind: "question", text: joined(question, { Option: options }), files, facets: ["next"] };
    }
    case "decision.resolved": {
      const { question, answer, reason } = event.data;
      const text = joined(asked(question) ?? "", { Answer: answer, Why: reason });
      return { kind: "decision", text, series: question };
    }
    case "memory.proposed": {
      const { text, files, kind } = event.data;
      return { kind: "memory", text, files, facets: kind === "fact" ? [] : ["traps"] };
    }
    case "memory.commit_quoted":
      return { kind: "commit", text: event.data.message, files: event.data.files, facets: ["changes"] };
    default:
      return { kind: event.type === "agent.prompted" ? "prompt" : "answer", text: event.data.text };
  }
}
