// Finds the ways in which a check asks less of one tree than it did of another.

import { append, compareText, distinct } from "../../kernel/lists.js";
import { counted, firstFew } from "../../kernel/text.js";
import { isUnder } from "../../shared/paths.js";
import type { NamedCheck } from "../checks.js";
import type { Weakening } from "../events.js";
import type { TestResult, TestRun } from "../results/run.js";
import { fullName } from "./declared.js";
import { editedToPass } from "./edited.js";
import { changedPaths, cleaned, languageOf, type Side } from "./files.js";
import { type Fate, type Loss, lostTests } from "./lost.js";
import { type Pairing, pairTests } from "./pairs.js";
import { runs } from "./reach.js";
import { finderOf, type Shortfall, shortfallOf } from "./runs.js";
import { changedSteps, follow, type Launch } from "./scripts.js";
import { changedSettings } from "./settings.js";

export { isTestPath, isWorthKeeping, type Side } from "./files.js";

export interface CheckRuns {
  readonly check: NamedCheck;
  /** A run on the base content, if there was one. */
  readonly before: TestRun | null;
  /** The run on the head content. */
  readonly after: TestRun | null;
}

interface Followed extends CheckRuns {
  readonly launches: readonly Launch[];
  readonly shortfall: Shortfall | null;
}

const MAX_NAMED = 3;
/** For each fate: its kind, how it is told, and whether a runner's output would show it. */
const FATES: Readonly<Record<Fate, readonly ["removed" | "skipped", string, boolean]>> = {
  gone: ["removed", "lost", true],
  uncollected: ["removed", "no longer lets the runner find", true],
  rows: ["removed", "lost cases of", true],
  skipped: ["skipped", "now skips", true],
  focus: ["skipped", "has a new `only` that affects", true],
  inverted: ["skipped", "now expects a failure of", false],
  exit: ["skipped", "now returns early from", false],
  emptied: ["removed", "lost the assertions of", false],
};

export async function weakeningsBetween(
  baseSide: Side,
  headSide: Side,
  checks: readonly CheckRuns[],
): Promise<Weakening[]> {
  const [base, head] = [cleaned(baseSide), cleaned(headSide)];
  const changed = changedPaths(base, head);
  if (changed.length === 0) return [];
  const found: Weakening[] = [];
  const followed: Followed[] = [];
  for (const entry of checks) {
    const { name: check, command } = entry.check;
    const [before, after] = [await follow(base, command), await follow(head, command)];
    const steps = changedSteps(before, after, head);
    if (steps.length > 0) {
      const detail = `What the check "${check}" runs has changed: ${firstFew(
        steps.map(([label]) => label),
        MAX_NAMED,
      )}.`;
      found.push({
        kind: "script",
        check,
        tests: [],
        files: distinct(steps.map(([, file]) => file)),
        detail,
      });
    }
    for (const launch of before.launches)
      for (const { keys, files } of await changedSettings(base, head, launch, changed)) {
        const detail = `The test settings in ${files.join(" and ")} have changed: ${keys.join(", ")}.`;
        found.push({ kind: "settings", check, tests: [], files, detail });
      }
    followed.push({ ...entry, launches: before.launches, shortfall: shortfallOf(entry.before, entry.after) });
  }

  const pairing = await pairTests(base, head, changed);
  const losses = await lostTests(
    base,
    head,
    changed,
    pairing,
    followed.flatMap(({ launches }) => launches),
  );
  const confirmed = withoutRefuted(losses, pairing, followed);
  const all = [
    ...found,
    ...told(confirmed, followed),
    ...followed.flatMap((each) => unexplained(each, confirmed, pairing)),
  ];
  return [...new Map(all.map((weakening) => [`${weakening.check} ${weakening.detail}`, weakening])).values()];
}

