// The trees that are compared, and what a path says about a file.

import { compareText, distinct } from "../../kernel/lists.js";

/** A tree of files. `read` gives null for a file that is absent, and undefined for one whose content is not to be had. */
export interface Side {
  /** The id of each path's content. */
  readonly ids: ReadonlyMap<string, string>;
  read(path: string): Promise<string | null | undefined>;
}

export type Language = "js" | "python" | "go" | "rust";

const LANGUAGES: readonly (readonly [RegExp, Language])[] = [
  [/\.[cm]?[jt]sx?$/, "js"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
];
const TEST_NAME =
  /(?:^|[._-])(?:tests?|spec)(?:-d)?\.[cm]?[jt]sx?$|^test[_-].*\.(?:[cm]?[jt]s|py)$|_test\.(?:py|go)$|^tests?\.(?:py|rs)$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|e2e|__tests__|__mocks__)\//;
const TEST_DATA = /(?:^|\/)(?:_*fixtures?_*|test-?data|_*snapshots_*)\/|\.(?:snap|snapshot|golden|ambr)$/;
const SETTINGS =
  /^(?:package\.json|(?:vitest|vite|jest|ava|node)\.(?:[\w-]+\.)?(?:config|workspace|projects)\..*|\.mocharc.*|mocha\.opts|\.?pytest\.(?:ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|conftest\.py|Cargo\.toml|(?:GNUm|[Mm])akefile|pnpm-workspace\.yaml|cairn\.json)$/;

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function folderOf(path: string): string {
  return path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".";
}

/** A path as seen from a folder, from the top of the tree. */
export function resolved(folder: string, path: string): string {
  const steps: string[] = [];
  for (const step of `${folder}/${path}`.split("/")) {
    if (step === "..") steps.pop();
    else if (step !== "." && step !== "") steps.push(step);
  }
  return steps.join("/") || ".";
}

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(([ending]) => ending.test(path))?.[1];
}

export function hasTestName(path: string): boolean {
  return TEST_NAME.test(nameOf(path));
}

export function isSettings(path: string): boolean {
  return SETTINGS.test(nameOf(path)) || path.endsWith(".cargo/config.toml");
}

/** Test code, fixtures and snapshots. */
export function isTestPath(path: string): boolean {
  if (TEST_DATA.test(path) || nameOf(path) === "conftest.py") return true;
  return !isSettings(path) && (hasTestName(path) || TEST_FOLDER.test(path));
}

/** Code in such a place is an input or someone else's, whatever it looks like. */
export function isInert(path: string): boolean {
  return TEST_DATA.test(path) || /(?:^|\/)(?:node_modules|vendor)\//.test(path);
}

export function mayHoldTests(path: string): boolean {
  const language = languageOf(path);
  if (language === undefined || isInert(path)) return false;
  return language === "rust" || (language === "go" ? hasTestName(path) : isTestPath(path));
}

export function isProse(path: string): boolean {
  const isText = /\.(?:mdx?|rst|adoc)$|^(?:LICEN[CS]E|README|CHANGE(?:S|LOG)|AUTHORS)(?:\.txt)?$/i;
  return isText.test(nameOf(path)) && !isTestPath(path);
}

/** Whether a comparison may need this file's content, and not only its id. */
export function isWorthKeeping(path: string): boolean {
  const isScript =
    /\.(?:sh|bash|mk)$/.test(path) ||
    (languageOf(path) !== undefined && /^(?:(?:scripts?|tools|ci)\/)?[^/]+$/.test(path));
  return mayHoldTests(path) || (!isInert(path) && (isSettings(path) || isScript));
}

export function changedPaths(one: Side, other: Side): string[] {
  return distinct([...one.ids.keys(), ...other.ids.keys()])
    .filter((path) => one.ids.get(path) !== other.ids.get(path))
    .sort(compareText);
}

/** The same tree, with each file read once, and without byte order marks and carriage returns. */
export function cleaned(side: Side): Side {
  const texts = new Map<string, Promise<string | null | undefined>>();
  const read = async (path: string): Promise<string | null | undefined> => {
    const text = side.ids.has(path) ? await side.read(path) : null;
    return typeof text === "string" ? text.replace(/^\uFEFF+/, "").replaceAll("\r\n", "\n") : text;
  };
  return {
    ids: side.ids,
    read: (path) => {
      const text = texts.get(path) ?? read(path);
      texts.set(path, text);
      return text;
    },
  };
}
