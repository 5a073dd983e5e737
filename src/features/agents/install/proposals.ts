// The checks that a project's own files suggest. They are only shown, since a check is a command that Cairn will run.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { objectOf, parseObject, textOf } from "../../../../projections/kernel/json.js";

type Proposal = readonly [name: string, command: string];

const NAMES = ["test", "lint", "typecheck"];
const LOCK_FILES: Readonly<Record<string, string>> = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
};
const PYTHON_RUNNERS: Readonly<Record<string, string>> = {
  "uv.lock": "uv run ",
  "poetry.lock": "poetry run ",
};
/** The script that `npm init` writes, and those that never end. */
const UNUSABLE_SCRIPT = /no test specified|--watch(?:All)?(?:=true)?(?:\s|$)/;

/** Commands by name. A Makefile usually wraps the other tools, so its targets replace their commands. */
export function proposeChecks(root: string): Record<string, string> {
  const has = (file: string): boolean => existsSync(join(root, file));
  const byTool: Record<string, readonly Proposal[]> = {
    node: scriptsIn(root),
    python: usesPytest(root) ? [["test", `${firstFound(root, PYTHON_RUNNERS) ?? ""}pytest`]] : [],
    go: has("go.mod") ? [["test", "go test ./..."]] : [],
    cargo: has("Cargo.toml") ? [["test", "cargo test"]] : [],
  };
  const targets = targetsIn(root);
  const checks = new Map(targets.map((name) => [name, `make ${name}`]));
  for (const [tool, proposals] of Object.entries(byTool))
    for (const [name, command] of proposals)
      if (!targets.includes(name)) checks.set(checks.has(name) ? `${name}-${tool}` : name, command);
  return Object.fromEntries(checks);
}

function scriptsIn(root: string): Proposal[] {
  const { scripts, packageManager } = objectOf(parseObject(contentOf(root, "package.json")));
  const named = /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(textOf(packageManager) ?? "")?.[0];
  const manager = named ?? firstFound(root, LOCK_FILES) ?? "npm";
  return NAMES.flatMap((name): Proposal[] => {
    const script = textOf(objectOf(scripts)[name]);
    if (script === null || UNUSABLE_SCRIPT.test(script)) return [];
    // `bun test` is Bun's own runner, and not the script.
    return [[name, name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`]];
  });
}

function usesPytest(root: string): boolean {
  const own = ["pytest.ini", "conftest.py", "tests/conftest.py"];
  const shared = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
  return (
    own.some((file) => existsSync(join(root, file))) ||
    shared.some((file) => /\bpytest\b/.test(contentOf(root, file)))
  );
}

function targetsIn(root: string): string[] {
  const text = contentOf(root, "GNUmakefile") || contentOf(root, "makefile") || contentOf(root, "Makefile");
  return NAMES.filter((name) => new RegExp(`^${name}[ \\t]*:(?!:?=)`, "m").test(text));
}

function firstFound(root: string, byFile: Readonly<Record<string, string>>): string | undefined {
  return Object.entries(byFile).find(([file]) => existsSync(join(root, file)))?.[1];
}

/** A file that cannot be read suggests nothing. */
function contentOf(root: string, file: string): string {
  try {
    return readFileSync(join(root, file), "utf8").replace(/^\ufeff/, "");
  } catch {
    return "";
  }
}
