import * as Schema from "effect/Schema";
import { Attention, NoteAdded } from "../../../projections/handoff/events.js";
import { type Note, noteOf } from "../../../projections/handoff/state.js";
import { noteMarkdown } from "../../../projections/handoff/views.js";
import { type OpGen, record, workspace } from "../../operation/context.js";
import { files, risks, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, withRedactions } from "../../operation/recorded.js";
import { owningWorkflow } from "../workflow/owner.js";

const attention = Schema.optional(Attention.annotate({ description: "what the reader is asked to do" }));

/** The fields that notes and handoffs share. */
export const messageFields = { files, risks, attention, workflow };

export const note = defineOperation({
  name: "note",
  description: "Leave a note for whoever works here next",
  example: 'cairn note "The cache must be warm before the first request" --file src/cache.ts',
  mcp: true,
  input: { text: text("the note"), ...messageFields },
  cli: { positional: ["text"] },
  *run(input): OpGen<Recorded & Note> {
    const here = yield* workspace;
    const workflow = (yield* owningWorkflow(here, input.workflow)) ?? undefined;
    const data = { ...input, workflow, files: input.files?.map((path) => here.pathInTree(path)) };
    const { event, redactions } = yield* record(NoteAdded, data);
    return { ...noteOf(event), redactions };
  },
  text: (added) => withRedactions(added, noteMarkdown(added)),
});
