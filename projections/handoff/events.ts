// These shapes are stored, and never change.
import * as Schema from "effect/Schema";
import { TreeMark } from "../evidence/events.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";

/** What the reader is asked to do: nothing, keep an eye on it, review it, or prove it. */
export const Attention = Schema.Literals(["note", "watch", "review", "proof"]);
export type Attention = typeof Attention.Type;

/** Text for whoever works here next. */
export const NoteAdded = builtInEvent("note.added", {
  facts: { workflow: Schema.optional(Text), attention: Schema.optional(Attention) },
  words: { text: Text, files: Schema.optional(Texts), risks: Schema.optional(Texts) },
  describe: ({ text }) => text,
});

/** Where an agent stopped, and what is to be done next. */
export const HandoffRecorded = builtInEvent("handoff.recorded", {
  facts: {
    workflow: Schema.NullOr(Text),
    worktree: Text,
    attention: Attention,
    tree: Schema.NullOr(TreeMark),
  },
  words: { summary: Text, next: Text, files: Texts, risks: Texts },
  describe: ({ summary, next }) => `${summary} | Next: ${next}`,
});
