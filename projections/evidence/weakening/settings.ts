// A runner's settings, read by meaning, so that their layout and their place do not count.

import { parse as parseToml } from "smol-toml";
import { type JsonRecord, objectOf, objectsOf, parseObject } from "../../kernel/json.js";
import { append, compareText, distinct } from "../../kernel/lists.js";
import { isUnder } from "../../shared/paths.js";
import { folderOf, isInert, mayHoldTests, nameOf, resolved, type Side } from "./files.js";
import { type Launch, type Runner, withoutReporting } from "./scripts.js";
import { inside, itemsOf, past, spelling, statementsOf, type Tokens, textAt, tokensOf } from "./tokens.js";

export type Settings = Map<string, string[]>;

export const INCLUDES: RegExp =
  /^(?:include|testMatch|roots|spec|files|testpaths|projects|members|default-members|default)$/;
export const EXCLUDES: RegExp = /^(?:exclude|ignore|\w+PathIgnorePatterns|norecursedirs|collect_ignore\w*)$/;
const HARMLESS =
  /coverage|reporter|^(?:\$schema|verbose|silent|colou?rs?|diff|slow\w*|outputFile|displayName|notify|watch.*|cache_?[dD]ir\w*|maxWorkers|markers|minversion|(?:log|junit)_\w+|console_output_style)$/i;
const HOOK =
  /^pytest_(?:collect|ignore_collect|pycollect|runtest|pyfunc_call|sessionfinish|generate_tests|make_collect|cmdline_main|report_teststatus)/;
/** A hook can change what runs or passes only through such words. */
const OUTCOME = /^(?:items?|session|report|metafunc|pyfuncitem|return|yield|skip|xfail|_?exit)$/;
const JS = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];
const each = (...stems: string[]): string[] =>
  stems.flatMap((stem) => JS.map((ending) => `${stem}.${ending}`));
/** In the order in which the runner prefers them. */
const FILES: Readonly<Record<Runner, readonly string[]>> = {
  vitest: each("vitest.workspace", "vitest.config", "vite.config"),
  jest: [...each("jest.config"), "package.json"],
  mocha: [...each(".mocharc"), ".mocharc.jsonc", ".mocharc.yml", ".mocharc.yaml", "package.json"],
  ava: [...each("ava.config"), "package.json"],
  node: ["node.config.json"],
  pytest: [
    "conftest.py",
    "pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
  ],
  go: [],
  cargo: ["Cargo.toml", ".cargo/config.toml"],
};

function filesFor({ runner, flags, folder: start }: Launch, folder: string): string[] {
  const named =
    folder === start ? flags.filter((_, at) => /^(?:-c|--config)$/.test(flags[at - 1] ?? "")) : [];
  return [...named, ...FILES[runner]].map((name) => resolved(folder, name));
}

