// Runs a command, and observes what it could see and what its tests did.

import { readFileSync } from "node:fs";
import { isAbsolute, resolve, sep } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Scope } from "../../../projections/evidence/decide.js";
import { combined, readJUnit, TestOutputReader } from "../../../projections/evidence/results/reader.js";
import type { TestRun } from "../../../projections/evidence/results/run.js";
import { isTestPath } from "../../../projections/evidence/weakening/files.js";
import { distinct } from "../../../projections/kernel/lists.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, CurrentCall, op } from "../../operation/context.js";
import { EditWatch } from "../../platform/edit-watch.js";
import { pathToText, statOf } from "../../platform/entries.js";
import type { CommandResult } from "../../platform/run-command.js";
import { runCommand } from "../../platform/run-command.js";
import { MEBIBYTE } from "../../platform/text-file.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { filesOnDisk } from "../evidence/evidence.js";
import { ScopedTree } from "../evidence/scopes.js";

export interface RunRequest {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly timeoutSeconds: number | undefined;
  readonly scope: Scope;
  /** The JUnit report that `cairn.json` names. */
  readonly junit: string | undefined;
}

export interface ObservedRun extends Omit<CommandResult, "output"> {
  /** Not yet redacted. */
  readonly output: { readonly text: string; readonly bytes: number; readonly isCut: boolean };
  readonly before: ScopedTree;
  readonly after: Tree;
  /** A digest of the bytes that git would not store as they are. */
  readonly bytes: string;
  /** The files in its scope that changed during the run, even for a while. */
  readonly unsteady: readonly string[];
  readonly tests: TestRun | null;
}

const MAX_REPORT_BYTES = 256 * MEBIBYTE;

export const observeRun = op(function* (here: Workspace, request: RunRequest): OpGen<ObservedRun> {
  const { command, cwd, timeoutSeconds, scope } = request;
  const { signal, onOutput, inheritsInput = false } = yield* CurrentCall;
  const before = new ScopedTree(yield* attempt(() => here.tree()));
  const files = yield* filesOnDisk(here, before.tree);
  const reports = reportsOf(here, request).map((path) => ({ path, changedAt: changeTime(path) }));
  const reader = new TestOutputReader();

  const watch = new EditWatch(here, files, isTestPath);
  const { output, ...result } = yield* attempt((interruption) =>
    runCommand({
      command,
      cwd,
      timeoutSeconds,
      signals: [signal, interruption],
      inheritsInput,
      onOutput,
      onLines: (lines) => readLines(reader, lines),
    }).finally(() => watch.close()),
  );
  const after = yield* attempt(() => here.tree());
  const filesAfter = yield* filesOnDisk(here, after);
  const rewritten = [...files]
    .filter(([path, { entry }]) => filesAfter.get(path)?.entry !== entry)
    .map(([path]) => path);
  const changed = [
    ...after.changesSince(before.tree).map(({ path }) => path),
    ...[...rewritten, ...watch.undone(filesAfter)].map(pathToText),
  ];

  const printed = { ...output.finish(), bytes: output.bytes };
  // A report that the run did not write is an earlier run's.
  const written = reports.filter(({ path, changedAt }) => ![changedAt, null].includes(changeTime(path)));
  return {
    ...result,
    output: printed,
    before,
    after,
    bytes: before.unlikeGit(scope, files).digest,
    unsteady: distinct(changed).filter(before.covers(scope)),
    tests: testsOf(
      here,
      written.map(({ path }) => path),
      reader.finish(),
    ),
  };
});

export function readLines(reader: TestOutputReader, lines: Buffer): void {
  for (const line of stripVTControlCharacters(lines.toString())
    .replace(/\r?\n$/, "")
    .split(/\r?\n/))
    reader.line(line);
}

/** From the JUnit reports that a run wrote, else from what it printed. */
export function testsOf(
  here: Workspace,
  reports: readonly string[],
  printed: TestRun | null,
): TestRun | null {
  const reported = combined(reports.flatMap((path) => readJUnit(readFileSync(path, "utf8")) ?? []));
  return withTreePaths(here, reported ?? printed);
}

/** Some runners print absolute paths, which differ from one worktree to the next. */
function withTreePaths(here: Workspace, run: TestRun | null): TestRun | null {
  const inTree = (path: string): string => (isAbsolute(path) ? here.pathInTree(path) : path);
  return (
    run && {
      ...run,
      tests: run.tests.map((test) => ({
        ...test,
        name: test.name.replaceAll(`${here.root}${sep}`, ""),
        file: test.file && inTree(test.file),
      })),
    }
  );
}

/** The configured report, else the XML files that the command names. */
export function reportsOf(
  { root }: Workspace,
  { junit, command, cwd }: Pick<RunRequest, "junit" | "command" | "cwd">,
): string[] {
  if (junit !== undefined) return [resolve(root, junit)];
  const words = command.flatMap((argument) => argument.split(/[\s='"]+/));
  return distinct(words.filter((word) => /\.xml$/i.test(word)).map((word) => resolve(cwd, word)));
}

export function changeTime(path: string): number | null {
  const stats = statOf(Buffer.from(path));
  return stats?.isFile() && stats.size <= MAX_REPORT_BYTES ? stats.ctimeMs : null;
}
