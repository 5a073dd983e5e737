// From changed files to the files that depend on them and the checks to run, without loading the graph.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type SuggestedCheck, suggestChecks } from "../../../projections/graph/checks.js";
import { type DEFAULT_BOUNDS, type Dependents, dependentsOf } from "../../../projections/graph/impact.js";
import { fileGraphs, importers } from "../../../projections/graph/state.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import { manifestsUnder } from "./manifests.js";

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
