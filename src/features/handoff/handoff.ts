import type * as Schema from "effect/Schema";
import { HandoffRecorded } from "../../../projections/handoff/events.js";
import { type Handoff, handoffOf } from "../../../projections/handoff/state.js";
import { handoffMarkdown } from "../../../projections/handoff/views.js";
import { attempt, record, type Steps, workspace } from "../../operation/context.js";
import { text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, withRedactions } from "../../operation/recorded.js";
import { termsFields } from "../delegation/fields.js";
import type { HandoffPack } from "../delegation/pack.js";
import { currentTree, markTree } from "../evidence/trees.js";
import { ownerOf } from "../workflow/owner.js";
import { messageFields } from "./message.js";

const fields = { summary: text("where the work stands"), next: text("what to do next"), ...messageFields };

function* write(input: Schema.Struct.Type<typeof fields>): Steps<Recorded & Handoff> {
  const here = yield* workspace;
  const { summary, next, files = [], risks = [], attention = "note" } = input;
  const workflow = yield* ownerOf(here, input.workflow);
  const tree = yield* markTree(yield* currentTree(here));
  const paths = files.map((path) => here.pathInTree(path));
  const data = { workflow, worktree: here.worktree, summary, next, files: paths, risks, attention, tree };
  const { event, redactions } = yield* record(HandoffRecorded, data);
  return { ...handoffOf(event), redactions };
}

export const handoff = defineOperation({
  name: "handoff",
  description: "Record where you stopped, for the next agent's brief",
  example: 'cairn handoff --summary "The form is done" --next "Wire up the session cookie"',
  input: { ...fields, ...termsFields },
  *run(input): Steps<Recorded & Handoff & { readonly pack?: HandoffPack }> {
    if (!Object.keys(termsFields).some((name) => input[name as keyof typeof input]))
      return yield* write(input);
    const { handOver } = yield* attempt(() => import("../delegation/pack.js"));
    return yield* handOver(input, () => write(input));
  },
  text: (written) =>
    withRedactions(written, handoffMarkdown(written), ...(written.pack ? ["", written.pack.prompt] : [])),
});
