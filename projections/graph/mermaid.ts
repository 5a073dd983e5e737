import { oneLine } from "../kernel/text.js";
import { type Graph, wayTo } from "./graph.js";
import {
  edgeKey,
  type GraphEdge,
  type GraphNode,
  isCapability,
  isOffered,
  type NodeKind,
  nodeKind,
} from "./model.js";

export interface Diagram {
  readonly mermaid: string;
  /** How many nodes and edges were left out to keep it readable. */
  readonly omitted: number;
}

export type Arrow = Pick<GraphEdge, "from" | "to" | "kind">;

/** The part of a graph that is drawn. */
export interface Sketch {
  readonly ids: readonly string[];
  readonly arrows: readonly Arrow[];
  /** How many nodes were left out. */
  readonly omitted: number;
}

/** Mermaid's own default limit. */
const MAX_EDGES = 500;
const SHAPES: Partial<Record<NodeKind, readonly [string, string]>> = {
  tool: ["{{", "}}"],
  endpoint: ["([", "])"],
  database: ["[(", ")]"],
  external: ["[[", "]]"],
  env: ["[/", "/]"],
};

/** These capabilities and the ones that they use, without the functions in between. */
export function outline(graph: Graph, starts: readonly GraphNode[], limit: number): Sketch {
  const shown = starts.filter((node) => isCapability(node) && node.kind !== "test");
  const arrows = shown.flatMap(({ id, kind }) => {
    const sources = kind === "service" ? graph.from(id).map(({ to }) => to) : [id];
    const edges = sources.flatMap((source) => graph.reach(source)).flatMap(({ node }) => graph.from(node.id));
    return edges
      .filter(({ to }) => /^(?:env|external|database|schema):/.test(to))
      .map((edge) => ({ ...edge, from: id }));
  });
  const offered = shown.filter(isOffered).map(({ id }) => id);
  return sketched([...offered, ...arrows.map(({ to }) => to), ...shown.map(({ id }) => id)], arrows, limit);
}

/** One node, the nodes that it uses, and the nodes that register or test it. */
export function surroundings(graph: Graph, id: string, limit: number): Sketch {
  const reach = graph.reach(id);
  const arrows = [...graph.to(id), ...reach.flatMap(({ node }) => graph.from(node.id))];
  const capabilities = reach.filter(({ node }) => isCapability(node)).flatMap(wayTo);
  const ids = [
    id,
    ...capabilities.map(({ to }) => to),
    ...graph.to(id).map(({ from }) => from),
    ...reach.map(({ node }) => node.id),
  ];
  return sketched(ids, arrows, limit);
}

/** The most important `ids` come first. */
function sketched(ids: readonly string[], arrows: readonly Arrow[], limit: number): Sketch {
  const all = [...new Set(ids)];
  const shown = new Set(all.slice(0, limit));
  const inside = new Map(
    arrows.filter(({ from, to }) => shown.has(from) && shown.has(to)).map((arrow) => [edgeKey(arrow), arrow]),
  );
  return { ids: [...shown], arrows: [...inside.values()], omitted: all.length - shown.size };
}

export function toMermaid({ ids, arrows, omitted: omittedNodes }: Sketch): Diagram {
  const names = new Map(ids.map((id, index) => [id, `n${index}`]));
  const boxes = [...names].map(([id, name]) => {
    const [open, close] = SHAPES[nodeKind(id)] ?? ["[", "]"];
    return `${name}${open}"${escaped(id)}"${close}`;
  });
  const lines = arrows
    .slice(0, MAX_EDGES)
    .map(({ from, to, kind }) => `${names.get(from)} -->|${kind}| ${names.get(to)}`);
  const omitted = omittedNodes + Math.max(arrows.length - MAX_EDGES, 0);
  return { mermaid: ["flowchart LR", ...boxes, ...lines].join("\n  "), omitted };
}

/** Keeps a label from ending a string, or opening a tag, entity or directive. */
export function escaped(label: string): string {
  return oneLine(label).replace(/[^\p{L}\p{N} _:/.,()@+-]/gu, (mark) => `#${mark.codePointAt(0)};`);
}
