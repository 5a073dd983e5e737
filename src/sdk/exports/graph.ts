export type { TrackedFinding } from "../../../projections/graph/findings.js";
export { Graph } from "../../../projections/graph/graph.js";
export { type Finding, findingsOf, type Rule as GraphRule } from "../../../projections/graph/judge.js";
export type { GraphEdge, GraphNode } from "../../../projections/graph/model.js";
