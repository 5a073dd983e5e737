// A receipt for a check that an agent runs in its own shell. One hook notes the content before the run, and the next
// records the receipt. Cairn runs nothing.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import type { TreeMark } from "../../../projections/evidence/events.js";
import { TestOutputReader } from "../../../projections/evidence/results/reader.js";
import { checksRunBy } from "../../../projections/evidence/shell-line.js";
import { parseObject } from "../../../projections/kernel/json.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { DAY_MS } from "../../../projections/kernel/time.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { WORKFLOW_VIEWS, workflowHere } from "../../../projections/workflow/roster.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { asBuffer } from "../../engine/log/line.js";
import { unless } from "../../engine/stores/file/errno.js";
import type { Cache } from "../../engine/stores/store.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, CurrentLedger, op, query, setting, workspace } from "../../operation/context.js";
import { Capture } from "../../platform/capture.js";
import { pathToText } from "../../platform/entries.js";
import type { Workspace } from "../../platform/workspace.js";
import { filesOnDisk } from "../evidence/evidence.js";
import { ScopedTree } from "../evidence/scopes.js";
import { checksSetting } from "../evidence/settings.js";
import { listedTree, markTree } from "../evidence/trees.js";
import { changeTime, type ObservedRun, readLines, reportsOf, testsOf } from "./observe.js";
import { recordRun, scopeFor } from "./run.js";

export interface ShellCall {
  readonly agent: string;
  /** The same before and after the call. */
  readonly key: string;
  readonly line: string;
  /** Where the shell was at the start. */
  readonly folder: string;
  /** Absent before the call. Null if its exit status is not known. */
  readonly ending?: ShellEnding | null;
}

export interface ShellEnding {
  readonly exitCode: number;
  readonly output: string;
}

interface Beginning {
  readonly at: number;
  readonly tree: TreeMark;
  readonly line: string;
  readonly names: readonly string[];
}

const BEGINNINGS = "observed";
/** Agents shorten a long output. Claude Code does so without a word, at 30,000 characters. */
const CUT_MARK = /\b(?:chars|characters|tokens|lines|bytes|output)\]? truncated\b|\bOutput too large\b/i;
const CUT_LENGTH = 29_000;

export const observeCall = op(function* (call: ShellCall): OpGen<void> {
  const here = yield* workspace;
  const { cache } = (yield* CurrentLedger).journal.store;
  const checks = yield* setting(checksSetting);
  const name = `${BEGINNINGS}/${sha256Hex(call.key).slice(0, 32)}`;
  const [line, began] = [sha256Hex(call.line), beginningIn(cache, name)];
  if (call.ending === undefined) {
    const isRoot = (folder: string): boolean =>
      unless("ENOENT", "", () => realpathSync.native(resolve(call.folder, folder))) === here.root;
    const names = checksRunBy(call.line, checks, isRoot).map((check) => check.name);
    // Calls without ids can share a key, and only the earliest beginning is before them all.
    if (names.length === 0 || began !== null) return;
    const at = Date.now();
    const tree = (yield* markTree(yield* attempt(() => here.tree()))) as TreeMark;
    forgetAbandoned(cache);
    cache.write(name, Buffer.from(JSON.stringify({ at, tree, line, names } satisfies Beginning)));
    return;
  }
  cache.remove(name);
  // Another hook may have rewritten the command.
  if (call.ending === null || began?.line !== line) return;
  // If several workflows could be meant, the receipt is the worktree's, and counts for each of them.
  const workflow = yield* Effect.catchIf(
    query(WORKFLOW_VIEWS, (states) => workflowHere(states, { ...here.place, workflow: undefined })),
    ({ code }) => code === "AMBIGUOUS_WORKFLOW",
    () => Effect.succeed(null),
  );
  for (const named of checksRunBy(call.line, checks, () => true).filter((check) =>
    began.names.includes(check.name),
  )) {
    const run = yield* runSince(here, workflow, named, began, call.ending);
    const subject = { ...named, named, cwd: here.root, hasOwnName: true, observedIn: call.agent };
    if (run !== null) yield* recordRun(here, workflow, subject, run);
  }
});

function beginningIn(cache: Cache, name: string): Beginning | null {
  const stored = cache.read(name);
  const began = stored && (parseObject(asBuffer(stored).toString()) as Beginning | null);
  return began !== null && Date.now() - began.at < DAY_MS ? began : null;
}

/** A call that was refused or killed has no second hook. */
function forgetAbandoned(cache: Cache): void {
  for (const name of cache.list(BEGINNINGS).map((file) => `${BEGINNINGS}/${file}`))
    if (!name.endsWith(".tmp") && beginningIn(cache, name) === null) cache.remove(name);
}

function* runSince(
  here: Workspace,
  workflow: Workflow | null,
  check: NamedCheck,
  began: Beginning,
  { exitCode, output }: ShellEnding,
): OpGen<ObservedRun | null> {
  const after = yield* attempt(() => here.tree());
  const listed = yield* listedTree(began.tree.listing, after);
  if (listed === null) return null;
  const [before, scope] = [new ScopedTree(listed), scopeFor(check, workflow)];
  const files = yield* filesOnDisk(here, after);
  // Nothing watched the run, so a file that was written at all may have held other content for a while.
  const written = [...files].flatMap(([path, { changedAt }]) =>
    changedAt > began.at ? pathToText(path) : [],
  );
  const changed = distinct([...after.changesSince(listed).map(({ path }) => path), ...written]);

  const reader = new TestOutputReader();
  const capture = new Capture((lines) => readLines(reader, lines));
  for (const line of output.split(/(?<=\n)/)) capture.add("stdout", Buffer.from(line));
  const { text, isCut: isTooLong } = capture.finish();
  const isCut = isTooLong || output.length >= CUT_LENGTH || CUT_MARK.test(output);
  const reports = reportsOf(here, { junit: check.junit, command: check.command, cwd: here.root });
  return {
    outcome: exitCode === 0 ? "passed" : "failed",
    exitCode,
    durationMs: Date.now() - began.at,
    output: { text, bytes: capture.bytes, isCut },
    before,
    after,
    bytes: before.unlikeGit(scope, files).digest,
    unsteady: changed.filter(before.covers(scope)),
    // The counts in a part of the output would look as if tests had been removed.
    tests: testsOf(
      here,
      reports.filter((path) => (changeTime(path) ?? 0) > began.at),
      isCut ? null : reader.finish(),
    ),
  };
}
