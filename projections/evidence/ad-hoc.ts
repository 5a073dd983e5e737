// Checks that `cairn.json` does not name. Some runs of them bind the workflow's gates, and some do not.

import { isSameCommand } from "./checks.js";
import type { TestRun } from "./results/run.js";
import type { Receipt } from "./state.js";

export interface AdHocRun {
  readonly command: readonly string[];
  /** Whether the caller gave the name, or it was made from the command. */
  readonly hasOwnName: boolean;
  readonly exitCode: number;
  readonly output: string;
  readonly tests: TestRun | null;
  /** Whether an argument looks like a file, and there is no such file. */
  readonly namesMissingFile: boolean;
}

const NOT_STARTED = [126, 127];
/** How package managers, build tools and interpreters refuse a name that they do not know. */
const UNKNOWN_NAME =
  /missing script|unknown command|no such (?:sub)?command|command "[^"\n]{1,80}" not found|script not found|no rule to make target|python[\d.]*: no module named/i;
const MAX_REFUSAL_LENGTH = 2000;

function testsRun(run: TestRun | null): number {
  return run === null ? 0 : run.passed + run.failed;
}

/** Whether the command never got as far as checking anything. */
function isMistyped({ exitCode, output, tests, namesMissingFile }: AdHocRun): boolean {
  if (exitCode === 0 || testsRun(tests) > 0) return false;
  const isShort = output.length < MAX_REFUSAL_LENGTH;
  return NOT_STARTED.includes(exitCode) || (isShort && (namesMissingFile || UNKNOWN_NAME.test(output)));
}

/** A name stays required once a real run has had it. A command with no name is required only if no check is declared. */
export function isOneOff(run: AdHocRun, previous: Receipt | undefined, hasDeclaredChecks: boolean): boolean {
  if (previous !== undefined && !previous.details?.isOneOff) return false;
  return isMistyped(run) || (!run.hasOwnName && hasDeclaredChecks);
}

/** The command that this run displaces, or none. A new command may take over if it runs the old one's `tests`. */
export function replacedBy(
  run: AdHocRun,
  previous: Receipt | undefined,
  tests: TestRun | null,
): readonly string[] {
  if (previous === undefined || previous.details?.isOneOff || previous.erased) return [];
  const first = previous.details?.replaced.length ? previous.details.replaced : previous.command;
  if (isSameCommand(first, run.command)) return [];
  return first === previous.command && runsAllOf(run.tests, tests) ? [] : first;
}

function runsAllOf(run: TestRun | null, earlier: TestRun | null): boolean {
  if (run === null || earlier === null || testsRun(earlier) === 0 || testsRun(run) < testsRun(earlier))
    return false;
  if (!run.isComplete) return run.runner === earlier.runner;
  const ran = new Set(run.tests.filter(({ status }) => status !== "skipped").map(({ name }) => name));
  return earlier.tests.every(({ name, status }) => status === "skipped" || ran.has(name));
}
