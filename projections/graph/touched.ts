import { type Graph, isUse } from "./graph.js";
import type { GraphNode } from "./model.js";

/** The nodes in these files, and those that use them. */
export function touchedBy(graph: Graph, changed: readonly string[], depth: number): GraphNode[] {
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
