// What the auditor's page shows, derived from a list of events.
import { asOf, decisionIndex, decisions, type Question, questions } from "../decisions/state.js";
import { receiptsIn } from "../evidence/history.js";
import type { Receipt } from "../evidence/state.js";
import { FindingOpened } from "../graph/events.js";
import { currentFindings, FINDING_VIEWS, type TrackedFinding } from "../graph/findings.js";
import { NoteAdded } from "../handoff/events.js";
import { EMPTY_TRAIL, isFlagged, noteOf, trails } from "../handoff/state.js";
import type { EventDefinition, EventOf, RecordedEvent } from "../kernel/event.js";
import { fold } from "../kernel/projection.js";
import { type Report, reportOf } from "../lifecycle/report.js";
import { learntIn } from "../memory/relevance.js";
import { memory } from "../memory/state.js";
import { type DoubtedDecision, type Knowledge, withDoubts, withStaleFiles } from "../memory/trust.js";
import { board } from "../team/board.js";
import { allTasks, type BoardTask, taskAt } from "../team/queue.js";
import { TASK_STATUSES } from "../team/task.js";
import { WorkflowStarted } from "../workflow/events.js";
import type { Workflow } from "../workflow/model.js";
import { workflows } from "../workflow/state.js";
import { type AuditException, exceptionsIn } from "./exceptions.js";

export interface AuditView {
  readonly exceptions: readonly AuditException[];
  /** Newest first. */
  readonly workflows: readonly Workflow[];
  readonly decisions: readonly DoubtedDecision[];
  readonly questions: readonly Question[];
  readonly tasks: readonly BoardTask[];
  /** The findings that the code still has, in any scanned folder. */
  readonly findings: readonly TrackedFinding[];
  reportOn(workflow: Workflow): Report;
  /** All receipts, whether a gate cites them or not. Newest first. */
  receiptsOf(workflow: Workflow): Receipt[];
}

const ANY_READER = { actor: "", roles: [] };

/** `events` are decoded and in order. Leases and questions are judged by the time of the last one. */
export function auditViewOf(events: readonly RecordedEvent[]): AuditView {
  const all = <Of extends EventDefinition>({ type }: Of): EventOf<Of>[] =>
    events.filter((event) => event.type === type && !event.undecoded) as EventOf<Of>[];
  const now = events.at(-1)?.at ?? "";
  const erased = new Set(events.filter((event) => event.erased).map(({ id }) => id));
  const knowledge: Knowledge = {
    memory: fold(memory, events),
    decisionIndex: fold(decisionIndex, events),
    isErased: (id) => erased.has(id),
  };
  const [byId, byWorkflow] = [fold(workflows, events), fold(trails, events)];
  const findings = {
    known: fold(FINDING_VIEWS.known, events),
    open: fold(FINDING_VIEWS.open, events),
    dismissals: fold(FINDING_VIEWS.dismissals, events),
  };
  const started = new Set(all(WorkflowStarted).map(({ data }) => data.workflow));
  const graphs = new Set(all(FindingOpened).map(({ data }) => data.graph));
  const current = [...graphs].flatMap((graph) => currentFindings(findings, graph));
  return {
    exceptions: exceptionsIn(events),
    workflows: [...started].reverse().flatMap((id) => byId.get(id) ?? []),
    decisions: events
      .flatMap(({ id }) => decisions.get(knowledge.decisionIndex, id) ?? [])
      .map((decision) => withDoubts(knowledge, decision)),
    questions: events
      .flatMap(({ id }) => questions.get(knowledge.decisionIndex, id) ?? [])
      .map((one) => asOf(one, now)),
    tasks: [...allTasks(fold(board, events), TASK_STATUSES)].map((task) => taskAt(task, now)),
    findings: [...new Map(current.map((finding) => [finding.id, finding])).values()],
    receiptsOf: ({ id }) =>
      receiptsIn(events)
        .filter(({ workflow }) => workflow === id)
        .reverse(),
    reportOn: (workflow) => {
      const notes = all(NoteAdded).filter(({ data }) => data.workflow === workflow.id);
      const flagged = notes.map(noteOf).filter(isFlagged).reverse();
      const learnt = learntIn(knowledge, workflow, ANY_READER, now);
      const memories = learnt.memories.map((found) => withStaleFiles(found, new Map()));
      const trail = byWorkflow.get(workflow.id) ?? EMPTY_TRAIL;
      return reportOf(workflow, { ...trail, flagged }, { ...learnt, memories });
    },
  };
}