/** Undefined if a file cannot be read. */
export async function settingsIn(side: Side, launch: Launch, folder: string): Promise<Settings | undefined> {
  const settings: Settings = new Map();
  for (const path of filesFor(launch, folder)) {
    const [text, name] = [await side.read(path), nameOf(path)];
    if (text === undefined) return undefined;
    if (text === null) continue;
    if (name === "conftest.py") addHooks(settings, text);
    else if (launch.runner === "pytest") {
      if (addPytest(settings, name, text)) break;
    } else if (launch.runner === "cargo") addCargo(settings, tomlOf(text));
    else {
      const own = name === "package.json" ? JSON.stringify(parseObject(text)?.[launch.runner] ?? {}) : text;
      if (/\.ya?ml$/.test(name)) addLines(settings, text.replace(/^\s{0,40}- |[[\],"']/gm, " "));
      else addProperties(settings, tokensOf(own, "js"), launch.runner, name.startsWith("vite."));
      if (launch.runner === "vitest" && !name.includes("workspace")) break;
    }
  }
  return settings;
}

function addProperties(settings: Settings, tokens: Tokens, runner: Runner, isShared: boolean): void {
  for (let at = 0; at < tokens.length; at++) {
    if (!/^[:=]$/.test(textAt(tokens, at + 1))) continue;
    const key = textAt(tokens, at).replace(/^"/, "");
    const isValueOver = (place: number): boolean =>
      /^[,;})\]]$/.test(textAt(tokens, place)) ||
      /^(?:const|let|var|export|module)$/.test(textAt(tokens, place));
    let end = at + 2;
    while (end < tokens.length && !isValueOver(end)) end = past(tokens, end);
    const isIgnored = HARMLESS.test(key) || (runner === "vitest" && /^(?:plugins|build|server)$/.test(key));
    if (isShared ? key !== "test" : !isIgnored && textAt(tokens, at + 2) === "{") continue;
    const value = tokens.slice(at + 2, end);
    if (!isShared && !isIgnored && value.some(({ text }) => text === "{")) continue;
    at = end - 1;
    if (isShared) addProperties(settings, value, runner, false);
    if (isShared || isIgnored || textAt(value, 0) === "require") continue;
    const items = textAt(value, 0) === "[" ? itemsOf(inside(value, 0)) : [value];
    for (const item of items.length > 0 ? items : [value])
      append(settings, key, spelling(item).replace(/^"/, ""));
  }
}

/** Lines of `key = value` or `key: value`, where an indented line goes on with the value. */
function addLines(settings: Settings, text: string): void {
  let key = "";
  for (const line of text.split("\n").map((whole) => whole.replace(/(?:^|\s)[#;].*/, ""))) {
    const [, name, value = line] = /^([\w-]+) *[=:](.*)/.exec(line) ?? [];
    key = name ?? key;
    if (!HARMLESS.test(key))
      for (const word of value.split(/\s+/).filter(Boolean)) append(settings, key, word);
  }
}

/** Whether the file is the one that pytest takes its settings from. */
function addPytest(settings: Settings, name: string, text: string): boolean {
  let lines: string | undefined;
  if (name.endsWith(".toml")) {
    const document = tomlOf(text);
    const table = objectOf(document.tool).pytest ?? document.pytest;
    const entries = Object.entries(objectOf(objectOf(table).ini_options ?? table));
    const lineOf = ([key, value]: [string, unknown]): string =>
      `${key} = ${[value].flat().join(" ").replaceAll("\n", " ")}`;
    if (table !== undefined) lines = entries.map(lineOf).join("\n");
  } else
    lines = text
      .split(/^(?=\[)/m)
      .find((section) => /^\[(?:tool:)?pytest\]/.test(section))
      ?.replace(/.*/, "");
  addLines(settings, lines ?? "");
  const options = withoutReporting(settings.get("addopts")?.join(" ") ?? "");
  settings.set(
    "addopts",
    options.filter((option) => !option.startsWith("--strict")),
  );
  return lines !== undefined || /^\.?pytest\./.test(name);
}

function addHooks(settings: Settings, text: string): void {
  let isAutomatic = false;
  for (const statement of statementsOf(tokensOf(text, "python"))) {
    const [first, second] = [textAt(statement, 0), textAt(statement, 1)];
    const has = (word: RegExp): boolean => statement.some((token) => word.test(token.text));
    const isSkipping =
      has(/^(?:skip|xfail|exit|_exit)$/) && (isAutomatic || first !== "def") && first !== "@";
    if (has(/^collect_ignore/)) {
      for (const token of statement)
        if (token.text.startsWith('"')) append(settings, "collect_ignore", token.text.slice(1));
    } else if (isSkipping || (first === "def" && HOOK.test(second) && has(OUTCOME)))
      append(settings, first === "def" ? second : first, spelling(statement));
    isAutomatic = first === "@" && (isAutomatic || has(/^autouse$/));
  }
}

function addCargo(settings: Settings, manifest: JsonRecord): void {
  const add = (key: string, value: unknown): void => {
    if (value !== undefined && value !== true) settings.set(key, [value].flat().map(String));
  };
  for (const [name, target] of Object.entries(objectOf(manifest.target)))
    add(`runner for ${name}`, objectOf(target).runner);
  add("autotests", objectOf(manifest.package).autotests);
  add("default", objectOf(manifest.features).default);
  for (const key of ["members", "default-members"]) add(key, objectOf(manifest.workspace)[key]);
  for (const kind of ["lib", "bin", "test"])
    for (const target of objectsOf([manifest[kind]].flat())) {
      if (kind === "test" && settings.has("autotests")) append(settings, "include", String(target.name));
      for (const key of ["test", "doctest", "harness", "required-features"])
        add(`${key} of ${kind === "lib" ? kind : `${kind} ${target.name}`}`, target[key]);
    }
}

function tomlOf(text: string): JsonRecord {
  try {
    return parseToml(text);
  } catch {
    return {};
  }
}

/** A longer list of what to run, or a shorter one of what to leave out, weakens nothing. */
function changedKeys(before: Settings, after: Settings): string[] {
  return distinct([...before.keys(), ...after.keys()]).filter((key) => {
    const [old, now] = [new Set(before.get(key)), new Set(after.get(key))];
    const [lost, gained] = [
      [...old].filter((item) => !now.has(item)),
      [...now].filter((item) => !old.has(item)),
    ];
    if (EXCLUDES.test(key)) return gained.length > 0;
    const isList = INCLUDES.test(key) && (old.size > 0 || key === "members" || key === "default");
    return lost.length > 0 || gained.some((item) => !isList || item.startsWith("!"));
  });
}

/** The build constraints of a Go test file, and whether its `TestMain` still passes on the result. */
function goSettings(text: string): Settings {
  const code = spelling(tokensOf(text, "go"));
  const isMuted = code.includes("func TestMain ") && (!/\. Run\b/.test(code) || code.includes("os . Exit 0"));
  const [, tags] = /^\/\/go:build (.*)/m.exec(text) ?? /^\/\/ \+build (.*)/m.exec(text) ?? [];
  return new Map([
    ["build tags", tags === undefined ? [] : [tags.replace(/[\s&|,]/g, "")]],
    ["TestMain", isMuted ? ["muted"] : []],
  ]);
}

/** The settings of one runner that changed, with the files that hold them. */
export async function changedSettings(
  base: Side,
  head: Side,
  launch: Launch,
  changed: readonly string[],
): Promise<{ keys: string[]; files: string[] }[]> {
  const found: { keys: string[]; files: string[] }[] = [];
  const byFolder = new Map<string, string[]>();
  const named = new Set(filesFor(launch, launch.folder));
  for (const path of changed.filter((each) => !isInert(each))) {
    const isNear = isUnder(path, launch.folder) || isUnder(launch.folder, folderOf(path));
    if (named.has(path)) append(byFolder, launch.folder, path);
    else if (isNear && FILES[launch.runner].includes(nameOf(path))) append(byFolder, folderOf(path), path);
    if (launch.runner !== "go" || !path.endsWith("_test.go")) continue;
    const [before, after] = [await base.read(path), await head.read(path)];
    if (before === undefined || !after) continue;
    const now = goSettings(after);
    const keys = changedKeys(goSettings(before ?? ""), now).filter((key) => now.get(key)?.length);
    found.push({ keys: keys.filter((key) => before !== null || key === "TestMain"), files: [path] });
  }
  const tests = byFolder.size === 0 ? [] : [...base.ids.keys()].filter(mayHoldTests);
  for (const [folder, files] of byFolder) {
    if (!tests.some((path) => isUnder(path, folder) && head.ids.has(path))) continue;
    const [before, after] = [await settingsIn(base, launch, folder), await settingsIn(head, launch, folder)];
    if (before === undefined || after === undefined) continue;
    const isOfNewTarget = (key: string): boolean => {
      const [, name] = / of (?:test|bin) (.*)/.exec(key) ?? [];
      return (
        name !== undefined &&
        !tests.some((path) =>
          path.endsWith("src/main.rs") ? key.includes(" of bin ") : path.includes(`/${name}`),
        )
      );
    };
    found.push({
      keys: changedKeys(before, after)
        .filter((key) => !isOfNewTarget(key))
        .sort(compareText),
      files,
    });
  }
  return found.filter(({ keys }) => keys.length > 0);
}
