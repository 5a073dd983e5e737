import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SuggestedCheck } from "../../../projections/graph/checks.js";
import { type Graph, isUse } from "../../../projections/graph/graph.js";
import { DEFAULT_BOUNDS, type Dependents } from "../../../projections/graph/impact.js";
import { type Diagram, drawn, outline, surroundings } from "../../../projections/graph/mermaid.js";
import type { GraphNode } from "../../../projections/graph/model.js";
import { isTestFile } from "../../../projections/graph/paths.js";
import { section } from "../../../projections/graph/views.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { suggest } from "../../../projections/kernel/nearest.js";
import { at, count, flag, list, optionalText } from "../fields.js";
import { defineOperation } from "../operation.js";
import { attempt, type Steps, withJournal } from "../session.js";
import { affectedBy } from "./affected.js";
import { asksForChanges, changedFiles, changeFields } from "./changed.js";
import type { Survey } from "./judged.js";
import { type Answer, findingNamed, nodeIn, problemsNotice, surveyed } from "./survey.js";

export interface Impact extends Answer, Dependents {
  readonly changed: readonly string[];
  /** The tools, endpoints and commands that are in the changed files, or use what is. */
  readonly capabilities: readonly string[];
  /** The test files among the changed files and their dependents. */
  readonly tests: readonly string[];
  readonly checks: readonly SuggestedCheck[];
}

const DEFAULT_DRAWN = 150;
const MOST_SHOWN = 30;

/** The nodes in these files, and those that use them. */
function touchedBy(graph: Graph, changed: readonly string[], depth: number): GraphNode[] {
  const files = new Set(changed);
  const edited = graph.edges.filter((edge) => files.has(edge.file) && isUse(edge)).map(({ from }) => from);
  // A variable, a host or an undeclared table is filed where it is first used, which is no change to it.
  const isOnlyUsed = ({ id, kind, file, line }: GraphNode): boolean =>
    kind === "env" ||
    graph
      .to(id)
      .some((edge) => /^(?:external|database)$/.test(kind) && edge.file === file && edge.line === line);
  const starts = [
    ...graph.nodes.filter((node) => files.has(node.file) && !isOnlyUsed(node)).map(({ id }) => id),
    ...edited,
  ];
  return graph.walk(starts, (id) => graph.to(id).filter(isUse), depth).map(({ node }) => node);
}

/** A folder stands for its files. A misspelt path must not read as a change that affects nothing. */
function filesNamed(
  { graph, target }: Survey,
  names: readonly string[],
  deleted: readonly string[],
): string[] {
  const known = graph.nodes.filter(({ kind }) => kind === "file").map(({ file }) => file);
  return names.flatMap((name) => {
    const path = target.root === target.here.root ? target.here.pathInTree(name) : name;
    const inside = known.filter((file) => file === path || path === "." || file.startsWith(`${path}/`));
    if (inside.length > 0) return inside;
    if (existsSync(join(target.root, path)) || deleted.includes(path)) return [path];
    throw new CairnError("NOT_FOUND", `There is no file ${name}.`, suggest(path, known));
  });
}

export const impact = defineOperation({
  name: "graph impact",
  description: "Show what changed files may affect, and which checks to run",
  example: "cairn graph impact --unpushed",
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
  }): Steps<Impact> {
    const survey = yield* surveyed(input.at);
    const { target, graph, problems } = survey;
    const asksGit = names.length === 0 || asksForChanges(input);
    const fromGit = yield* attempt(() =>
      changedFiles(target, input).catch((error) => (asksGit ? Promise.reject(error) : [])),
    );
    const changed = [...new Set([...filesNamed(survey, names, fromGit), ...(asksGit ? fromGit : [])])];
    const { files, isCut, checks } = yield* withJournal((journal) =>
      affectedBy(journal, target, changed, { depth, limit }, input.at),
    );
    const offered = touchedBy(graph, changed, depth).filter(
      ({ kind }) => kind === "tool" || kind === "endpoint" || kind === "command",
    );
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
    const sections = Object.entries(lists).flatMap(([title, lines]) => section(title, lines, MOST_SHOWN));
    return [...sections, ...(isCut ? ["There is more: raise --depth or --limit."] : [])].join("\n");
  },
  notice: problemsNotice,
});

export const mermaid = defineOperation({
  name: "graph mermaid",
  description: "Draw the graph, its changed part, or the surroundings of a finding or a node",
  example: "cairn graph mermaid --changed",
  input: {
    changed: flag("only what the changed files affect"),
    ...changeFields,
    finding: optionalText("only this finding's surroundings"),
    node: optionalText("only this node's surroundings"),
    limit: count(`the most nodes to draw (default: ${DEFAULT_DRAWN})`),
    at,
  },
  *run({ limit = DEFAULT_DRAWN, ...input }): Steps<Answer & Diagram> {
    const survey = yield* surveyed(input.at);
    const { graph, target, problems } = survey;
    const centre =
      input.finding === undefined
        ? input.node
        : (yield* findingNamed(survey, input.finding, input.at)).subject;
    if (centre !== undefined)
      return { ...drawn(surroundings(graph, nodeIn(survey, centre).id, limit)), problems };
    if (!asksForChanges(input)) return { ...drawn(outline(graph, graph.nodes, limit)), problems };
    const touched = touchedBy(graph, yield* attempt(() => changedFiles(target, input)), DEFAULT_BOUNDS.depth);
    return { ...drawn(outline(graph, touched, limit)), problems };
  },
  text: (diagram) => diagram.mermaid,
  notice: (diagram) =>
    [
      diagram.omitted > 0 &&
        `${diagram.omitted} nodes and edges are left out. Raise --limit, or draw a part.`,
      problemsNotice(diagram),
    ]
      .filter(Boolean)
      .join("\n"),
});
