import * as Effect from "effect/Effect";
import { NoteAdded } from "../../../projections/handoff/events.js";
import {
  EMPTY_TRAIL,
  isFlagged,
  type Note,
  noteOf,
  type Trail,
  trails,
} from "../../../projections/handoff/state.js";
import type { EventOf } from "../../../projections/kernel/event.js";
import { type Report, reportOf } from "../../../projections/lifecycle/report.js";
import { learntIn } from "../../../projections/memory/relevance.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import {
  chosenWorkflow,
  lastClosed,
  noWorkflow,
  WORKFLOW_VIEWS,
} from "../../../projections/workflow/roster.js";
import { Catalog } from "../../engine/replay/catalog.js";
import type { Point } from "../../engine/replay/filter.js";
import { timeAt } from "../../operation/clock.js";
import { type Op, type OpGen, op, query, withJournal } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import { againstFiles, consult } from "../memory/knowledge.js";
import { readerAt } from "../memory/settings.js";
import { eventsOf } from "../workflow/events.js";
import { plannedWorkflow } from "../workflow/plans.js";

/** Newest first. A trail keeps only the newest notes, so if it has lost any they are read from the log. */
function flaggedNotes(workflow: Workflow, trail: Trail, at?: Point): Op<readonly Note[]> {
  if (trail.noteCount === trail.notes.length + trail.flagged.length) return Effect.succeed(trail.flagged);
  return withJournal(async (journal) => {
    const filter = { types: [NoteAdded.type], ...eventsOf(workflow), at };
    const notes: Note[] = [];
    for await (const batch of journal.reading(new Catalog([NoteAdded])).batches(filter))
      for (const note of (batch as EventOf<typeof NoteAdded>[]).map(noteOf))
        if (isFlagged(note)) notes.push(note);
    return notes.reverse();
  });
}

export const gatherReport = op(function* (
  here: Workspace,
  name: string | undefined,
  at?: Point,
): OpGen<Report> {
  const { worktree } = here;
  const { workflow, trail } = yield* query(
    { ...WORKFLOW_VIEWS, trails },
    (states) => {
      const chosen = chosenWorkflow(states, { ...here.place, workflow: name });
      const subject = chosen ?? states.workflows.get(lastClosed(states.roster, worktree)?.id ?? "");
      if (subject === undefined) throw noWorkflow("There is no workflow yet.");
      return { workflow: subject, trail: states.trails.get(subject.id) ?? EMPTY_TRAIL };
    },
    at,
  );
  const reader = yield* withJournal((journal) => readerAt(here, journal));
  const learnt = yield* consult((knowledge) => learntIn(knowledge, workflow, reader, timeAt(at)), at);
  const flagged = yield* flaggedNotes(workflow, trail, at);
  const memories = againstFiles(here, learnt.memories, at);
  const planned = workflow.status === "open" ? yield* plannedWorkflow(here, workflow.id, at) : workflow;
  return reportOf(planned, { ...trail, flagged }, { ...learnt, memories });
});
