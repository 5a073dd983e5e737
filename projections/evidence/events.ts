// These shapes are stored, and never change.

import * as Schema from "effect/Schema";
import { shellWords } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text } from "../shared/schema.js";
import { describeObserver, describeOutcome, describeTests } from "./views.js";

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

/** A receipt: this command ran on this content. Cairn itself ran it, unless its details say that it was observed. */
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

const TestCounts = Schema.Struct({
  runner: Text,
  passed: Schema.Int,
  failed: Schema.Int,
  skipped: Schema.Int,
});
export type TestCounts = typeof TestCounts.Type;

const TestFailure = Schema.Struct({
  name: Schema.String,
  file: Schema.NullOr(Schema.String),
  message: Schema.NullOr(Schema.String),
});
export type TestFailure = typeof TestFailure.Type;

/** What the check of a receipt could see, and what its tests did. It follows the receipt in the same commit. */
export const CheckDetailed = builtInEvent("_check.detailed", {
  facts: {
    receipt: Text,
    name: Text,
    workflow: Schema.NullOr(Text),
    worktree: Text,
    /** The blob that lists the files before the run. */
    listing: Text,
    /** The fingerprint of the files that the check depends on. */
    scope: Text,
    /** A digest of those of them whose bytes on the disk are not what git would store. */
    bytes: Schema.String,
    /** Whether none of them changed during the run, even for a while. */
    isSteady: Schema.Boolean,
    /** No gate requires the check because of this run. */
    isOneOff: Schema.Boolean,
    /** Null if no test runner was recognised. */
    tests: Schema.NullOr(TestCounts),
    /** The blob with each test's result. */
    results: Schema.NullOr(Text),
    /** After a failure, the blob with the uncommitted tests and settings. */
    sources: Schema.NullOr(Text),
    /** The agent in whose shell the check ran, if Cairn only observed it. */
    observedIn: Schema.optionalKey(Text),
  },
  words: {
    /** The workflow's plan file, on which no check depends. */
    plan: Schema.NullOr(Schema.String),
    /** The first few files that changed during the run. */
    unsteady: Schema.Array(Schema.String),
    /** The first few. */
    failures: Schema.Array(TestFailure),
    /** The files whose edits alone have turned this check from red to green, in this run or an earlier one. */
    suspects: Schema.Array(Schema.String),
    /** What first ran under this name, if `cairn.json` does not name it and this run does not stand in for that. */
    replaced: Command,
  },
  describe: (details) => `${details.name}: ${describeTests(details.tests)}${describeObserver(details)}`,
  blobs: ({ results, sources }) => [results ?? [], sources ?? []].flat(),
});

/** A way in which a check asks less than it did. */
export const Weakening = Schema.Struct({
  kind: Schema.Literals(["command", "script", "settings", "removed", "skipped", "edited"]),
  /** Null if no check is known to run the tests. */
  check: Schema.NullOr(Schema.String),
  tests: Schema.Array(Schema.String),
  files: Schema.Array(Schema.String),
  /** One plain sentence, which is the same for the same change. */
  detail: Schema.String,
  /** For a script or settings, the ids of `files`, so that a reason holds only for that content. */
  ids: Schema.optionalKey(Schema.String),
});
export type Weakening = typeof Weakening.Type;
