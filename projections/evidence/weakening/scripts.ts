// Follows a check's command through package scripts, make targets and script files, to the runners that it starts.

import { objectOf, parseObject } from "../../kernel/json.js";
import { append, distinct } from "../../kernel/lists.js";
import { shellWords } from "../../kernel/text.js";
import { fitsWildcard, foldersAbove } from "../../shared/paths.js";
import { programOf, simpleCommands } from "../../shared/shell.js";
import { testsIn } from "./declared.js";
import { folderOf, hasTestName, isInert, languageOf, nameOf, resolved, type Side } from "./files.js";
import { spelling, tokensOf } from "./tokens.js";

export type Runner = "vitest" | "jest" | "mocha" | "ava" | "node" | "pytest" | "go" | "cargo";

export interface Launch {
  readonly runner: Runner;
  readonly folder: string;
  readonly flags: readonly string[];
}

export interface Step {
  readonly file: string;
  /** The same for two spellings of one script. */
  readonly meaning: string;
  /** The test files that it names, which may grow in number. */
  readonly tests: readonly string[];
}

export interface Trail {
  /** By a description, such as `the script "test" in package.json`. */
  readonly steps: Map<string, Step>;
  readonly launches: Launch[];
  readonly unreadable: Set<string>;
}

const RUNNERS: readonly (readonly [RegExp, Runner])[] = [
  [/^vitest(?:\.mjs)? /, "vitest"],
  [/^(?:jest(?:\.js)?|react-scripts test) /, "jest"],
  [/^_?mocha(?:\.js)? /, "mocha"],
  [/^ava /, "ava"],
  [/^--test /, "node"],
  [/^(?:py\.?test|tox) /, "pytest"],
  [/^(?:(?:go|richgo|GO\W?) test$|gotestsum )/, "go"],
  [/^cargo (?:test|nextest|\+.*)$/, "cargo"],
];
const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|zx|python[\d.]*)$/;
const FOLDER_FLAG = /^(?:-C|--prefix|--dir|--cwd|--directory)$/;
const WORKSPACE_FLAG = /^(?:-w|--workspace|-F|--filter|workspace)$/;
/** Flags that only change what is reported. */
const REPORTING =
  /(?<= |^)(?:--(?:test-)?reporters?(?:-[a-z]+)?[= ]\S+|--(?:cov|cov-report|junit-?xml|durations|tb|capture)[= ][^-\s]\S*|-R \S+|-p no:(?:logging|cacheprovider)|--?(?:no-|experimental-test-)?(?:cov|cover\w*|colou?rs?|verbose|silent|quiet|showlocals|outputFile)(?:[.=-]\S*)?|-[vq]+|-r[a-zA-Z]{1,2}(?<!-run))(?= |$)/g;

export function withoutReporting(line: string): string[] {
  return line.replace(/\s+/g, " ").replace(REPORTING, "").split(" ").filter(Boolean);
}

