// From changed files to the files that depend on them and the checks to run, without loading the graph.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Manifests, type SuggestedCheck, suggestChecks } from "../../../projections/graph/checks.js";
import { type DEFAULT_BOUNDS, type Dependents, dependentsOf } from "../../../projections/graph/impact.js";
import { fileGraphs, importers } from "../../../projections/graph/state.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { cached } from "../../../projections/kernel/lists.js";
import { foldersAbove } from "../../../projections/shared/paths.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";

const LOCK_FILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

export async function affectedBy(
  journal: Journal,
  { root, graph }: { readonly root: string; readonly graph: string },
  changed: readonly string[],
  bounds: typeof DEFAULT_BOUNDS,
  at?: Point,
): Promise<Dependents & { readonly checks: readonly SuggestedCheck[] }> {
  const { files, isCut } = await journal.query(
    { fileGraphs, importers },
    (states) => dependentsOf(states, graph, changed, bounds),
    at,
  );
  const affected = [...changed, ...files.map(({ path }) => path)].filter((path) =>
    existsSync(join(root, path)),
  );
  return { files, isCut, checks: suggestChecks(changed, affected, isCut, manifestsUnder(root)) };
}

/** Scripts come from the checkout as it is, and never from the log. */
function manifestsUnder(root: string): Manifests {
  const known = new Map<string, JsonRecord>();
  const scriptsIn = (folder: string): JsonRecord =>
    cached(known, join(root, folder, "package.json"), readScripts);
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

function readScripts(path: string): JsonRecord {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path))).scripts ?? {};
  } catch {
    // Most folders have no package.json, and a broken one has no script that could run.
    return {};
  }
}
