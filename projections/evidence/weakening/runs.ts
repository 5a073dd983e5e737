// What two runs of one check show about its tests.

import { append } from "../../kernel/lists.js";
import type { TestResult, TestRun } from "../results/run.js";
import type { DeclaredTest } from "./declared.js";

export interface Shortfall {
  /** The tests that ran before and did not now, if the runs name them. */
  readonly missing: readonly TestResult[];
  readonly skipped: readonly TestResult[];
  /** The tests that ran only now. */
  readonly fresh: readonly TestResult[];
  /** How many fewer tests ran. Negative if more did. */
  readonly fewer: number;
  readonly moreSkipped: number;
  readonly isByName: boolean;
}

const plain = (name: string): string => name.replace(/[\s_]+/g, " ").trim();
const PLACEHOLDER = /%[a-z#]|\$\{[^{}]*\}|\$[\w.]+/;

/** Finds the declared tests that a runner's name may stand for. Runners join groups and cases in many ways. */
export function finderOf(tests: Iterable<DeclaredTest>): (result: TestResult) => DeclaredTest[] {
  const byTitle = new Map<string, DeclaredTest[]>();
  const templates: [DeclaredTest, string[]][] = [];
  for (const test of tests) {
    append(byTitle, plain(test.title), test);
    if (PLACEHOLDER.test(test.title)) templates.push([test, plain(test.title).split(PLACEHOLDER)]);
  }
  return ({ name, file }) => {
    const whole = plain(name);
    const parts = whole
      .replace(/\[.*/s, "")
      .split(/ [>›] |::|\//)
      .reverse();
    const titles = [whole.split(/ [>›] /).at(-1) ?? "", whole, ...parts];
    const isThere = (test: DeclaredTest): boolean =>
      file === null ||
      test.file.endsWith(".rs") ||
      `/${file}`.endsWith(`/${test.file}`) ||
      test.file.endsWith(`/${file}`);
    const named = titles
      .map((title) => byTitle.get(title)?.filter(isThere) ?? [])
      .find((found) => found.length > 0);
    const found =
      named ??
      templates
        .filter(([test, pieces]) => isThere(test) && pieces.every((piece) => whole.includes(piece)))
        .map(([test]) => test);
    const inGroup = found.filter(({ groups }) => groups.every((group) => whole.includes(plain(group))));
    return inGroup.length > 0 ? inGroup : found;
  };
}

/** In Codex's sandbox, Node's runner cannot hear its child processes, and reports each file as one test. */
function namesOnlyFiles({ tests }: TestRun): boolean {
  return tests.length > 0 && tests.every(({ name }) => /^\S+\.[cm]?[jt]s$/.test(name));
}

/** Null if the runs cannot be compared. A run that failed may have stopped early. */
export function shortfallOf(before: TestRun | null, after: TestRun | null): Shortfall | null {
  if (before === null || after === null || before.runner !== after.runner || after.failed > 0) return null;
  if (!after.isComplete && after.passed + after.skipped === 0) return null;
  if (namesOnlyFiles(before) !== namesOnlyFiles(after)) return null;
  const titleOf = ({ name }: TestResult): string => name.split(/ > |::/).at(-1) ?? name;
  const ran = (run: TestRun): TestResult[] => run.tests.filter(({ status }) => status !== "skipped");
  const without = (tests: readonly TestResult[], others: readonly TestResult[]): TestResult[] => {
    let [left, right] = [tests, others];
    for (const keyOf of [(test: TestResult) => `${test.file} ${test.name}`, titleOf]) {
      const waiting = new Map<string, TestResult[]>();
      for (const test of right) append(waiting, keyOf(test), test);
      left = left.filter((test) => waiting.get(keyOf(test))?.pop() === undefined);
      right = [...waiting.values()].flat();
    }
    return [...left];
  };
  const isByName = before.isComplete && after.isComplete;
  const idle = (run: TestRun): TestResult[] => run.tests.filter(({ status }) => status === "skipped");
  const absent = after.isComplete ? without(ran(before), ran(after)) : [];
  const missing = without(absent, without(idle(after), idle(before)));
  const isMissing = new Set(missing);
  return {
    missing,
    skipped: absent.filter((test) => !isMissing.has(test)),
    fresh: isByName ? without(ran(after), ran(before)) : [],
    fewer: before.passed + before.failed - after.passed,
    moreSkipped: after.skipped - before.skipped,
    isByName,
  };
}
