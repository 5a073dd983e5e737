// Suggests checks for a change. Nothing here is run.

import { append, distinct } from "../kernel/lists.js";
import { counted, shellWords } from "../kernel/text.js";
import { isTestFile, SCRIPT } from "./paths.js";

export interface SuggestedCheck {
  /** As it would be typed at the top of the tree. */
  readonly command: string;
  readonly reason: string;
}

/** Package manifests. Folders are relative to the top of the tree. */
export interface Manifests {
  /** npm, pnpm, yarn or bun. */
  readonly manager: string;
  /** The nearest package above a file that has one of these scripts. */
  script(
    path: string,
    names: readonly string[],
  ): { readonly folder: string; readonly name: string; readonly body: string } | null;
  /** The nearest folder above a file that holds one of these. */
  folder(path: string, names: readonly string[]): string;
}

/** One of these runners, with nothing after it but flags, runs just the files that it is given. */
const TAKES_FILES =
  /^(?:\w+=\S+ +)*(?:vitest(?: run)?|jest|mocha|ava|(?:node|tsx) --test|bun test|playwright test)(?: +--?[\w=.:-]+)*$/;
const MAX_NAMED = 8;

/** `affected` holds the changed files that still exist, and their dependents. */
export function suggestChecks(
  changed: readonly string[],
  affected: readonly string[],
  isCut: boolean,
  manifests: Manifests,
): SuggestedCheck[] {
  const { manager } = manifests;
  const byScript = (
    paths: readonly string[],
    names: readonly string[],
    reason: string,
    named: (paths: readonly string[]) => readonly string[] = () => [],
  ): SuggestedCheck[] =>
    grouped(paths, (path) => manifests.script(path, names)?.folder).map(([folder, own]) => {
      const { name, body } = manifests.script(own[0] as string, names) as { name: string; body: string };
      const files = TAKES_FILES.test(body) ? narrowed(folder, named(own), isCut) : [];
      const separator = manager === "npm" && files.length > 0 ? ["--"] : [];
      const why = files.length > 0 ? `${counted(files.length, "test file")} affected` : reason;
      return checkIn(folder, [manager, "run", name, ...separator, ...files], why);
    });
  const all = distinct([...changed, ...affected]);
  const testsAmong = (paths: readonly string[]): string[] =>
    paths.filter((path) => isTestFile(path) && affected.includes(path));
  const scripts = all.filter((path) => SCRIPT.test(path) || path.endsWith("package.json"));
  const byLanguage = (ending: string, manifestNames: readonly string[]): [string, string[]][] =>
    grouped(
      all.filter((path) => path.endsWith(ending)),
      (path) => manifests.folder(path, manifestNames),
    );
  return [
    ...byScript(scripts, ["test", "test:unit"], "code in its package is affected", testsAmong),
    ...byScript(
      scripts.filter((path) => /ts|json/.test(path.slice(-4))),
      ["typecheck", "type-check", "check-types", "check:types", "tsc"],
      "TypeScript is affected",
    ),
    ...byScript(
      changed.filter((path) => SCRIPT.test(path)),
      ["lint"],
      "code in its package changed",
    ),
    ...byLanguage(".py", ["pyproject.toml", "setup.py", "pytest.ini"]).map(([folder, own]) => {
      const files = narrowed(folder, testsAmong(own), isCut);
      return checkIn(folder, ["python", "-m", "pytest", ...files], "Python is affected");
    }),
    ...byLanguage(".go", ["go.mod"]).map(([folder, own]) => {
      const folders = own.filter((path) => affected.includes(path)).map((path) => path.replace(/[^/]*$/, ""));
      const packages = narrowed(folder, distinct(folders), isCut).map((path) => `./${path}`);
      return checkIn(
        folder,
        ["go", "test", ...(packages.length > 0 ? packages : ["./..."])],
        "Go is affected",
      );
    }),
  ];
}

function grouped(
  paths: readonly string[],
  folderOf: (path: string) => string | undefined,
): [string, string[]][] {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const folder = folderOf(path);
    if (folder !== undefined) append(groups, folder, path);
  }
  return [...groups];
}

/** Empty if the list is long or may be incomplete, so that all tests run. */
function narrowed(folder: string, paths: readonly string[], isCut: boolean): string[] {
  if (isCut || paths.length > MAX_NAMED) return [];
  return paths.map((path) => notAFlag(folder === "." ? path : path.slice(folder.length + 1)));
}

function notAFlag(path: string): string {
  return path.replace(/^-/, "./-");
}

function checkIn(folder: string, args: readonly string[], reason: string): SuggestedCheck {
  const command = shellWords(args);
  return {
    command: folder === "." ? command : `(cd ${shellWords([notAFlag(folder)])} && ${command})`,
    reason,
  };
}
