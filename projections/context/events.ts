// These shapes are stored, and never change.
// `manifest` is the hash of the manifest that was in force.
import * as Schema from "effect/Schema";
import { counted } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";

const maybe = Schema.NullOr(Text);

export const LeakSeverity = Schema.Literals(["low", "medium", "high"]);

/** The hash of each declared document, as the state that drift is measured from. */
export const SnapshotTaken = builtInEvent("context.snapshot_taken", {
  facts: { worktree: Text, manifest: Text, bytes: Schema.Int },
  words: { files: Schema.Array(Schema.Struct({ path: Text, digest: Text })) },
  describe: ({ files }) => counted(files.length, "document"),
});

/** A file is to hold `blob`, once `question` is approved. `base` is its hash as it was, or null if it is new. */
export const ChangePlanned = builtInEvent("context.change_planned", {
  facts: { hash: Text, manifest: maybe, base: maybe, blob: Text, question: Text },
  words: { path: Text, summary: Text },
  describe: ({ hash, path, summary }) => `${hash.slice(0, 12)}, ${path}: ${summary}`,
  blobs: ({ blob }) => [blob],
});

/** A receipt: Cairn wrote what the plan holds, on the answer `approval`. */
export const ChangeApplied = builtInEvent("context.change_applied", {
  facts: { hash: Text, worktree: Text, approval: Text, before: maybe, after: Text },
  words: {},
  describe: ({ hash, approval }) => `${hash.slice(0, 12)}, approved in ${approval}`,
});

/** What an agent made of its context in one task. A leak is context that it should not have been given. */
export const ContextUsed = builtInEvent("context.used", {
  facts: {
    manifest: Text,
    agent: Text,
    roles: Texts,
    memories: Texts,
    receipt: maybe,
    leak: Schema.NullOr(LeakSeverity),
    tokens: Schema.NullOr(Schema.Int),
    promotions: Texts,
  },
  words: { task: Text, sources: Texts, benefits: Texts, leaked: maybe, missingCapability: maybe },
  describe: ({ agent, task, leak }) => `${agent}: ${task}${leak === null ? "" : ` (${leak} leak)`}`,
});

/** The check that holds a leak's regression test has run. */
export const LeakTested = builtInEvent("context.leak_tested", {
  facts: { use: Text, receipt: Text, hasPassed: Schema.Boolean },
  words: {},
  describe: ({ use, receipt, hasPassed }) => `${use}: ${receipt} ${hasPassed ? "passed" : "failed"}`,
});

export const CONTEXT_EVENTS = [SnapshotTaken, ChangePlanned, ChangeApplied, ContextUsed, LeakTested] as const;
