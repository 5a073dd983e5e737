import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SuggestedCheck } from "../../../projections/graph/checks.js";
import { touchedBy } from "../../../projections/graph/graph.js";
import { DEFAULT_BOUNDS, type Dependents } from "../../../projections/graph/impact.js";
import { isOffered } from "../../../projections/graph/model.js";
import { isTestFile } from "../../../projections/graph/paths.js";
import { sections } from "../../../projections/graph/views.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { suggest } from "../../../projections/kernel/nearest.js";
import { attempt, type OpGen, withJournal } from "../../operation/context.js";
import { at, count, list } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { affectedBy } from "./affected.js";
import { asksForChanges, changedFiles, changeFields } from "./changed.js";
import { type GraphResult, loadGraph, problemsNotice } from "./load.js";
import type { LoadedGraph } from "./recorder.js";

export interface Impact extends GraphResult, Dependents {
  readonly changed: readonly string[];
  /** The tools, endpoints and commands that are in the changed files, or use code in them. */
  readonly capabilities: readonly string[];
  /** The test files among the changed files and their dependents. */
  readonly tests: readonly string[];
  readonly checks: readonly SuggestedCheck[];
}

const MAX_SHOWN = 30;

/** Expands folders to their files. A misspelt path is an error, so that it does not seem to affect nothing. */
function filesNamed(
  { graph, target }: LoadedGraph,
  names: readonly string[],
  deleted: readonly string[],
): string[] {
  const known = graph.nodes.filter(({ kind }) => kind === "file").map(({ file }) => file);
  return names.flatMap((name) => {
    const path = target.root === target.here.root ? target.here.pathInTree(name) : name;
    const inside = known.filter((file) => file === path || path === "." || file.startsWith(`${path}/`));
    if (inside.length > 0) return inside;
    if (existsSync(join(target.root, path)) || deleted.includes(path)) return [path];
    const hint = known.length === 0 ? "Check its path." : suggest(path, known);
    throw new CairnError("NOT_FOUND", `There is no file ${name}.`, hint);
  });
}

export const impact = defineOperation({
  name: "graph impact",
  description: "Show what changed files may affect, and which checks to run",
  example: "cairn graph impact --unpushed",
  mcp: true,
  input: {
    files: list("a changed file (default: those that are not committed)"),
    ...changeFields,
    depth: count(`how many imports or calls to follow (default: ${DEFAULT_BOUNDS.depth})`),
    limit: count(`the most files and capabilities to list (default: ${DEFAULT_BOUNDS.limit})`),
    at,
  },
  cli: { positional: ["files"] },
  *run({
    files: names = [],
    depth = DEFAULT_BOUNDS.depth,
    limit = DEFAULT_BOUNDS.limit,
    ...input
  }): OpGen<Impact> {
    const loaded = yield* loadGraph(input.at);
    const { target, graph, problems } = loaded;
    const asksGit = names.length === 0 || asksForChanges(input);
    const fromGit = yield* attempt(() =>
      changedFiles(target, input).catch((error) => (asksGit ? Promise.reject(error) : [])),
    );
    const changed = [...new Set([...filesNamed(loaded, names, fromGit), ...(asksGit ? fromGit : [])])];
    const { files, isCut, checks } = yield* withJournal((journal) =>
      affectedBy(journal, target, changed, { depth, limit }, input.at),
    );
    const offered = touchedBy(graph, changed, depth).filter(isOffered);
    return {
      changed,
      files,
      capabilities: offered.slice(0, limit).map(({ id }) => id),
      tests: [...changed, ...files.map(({ path }) => path)].filter(isTestFile),
      checks,
      isCut: isCut || offered.length > limit,
      problems,
    };
  },
  text: ({ changed, files, capabilities, tests, checks, isCut }) => {
    if (changed.length === 0) return "Nothing has changed. For commits, add --unpushed or --base BRANCH.";
    const lists = {
      Changed: changed,
      "Depend on them": files.map(({ path, depth }) => `${path} (depth ${depth})`),
      Capabilities: capabilities,
      Tests: tests,
      "Suggested checks": checks.map(({ command, reason }) => `${command} # ${reason}`),
    };
    return [
      ...sections(lists, MAX_SHOWN),
      ...(isCut ? ["There is more: raise --depth or --limit."] : []),
    ].join("\n");
  },
  notice: problemsNotice,
});
