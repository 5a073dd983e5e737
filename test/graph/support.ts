import { cpSync } from "node:fs";
import { join } from "node:path";
import { graphOf } from "../../projections/graph/graph.js";
import { Extractor } from "../../src/features/graph/extract/extractor.js";
import { open } from "../support/ledgers.js";
import { PACKAGE_ROOT, Project } from "../support/scratch.js";

export const sourcesOf = (files) =>
  new Map(
    Object.entries(files).map(([path, content]) => {
      const text = typeof content === "string" ? content : JSON.stringify(content);
      return [path, { text, digest: text, problem: null }];
    }),
  );

export const graphFrom = (files) => graphOf(new Extractor().extract(sourcesOf(files)).values());

/** The names of one kind of node, sorted. */
export const named = (kind, { nodes }) =>
  nodes
    .filter((node) => node.kind === kind)
    .map(({ id }) => id.slice(kind.length + 1))
    .sort();

export const found = (kind, files) => named(kind, graphFrom(files));

/** What a node uses, itself or through its calls, but for functions. */
export const uses = (graph, id) =>
  [
    ...new Set(
      graph.reach(id).flatMap(({ node }) => graph.from(node.id).map(({ kind, to }) => `${kind} ${to}`)),
    ),
  ]
    .filter((use) => !use.includes(" function:"))
    .sort();

export function addExample(project, part) {
  cpSync(join(PACKAGE_ROOT, "examples/assistant/fixtures", part), project.root, { recursive: true });
  return project;
}

export const assistant = () => addExample(Project.repository(), "unsafe").commitAll();

export const ledgerIn = (project) => open({ cwd: project.root });