/** Drops what the source suggests and the runs disprove. */
function withoutRefuted(losses: readonly Loss[], { added }: Pairing, checks: readonly Followed[]): Loss[] {
  const testing = checks.filter(
    ({ launches, before, after }) => launches.length > 0 || (before ?? after) !== null,
  );
  const isIntact = ({ shortfall }: Followed): boolean =>
    shortfall !== null &&
    (shortfall.isByName
      ? shortfall.missing.length + shortfall.skipped.length === 0
      : added.length === 0 && shortfall.fewer === 0 && shortfall.moreSkipped <= 0);
  const isAllIntact = testing.length > 0 && testing.every(isIntact);
  return losses.filter(({ fate }) => !(isAllIntact && FATES[fate][2]));
}

function told(losses: readonly Loss[], checks: readonly Followed[]): Weakening[] {
  const groups = new Map<string, Loss[]>();
  for (const loss of losses) append(groups, `${loss.test.file} ${loss.fate}`, loss);
  return [...groups]
    .sort(([one], [other]) => compareText(one, other))
    .map(([, group]) => {
      const {
        fate,
        test: { file },
      } = group[0] as Loss;
      const tests = distinct(group.map(({ test }) => fullName(test)));
      const owner = checks.find(({ launches }) =>
        launches.some((launch) => runs(launch, file) && isUnder(file, launch.folder)),
      );
      const [kind, verb] = FATES[fate];
      const detail = `${file} ${verb} ${counted(tests.length, "test")}: ${listed(tests)}.`;
      return { kind, check: owner?.check.name ?? null, tests, files: [file], detail };
    });
}

/** What the runs show and the source does not, such as a lost row of a table or a skip that is decided at run time. */
function unexplained(
  { check: { name: check }, shortfall }: Followed,
  losses: readonly Loss[],
  { pairs, added }: Pairing,
): Weakening[] {
  if (shortfall === null) return [];
  const weakening = (
    kind: "removed" | "skipped",
    count: number,
    results: readonly TestResult[],
  ): Weakening[] => {
    const tests = distinct(results.map(({ name }) => name)).sort(compareText);
    const names = tests.length > 0 ? `: ${listed(tests)}` : "";
    const detail = `The check "${check}" ${kind === "removed" ? "no longer runs" : "now skips"} ${counted(count, "test")}${names}.`;
    return count > 0 ? [{ kind, check, tests, files: [], detail }] : [];
  };
  if (!shortfall.isByName) {
    if (losses.length > 0) return [];
    // A test that is new may be skipped, and may hide one that stopped running.
    const skipped = shortfall.moreSkipped - added.length;
    return skipped > 0 ? weakening("skipped", skipped, []) : weakening("removed", shortfall.fewer, []);
  }
  const [findLost, findAdded] = [finderOf(losses.map(({ test }) => test)), finderOf(added)];
  const isUntold = (test: TestResult): boolean => findLost(test).length === 0;
  const [missing, skipped] = [shortfall.missing.filter(isUntold), shortfall.skipped.filter(isUntold)];
  const findKept = finderOf(pairs.values());
  const renamed = shortfall.fresh.filter((test) => findAdded(test).length === 0 || findKept(test).length > 0);
  // A file that fails to load is reported as one test.
  const gone = missing.filter(({ name }) => languageOf(name) === undefined);
  return [
    ...weakening("removed", gone.length - renamed.length, gone),
    ...weakening("skipped", skipped.length, skipped),
  ];
}

function listed(tests: readonly string[]): string {
  return firstFew(
    tests.map((name) => `"${name}"`),
    MAX_NAMED,
  );
}

/** For a check that failed on `red`, as `failed` tells, and then passed on `green`. */
export async function redToGreen(
  check: NamedCheck,
  base: Side,
  red: Side,
  green: Side,
  failed: TestRun | null,
): Promise<Weakening[]> {
  const edit = await editedToPass(check, cleaned(base), cleaned(red), cleaned(green), failed);
  if (edit === null) return [];
  const [tests, files] = [edit.tests.sort(compareText), edit.files.sort(compareText)];
  const subject = tests.length > 0 ? ` on ${listed(tests)}` : "";
  const detail = `The check "${check.name}" failed${subject}, and passed after edits to tests or settings alone: ${firstFew(files, MAX_NAMED)}.`;
  return [{ kind: "edited", check: check.name, tests, files, detail }];
}
