// These shapes are stored, and never change.
import * as Schema from "effect/Schema";
import { shellWords } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text } from "../shared/schema.js";
import { describeOutcome } from "./views.js";

export const Command = Schema.Array(Schema.String);

/** A working tree's content: its fingerprint, and the blob that lists its files. */
export const TreeMark = Schema.Struct({ fingerprint: Text, listing: Text });
export type TreeMark = typeof TreeMark.Type;

export const Outcome = Schema.Literals(["passed", "failed", "timed_out", "interrupted"]);
export type Outcome = typeof Outcome.Type;

export const CheckState = Schema.Literals(["fresh", "stale", "failed", "missing"]);
export type CheckState = typeof CheckState.Type;

/** What an agent says happened. It is shown as a claim, and satisfies no gate. */
export const Claim = Schema.Struct({
  status: Schema.Literals(["passed", "failed", "not_run", "unknown"]),
  text: Text,
});
export type Claim = typeof Claim.Type;

/** A receipt: Cairn itself ran this command on this content. */
export const CheckRan = builtInEvent("check.ran", {
  facts: {
    name: Text,
    workflow: Schema.NullOr(Text),
    worktree: Text,
    outcome: Outcome,
    exitCode: Schema.Int,
    durationMs: Schema.Int,
    before: Text,
    after: Text,
    output: Schema.Struct({ blob: Text, bytes: Schema.Int, isCut: Schema.Boolean }),
  },
  words: { command: Command, folder: Text },
  describe: (run) => `${run.name} ${describeOutcome(run)}: ${shellWords(run.command)}`,
  blobs: ({ output }) => [output.blob],
});