export async function follow(side: Side, command: readonly string[]): Promise<Trail> {
  const trail: Trail = { steps: new Map(), launches: [], unreadable: new Set() };
  const read = async (path: string): Promise<string> => {
    const text = await side.read(path);
    if (text === undefined) trail.unreadable.add(path);
    return text ?? "";
  };
  const step = async (label: string, file: string, script: string, folder: string): Promise<void> => {
    if (trail.steps.has(label)) return;
    const plain = script.replace(/\\\n|(?<=^|\s)#.*/g, " ").replace(/["']/g, "");
    const words = withoutReporting(plain.trim().replace(/\s+/g, (gap) => (gap.includes("\n") ? " ; " : " ")));
    const isTest = (word: string, at: number): boolean =>
      hasTestName(word) &&
      !/[*=!]/.test(word) &&
      !/^-.*(?:exclude|ignore|deselect)/i.test(words[at - 1] ?? "");
    const tests = words.filter(isTest).map((word) => resolved(folder, word));
    const meaning = words.filter((word, at) => !isTest(word, at)).join(" ");
    trail.steps.set(label, { file, meaning, tests });
    await run(script, folder);
  };

  const runPackage = async (words: readonly string[], from: string): Promise<void> => {
    const values = (flag: RegExp): string[] => words.filter((_, at) => flag.test(words[at - 1] ?? ""));
    const [start, chosen] = [resolved(from, values(FOLDER_FLAG)[0] ?? "."), values(WORKSPACE_FLAG)];
    const names = words
      .filter((word, at) => at > 0 && !word.startsWith("-") && !FOLDER_FLAG.test(words[at - 1] ?? ""))
      .filter((word) => !chosen.includes(word) && !/^(?:run|run-script|workspaces?|foreach)$/.test(word));
    const isOne = /^(?:p?npm|yarn|bun)$/.test(programOf(words));
    const wanted = (isOne ? names.slice(0, 1) : names).map(wildcardFor);
    const isAll = words.some((word) => /^(?:-r|--recursive|-ws|(?:--)?workspaces|turbo|lerna)$/.test(word));
    const manifests = foldersAbove(`${start}/.`).map((folder) => resolved(folder, "package.json"));
    const own = manifests.filter((path) => side.ids.has(path)).slice(0, 1);
    const members = (): string[] =>
      [...side.ids.keys()].filter((path) => path.endsWith("/package.json") && !isInert(path));
    for (const file of isAll || chosen.length > 0 ? members() : own) {
      const manifest = objectOf(parseObject(await read(file)));
      const fits = (filter: string): boolean =>
        [String(manifest.name), folderOf(file)].some((name) => fitsWildcard(resolved(".", filter), name));
      if (chosen.length > 0 && !chosen.some(fits)) continue;
      for (const [name, script] of Object.entries(objectOf(manifest.scripts))) {
        const spellings = [name, name.replace(/^(?:pre|post)/, "")];
        const isRun = wanted.some((each) => spellings.some((one) => fitsWildcard(each, one)));
        // What `npm init` writes runs no test, so replacing it weakens nothing.
        if (isRun && typeof script === "string" && !script.includes("no test specified"))
          await step(`the script "${name}" in ${file}`, file, script, folderOf(file));
      }
    }
  };

  const runMake = async (words: readonly string[], from: string): Promise<void> => {
    const folder = resolved(from, words.find((_, at) => FOLDER_FLAG.test(words[at - 1] ?? "")) ?? ".");
    const names = [words[words.indexOf("-f") + 1 || -1] ?? "GNUmakefile", "makefile", "Makefile"];
    const file = names.map((name) => resolved(folder, name)).find((path) => side.ids.has(path));
    if (file === undefined) return;
    const makefile = await read(file);
    const rules = rulesIn(makefile);
    const flags = makefile.match(
      /^(?:export )?(?:GOFLAGS|PYTEST_ADDOPTS|NODE_OPTIONS|MAKEFLAGS|SHELL)\b.*/gm,
    );
    if (flags !== null) await step(`the variables in ${file}`, file, flags.join("\n"), folder);
    const named = words.slice(1).filter((word) => rules.has(word));
    const targets = new Set(
      named.length > 0 ? named : [...rules.keys()].filter((name) => name[0] !== ".").slice(0, 1),
    );
    if (rules.has(".IGNORE")) targets.add(".IGNORE");
    for (const target of targets) {
      const [needs = "", ...recipe] = rules.get(target) ?? [];
      for (const need of needs.split(/\s+/)) if (rules.has(need)) targets.add(need);
      await step(`the target "${target}" in ${file}`, file, recipe.join("\n"), folder);
    }
  };

  const run = async (script: string, start: string): Promise<void> => {
    let folder = start;
    for (const command of simpleCommands(script)) {
      const words = command.words.flatMap((word) =>
        /^--[\w-]+=/.test(word) ? word.split(/=(.*)/s, 2) : word,
      );
      const program = programOf(words);
      if (program === "cd" && !words[1]?.includes("$")) folder = resolved(folder, words[1] ?? ".");
      for (const [at, word] of words.entries()) {
        const [, runner] =
          RUNNERS.find(([name]) => name.test(`${nameOf(word)} ${words[at + 1] ?? ""}`)) ?? [];
        if (runner !== undefined) trail.launches.push({ runner, folder, flags: words.slice(at + 1) });
      }
      const manager = words.findIndex((word) =>
        /^(?:p?npm|yarn|bun|run-[sp]|npm-run-all|concurrently|turbo|lerna|--run)$/.test(word),
      );
      if (manager !== -1) await runPackage(words.slice(manager), folder);
      if (/^g?make$/.test(program)) await runMake(words, folder);
      const paths = (
        INTERPRETER.test(program) ? words.slice(1) : words.slice(0, 1).filter((word) => word.includes("/"))
      )
        .map((word) => resolved(folder, word))
        .filter((path) => side.ids.has(path));
      for (const file of words.includes("--test") || words.includes("-m") ? [] : paths.slice(0, 1)) {
        const [language, text] = [languageOf(file), await read(file)];
        if (language === undefined) await step(file, file, text, folder);
        else if (!hasTestName(file) && testsIn(file, text).length === 0)
          trail.steps.set(file, { file, meaning: spelling(tokensOf(text, language)), tests: [] });
      }
    }
  };
  await run(shellWords(command), ".");
  return trail;
}

/** pnpm takes a regular expression. It is not run, since it could be slow: its plain start stands for it. */
function wildcardFor(script: string): string {
  const [, anchor, start] = /^\/(\^?)([\w:-]*).*\/$/.exec(script) ?? [];
  if (start !== undefined) return `${anchor ? "" : "*"}${start}*`;
  return script === "t" ? "test" : script.replace(/^npm:/, "");
}

/** Each target's prerequisites, then the lines of its recipe, with variables filled in. */
function rulesIn(makefile: string): Map<string, string[]> {
  const lines = makefile.replaceAll("\\\n", " ").split("\n");
  const variables = new Map([["MAKE", ["make"]]]);
  for (const line of lines) {
    const [, name, value = ""] = /^(?:export )?(\w+)\s*[:?+]{0,2}=([^#]*)/.exec(line) ?? [];
    if (name !== undefined) append(variables, name, value.trim());
  }
  const filled = (text: string): string =>
    text.replace(/\$[({](\w+)[)}]/g, (whole, name: string) => variables.get(name)?.join(" ") ?? whole);
  const rules = new Map<string, string[]>();
  let targets: string[] = [];
  for (const line of lines.map((each) => filled(filled(each)))) {
    const [, names, needs = "", recipe = ""] = /^([^\s#:=][^#:=]*):(?!:?=)([^#;]*);?([^#]*)/.exec(line) ?? [];
    if (names !== undefined) targets = distinct(names.trim().split(/\s+/));
    for (const target of targets) {
      if (names !== undefined) rules.set(target, [`${rules.get(target)?.[0] ?? ""} ${needs}`, recipe]);
      else if (line.startsWith("\t")) append(rules, target, line.replace(/^\t@?/, ""));
    }
  }
  return rules;
}

/** The steps that differ, each with its file. A check that had no script before has lost nothing. */
export function changedSteps(before: Trail, after: Trail, head: Side): [label: string, file: string][] {
  const files = new Set([...before.steps.values()].map(({ file }) => file));
  if (before.unreadable.size + after.unreadable.size > 0 && files.size === 0) return [];
  const changed = [...new Map([...before.steps, ...after.steps])].filter(([label, { file }]) => {
    const [old, now] = [before.steps.get(label), after.steps.get(label)];
    if (before.unreadable.has(file) || after.unreadable.has(file)) return false;
    if (old === undefined) return files.has(file);
    if (now === undefined) return after.unreadable.size === 0;
    const named = new Set(now.tests);
    const isNarrowed =
      old.tests.length === 0
        ? named.size > 0
        : old.tests.some((test) => head.ids.has(test) && !named.has(test));
    return old.meaning !== now.meaning || isNarrowed;
  });
  return changed.map(([label, { file }]) => [label, file]);
}
