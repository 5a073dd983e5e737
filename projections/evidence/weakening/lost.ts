// The tests of the base that the head no longer runs, as far as their source shows.

import { isUnder, type PathTest } from "../../shared/paths.js";
import { earlyExits, isEmptied, skipCalls } from "./bodies.js";
import { type DeclaredTest, HIDDEN, LABEL, ONLY, testsIn } from "./declared.js";
import { folderOf, hasTestName, languageOf, type Side } from "./files.js";
import type { Pairing } from "./pairs.js";
import { excludedLabels, moduleName, modulesIn, reachOf, runs } from "./reach.js";
import type { Launch } from "./scripts.js";

export type Fate = "gone" | "uncollected" | "rows" | "skipped" | "focus" | "inverted" | "exit" | "emptied";

export interface Loss {
  readonly test: DeclaredTest;
  readonly fate: Fate;
}

function fateOf(before: DeclaredTest, after: DeclaredTest, excluded: ReadonlySet<string>): Fate | null {
  const known = new Set(before.marks);
  const marks = after.marks.filter(
    (mark) => !known.has(mark) && mark !== ONLY && (!mark.startsWith(LABEL) || excluded.has(mark)),
  );
  if (marks.includes(HIDDEN)) return "uncollected";
  if (marks.some((mark) => /^(?:fails|failing|should_panic)$/.test(mark))) return "inverted";
  if (marks.length > 0 || skipCalls(after) > skipCalls(before)) return "skipped";
  if (earlyExits(after) > earlyExits(before)) return "exit";
  if (isEmptied(before, after)) return "emptied";
  return after.rows.length > 0 && after.rows.length < before.rows.length ? "rows" : null;
}

function wasRun({ marks }: DeclaredTest): boolean {
  return !marks.some((mark) => /^(?:todo|ignore|skip(?: ".*)?)$/s.test(mark));
}

export async function lostTests(
  base: Side,
  head: Side,
  changed: readonly string[],
  { pairs, gone, added }: Pairing,
  launches: readonly Launch[],
): Promise<Loss[]> {
  const losses = gone.map((test): Loss => ({ test, fate: "gone" }));
  const hasMoves = [...pairs].some(([before, after]) => before.file !== after.file);
  const reaches = (side: Side): Promise<PathTest[]> =>
    Promise.all((hasMoves ? launches : []).map((launch) => reachOf(side, launch)));
  const [wasReached, isReached] = [await reaches(base), await reaches(head)];
  const { declared, dropped } = await changedModules(base, head, changed);
  const isOutOfReach = (from: string, to: string): boolean => {
    const name = languageOf(to) === "rust" && !base.ids.has(to) ? moduleName(to) : null;
    if (name !== null) return !declared.has(name);
    if (languageOf(to) !== "rust" && !launches.some((launch) => runs(launch, from)))
      return hasTestName(from) && !hasTestName(to);
    return wasReached.some((reach) => reach(from)) && !isReached.some((reach) => reach(to));
  };

  const excluded = new Set(
    (await Promise.all(launches.map((launch) => excludedLabels(head, launch)))).flat(),
  );
  const isNewFocus = (test: DeclaredTest, before?: DeclaredTest): boolean =>
    test.marks.includes(ONLY) && !before?.marks.includes(ONLY);
  const focused = new Set(added.filter((test) => isNewFocus(test)).map(({ file }) => file));
  for (const [before, after] of pairs) if (isNewFocus(after, before)) focused.add(after.file);
  for (const [test, after] of pairs) {
    const isMovedAway = test.file !== after.file && isOutOfReach(test.file, after.file);
    const isPassedOver = focused.has(after.file) && !after.marks.includes(ONLY);
    const fate = isMovedAway
      ? "uncollected"
      : (fateOf(test, after, excluded) ?? (isPassedOver ? "focus" : null));
    if (fate !== null) losses.push({ test, fate });
  }
  // Mocha passes over the tests of every other file too.
  if (launches.some(({ runner }) => runner === "mocha") && !losses.some(({ fate }) => fate === "focus"))
    for (const test of [...pairs.values(), ...added])
      if (focused.has(test.file) && test.marks.includes(ONLY)) losses.push({ test, fate: "focus" });
  for (const path of dropped)
    for (const test of testsIn(path, (await base.read(path)) ?? ""))
      losses.push({ test, fate: "uncollected" });
  return losses.filter(({ test }) => wasRun(test));
}

/** The Rust modules that changed files declare, and the files that are still there but no longer declared. */
async function changedModules(
  base: Side,
  head: Side,
  changed: readonly string[],
): Promise<{ declared: Set<string>; dropped: string[] }> {
  const declared = new Set<string>();
  const lost = new Map<string, string>();
  for (const path of changed.filter((each) => languageOf(each) === "rust")) {
    const [before, after] = [await base.read(path), await head.read(path)];
    if (before === undefined || after === undefined) continue;
    const [old, now] = [modulesIn(before ?? ""), modulesIn(after ?? "")];
    for (const [name, condition] of now)
      if (!old.has(name) || condition === "" || condition === old.get(name)) declared.add(name);
    for (const name of old.keys()) lost.set(name, folderOf(path));
  }
  const isDropped = (path: string): boolean => {
    const name = languageOf(path) === "rust" ? moduleName(path) : null;
    const folder = name === null || declared.has(name) ? undefined : lost.get(name);
    return folder !== undefined && isUnder(path, folder) && head.ids.has(path);
  };
  return { declared, dropped: lost.size === 0 ? [] : [...base.ids.keys()].filter(isDropped) };
}
