import { NoteAdded } from "../../../projections/handoff/events.js";
import { type Note, noteOf } from "../../../projections/handoff/state.js";
import { noteMarkdown } from "../../../projections/handoff/views.js";
import { draft, type EventOf } from "../../../projections/kernel/event.js";
import { text } from "../fields.js";
import { defineOperation } from "../operation.js";
import { type Recorded, withRedactions } from "../recorded.js";
import { type Steps, withJournal, workspace } from "../session.js";
import { messageFields, ownerOf } from "./message.js";

export const note = defineOperation({
  name: "note",
  description: "Leave a note for whoever works here next",
  example: 'cairn note "The cache must be warm before the first request" --file src/cache.ts',
  input: { text: text("the note"), ...messageFields },
  cli: { positional: ["text"] },
  *run(input): Steps<Recorded & Note> {
    const here = yield* workspace;
    const workflow = (yield* ownerOf(here, input.workflow)) ?? undefined;
    const data = { ...input, workflow, files: input.files?.map((path) => here.pathInTree(path)) };
    const { events, redactions } = yield* withJournal((journal) => journal.append([draft(NoteAdded, data)]));
    return { ...noteOf(events[0] as EventOf<typeof NoteAdded>), redactions };
  },
  text: (added) => withRedactions(added, noteMarkdown(added)),
});
