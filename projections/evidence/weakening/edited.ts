// Whether a check went from red to green by edits to the base's tests or settings alone.

import { objectOf, parseObject } from "../../kernel/json.js";
import { distinct } from "../../kernel/lists.js";
import type { NamedCheck } from "../checks.js";
import type { TestRun } from "../results/run.js";
import { type DeclaredTest, fullName, testsIn } from "./declared.js";
import {
  changedPaths,
  isProse,
  isSettings,
  isTestPath,
  languageOf,
  mayHoldTests,
  nameOf,
  type Side,
} from "./files.js";
import { contentOf, pairTests } from "./pairs.js";
import { finderOf } from "./runs.js";
import { changedSteps, follow } from "./scripts.js";
import { changedSettings } from "./settings.js";
import { past, spelling, type Token, textAt, tokensOf } from "./tokens.js";

/** A file's code without its comments and layout. In Rust, without its tests too. */
function productIn(path: string, source: string): string {
  const language = languageOf(path);
  if (language === undefined) return source;
  const tokens = tokensOf(source, language);
  // Indentation is meaning in Python.
  const textOf = ({ text, indent }: Token): string => (language === "python" ? `${indent}${text}` : text);
  const kept: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const isAttribute = language === "rust" && textAt(tokens, at) === "#";
    if (
      !isAttribute ||
      !/^\[ (?:cfg |\w+ : : )?test \]$/.test(spelling(tokens.slice(at + 1, past(tokens, at + 1))))
    )
      kept.push(textOf(tokens[at] as Token));
    else {
      while (at < tokens.length && !/^[{;]$/.test(textAt(tokens, at))) at = past(tokens, at);
      at = past(tokens, at) - 1;
    }
  }
  return kept.join(" ");
}

/** The words of a test file that belong to no test: its imports, helpers and shared tables. */
function surroundings(path: string, source: string): Map<string, number> {
  const counts = new Map<string, number>();
  const add = (words: readonly string[], by: number): void => {
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + by);
  };
  add(
    tokensOf(source, languageOf(path) ?? "js").map(({ text }) => text),
    1,
  );
  for (const test of testsIn(path, source)) add([...contentOf(test), test.title, `"${test.title}`], -1);
  return new Map(
    [...counts].filter(
      ([word, count]) => count > 0 && !/^(?:\W+|it|test|def|fn|func|t|testing|T)$/.test(word),
    ),
  );
}

function isWithin(part: readonly string[], whole: readonly string[]): boolean {
  return whole.reduce((at, word) => at + Number(word === part[at]), 0) >= part.length;
}

/** The tests that failed and the files that were edited, or null if the pass was earned or cannot be judged. */
export async function editedToPass(
  check: NamedCheck,
  base: Side,
  red: Side,
  green: Side,
  failed: TestRun | null,
): Promise<{ tests: string[]; files: string[] } | null> {
  const changed = changedPaths(red, green).filter((path) => !isProse(path));
  const [before, after] = [await follow(red, check.command), await follow(green, check.command)];
  const settings = new Set(changedSteps(before, after, green).map(([, file]) => file));
  for (const launch of before.launches)
    for (const { files } of await changedSettings(red, green, launch, changed))
      for (const file of files) settings.add(file);
  for (const path of changed.filter((each) => !isTestPath(each))) {
    const [old, now] = [await red.read(path), await green.read(path)];
    const needs = (text: string | null | undefined): string => {
      const { scripts: _, jest: _j, mocha: _m, ava: _a, ...rest } = objectOf(parseObject(text ?? ""));
      return JSON.stringify(rest);
    };
    if (nameOf(path) === "package.json" && needs(old) !== needs(now)) return null;
    if (settings.has(path) || (isSettings(path) && /^(?:package|cairn)\.json$/.test(nameOf(path)))) continue;
    if (!old || !now || productIn(path, old) !== productIn(path, now)) return null;
  }

  const since = await pairTests(base, red, changedPaths(base, red));
  const edits = await pairTests(red, green, changed);
  const keyOf = (test: DeclaredTest): string => `${test.file} ${fullName(test)}`;
  const origins = new Map([...since.pairs].map(([old, now]) => [keyOf(now), contentOf(old)]));
  const written = new Set(since.added.map(keyOf));
  const touched = [...edits.gone];
  for (const [old, now] of edits.pairs) {
    const [from, to, origin] = [contentOf(old), contentOf(now), origins.get(keyOf(old))];
    const isSame = from.join(" ") === to.join(" ") && old.marks.join() === now.marks.join();
    if (isSame && old.file === now.file) continue;
    // What the base had is all still there, so the fix was to lines that were written since.
    const wasExtended =
      origin !== undefined && origin.length < from.length && isWithin(origin, from) && isWithin(origin, to);
    const isRestored = origin?.join(" ") === to.join(" ") && origin.join(" ") !== from.join(" ");
    if ((wasExtended || isRestored) && now.marks.length <= old.marks.length) written.add(keyOf(old));
    else touched.push(old);
  }
  const old = touched.filter((test) => !written.has(keyOf(test)));

  const isOld = (path: string): boolean => base.ids.has(path) && base.ids.get(path) !== green.ids.get(path);
  const shared = [...settings].filter((path) => base.ids.get(path) !== green.ids.get(path));
  for (const path of changed.filter(
    (each) => !settings.has(each) && (isTestPath(each) || mayHoldTests(each)),
  )) {
    if (!isOld(path)) {
      if (!base.ids.has(path) && /(?:^|\/)(?:conftest\.py$|__mocks__\/)/.test(path)) shared.push(path);
      continue;
    }
    const [one, other] = mayHoldTests(path) ? [await red.read(path), await green.read(path)] : [];
    const [from, to] = [surroundings(path, one ?? ""), surroundings(path, other ?? "")];
    if (!one || !other || from.size !== to.size || [...from].some(([word, count]) => to.get(word) !== count))
      shared.push(path);
  }

  const find = finderOf([...since.pairs.values(), ...since.added, ...edits.pairs.keys(), ...edits.gone]);
  const isFile = ({ name }: { readonly name: string }): boolean =>
    languageOf(name.replace(/ \[.*/s, "")) !== undefined;
  const failures = (failed?.tests ?? []).filter((test) => test.status === "failed" && !isFile(test));
  const isNew = (test: (typeof failures)[number]): boolean => {
    const found = find(test);
    if (found.length > 0) return found.every((each) => written.has(keyOf(each)));
    const isIn = ({ file }: DeclaredTest): boolean => test.file === null || test.file.endsWith(file);
    // A group fails with its tests, and a name that is computed cannot be found in the source.
    return since.added.some(
      (each) =>
        each.groups.includes(test.name.split(" > ").at(-1) ?? "") ||
        (test.file !== null && isIn(each) && !base.ids.has(each.file)),
    );
  };
  const tests =
    failures.length > 0 ? failures.filter((test) => !isNew(test)).map(({ name }) => name) : old.map(fullName);
  const isOnlyOld = failures.length === 0 && written.size === 0;
  const files = distinct([...old.map(({ file }) => file), ...shared]);
  return files.length > 0 && (tests.length > 0 || isOnlyOld) ? { tests: distinct(tests), files } : null;
}
