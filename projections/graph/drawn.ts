// What the viewer draws and lists of a graph.
import { append, distinct } from "../kernel/lists.js";
import type { Graph } from "./graph.js";
import { outline, type Sketch, surroundings } from "./mermaid.js";
import { edgeKey, type GraphEdge, type GraphNode, isCapability, isCapabilityId, isOffered } from "./model.js";

export type NodeChange = readonly [id: string, change: "added" | "changed" | "removed"];

export interface NodeInFull extends GraphNode {
  /** Its own edges, and those from the code that it reaches to a capability. */
  readonly uses: readonly GraphEdge[];
  readonly usedBy: readonly GraphEdge[];
}

const WHOLE = Number.POSITIVE_INFINITY;

/** For each node of the outline, a text that differs if its traits or what it uses do. */
function marksOf(graph: Graph): Map<string, string> {
  const { ids, arrows } = outline(graph, graph.nodes, WHOLE);
  const uses = new Map<string, string[]>();
  for (const arrow of arrows) append(uses, arrow.from, edgeKey(arrow));
  return new Map(ids.map((id) => [id, JSON.stringify([graph.node(id)?.traits, uses.get(id)?.sort()])]));
}

export function nodeChanges(before: Graph, after: Graph): NodeChange[] {
  const [old, now] = [marksOf(before), marksOf(after)];
  return distinct([...now.keys(), ...old.keys()])
    .filter((id) => old.get(id) !== now.get(id))
    .map((id) => [id, old.has(id) ? (now.has(id) ? "changed" : "removed") : "added"]);
}

/** About `limit` capabilities, those in `first` before others. Each comes with all that it uses, or not at all. */
export function overview(graph: Graph, first: readonly string[], limit: number): Sketch {
  const named = first.flatMap((id) => graph.node(id) ?? []);
  const candidates = distinct([
    ...named,
    ...graph.nodes.filter(isOffered),
    ...graph.nodes.filter(isCapability),
  ]);
  const drawn = new Set<string>();
  const starts = candidates.filter((node) => {
    if (drawn.size >= limit) return false;
    for (const id of outline(graph, [node], WHOLE).ids) drawn.add(id);
    return true;
  });
  return {
    ...outline(graph, starts, WHOLE),
    omitted: outline(graph, candidates, WHOLE).ids.length - drawn.size,
  };
}

/** If there is too much around a capability, the functions are left out, and nothing that it uses. */
export function around(graph: Graph, node: GraphNode, limit: number): Sketch {
  const near = surroundings(graph, node.id, limit);
  const direct = outline(graph, [node], WHOLE);
  if (near.omitted === 0 || direct.arrows.length === 0) return near;
  const ids = distinct([node.id, ...direct.ids]);
  return { ...direct, ids, omitted: Math.max(near.ids.length + near.omitted - ids.length, 0) };
}

export function nodeInFull(graph: Graph, node: GraphNode): NodeInFull {
  const reached = graph.reach(node.id).flatMap((one) => graph.from(one.node.id));
  return {
    ...node,
    uses: reached.filter(({ from, to }) => from === node.id || isCapabilityId(to)),
    usedBy: graph.to(node.id),
  };
}
