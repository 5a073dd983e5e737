import type * as Schema from "effect/Schema";
import { HandoffRecorded } from "../../../projections/handoff/events.js";
import { type Handoff, handoffOf } from "../../../projections/handoff/state.js";
import { handoffMarkdown } from "../../../projections/handoff/views.js";
import type { EventOf } from "../../../projections/kernel/event.js";
import { isElsewhere, roster } from "../../../projections/workflow/roster.js";
import { type OpGen, query, record, workspace } from "../../operation/context.js";
import { text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, withRedactions } from "../../operation/recorded.js";
import { currentTree, markTree } from "../evidence/trees.js";
import { owningWorkflow } from "../workflow/owner.js";
import { messageFields } from "./note.js";

export const handoffFields = {
  summary: text("where the work stands"),
  next: text("what to do next"),
  ...messageFields,
};

export type HandoffInput = Schema.Struct.Type<typeof handoffFields>;

export function* handoffData(input: HandoffInput): OpGen<EventOf<typeof HandoffRecorded>["data"]> {
  const here = yield* workspace;
  const { summary, next, files = [], risks = [], attention = "note" } = input;
  const workflow = yield* owningWorkflow(here, input.workflow);
  // The content of another branch must not pass for the workflow's last known state.
  const isAway =
    workflow !== null &&
    (yield* query({ roster }, (states) => isElsewhere(states.roster, workflow, here.place)));
  const tree = isAway ? null : yield* markTree(yield* currentTree(here));
  const paths = files.map((path) => here.pathInTree(path));
  return { workflow, worktree: here.worktree, summary, next, files: paths, risks, attention, tree };
}

export const handoff = defineOperation({
  name: "handoff",
  description: "Record where you stopped, for the next agent's brief",
  example: 'cairn handoff --summary "The form is done" --next "Wire up the session cookie"',
  mcp: true,
  input: handoffFields,
  *run(input): OpGen<Recorded & Handoff> {
    const { event, redactions } = yield* record(HandoffRecorded, yield* handoffData(input));
    return { ...handoffOf(event), redactions };
  },
  text: (written) => withRedactions(written, handoffMarkdown(written)),
});
