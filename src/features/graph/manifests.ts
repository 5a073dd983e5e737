import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Manifests } from "../../../projections/graph/checks.js";
import { foldersAbove } from "../../../projections/shared/paths.js";

const LOCK_FILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

/** Scripts come from the checkout as it is, and never from the log. */
export function manifestsUnder(root: string): Manifests {
  const known = new Map<string, Readonly<Record<string, unknown>>>();
  const scriptsIn = (folder: string): Readonly<Record<string, unknown>> => {
    const scripts = known.get(folder) ?? readScripts(join(root, folder, "package.json"));
    known.set(folder, scripts);
    return scripts;
  };
  return {
    manager: Object.entries(LOCK_FILES).find(([name]) => existsSync(join(root, name)))?.[1] ?? "npm",
    script: (path, names) =>
      foldersAbove(path)
        .flatMap((folder) =>
          names.map((name) => ({ folder, name, body: String(scriptsIn(folder)[name] ?? "") })),
        )
        .find(({ body }) => body !== "" && !body.includes("no test specified")) ?? null,
    folder: (path, names) =>
      foldersAbove(path).find((folder) => names.some((name) => existsSync(join(root, folder, name)))) ?? ".",
  };
}

function readScripts(path: string): Readonly<Record<string, unknown>> {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path))).scripts ?? {};
  } catch {
    // Most folders have no package.json, and a broken one has no script that could run.
    return {};
  }
}
