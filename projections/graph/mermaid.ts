import { oneLine } from "../kernel/text.js";
import { type Graph, wayTo } from "./graph.js";
import { edgeKey, type GraphEdge, type GraphNode, isCapability, kindOf, type NodeKind } from "./model.js";

export interface Diagram {
  readonly mermaid: string;
  /** How many nodes and edges were left out to keep it readable. */
  readonly omitted: number;
}

type Arrow = Pick<GraphEdge, "from" | "to" | "kind">;

/** Mermaid's own default limit. */
const MOST_EDGES = 500;
const SHAPES: Partial<Record<NodeKind, readonly [string, string]>> = {
  tool: ["{{", "}}"],
  endpoint: ["([", "])"],
  database: ["[(", ")]"],
  external: ["[[", "]]"],
  env: ["[/", "/]"],
};

/** These capabilities and those that they use, with the functions between them left out. */
export function outline(graph: Graph, starts: readonly GraphNode[], limit: number): Diagram {
  const shown = starts.filter((node) => isCapability(node) && node.kind !== "test");
  const arrows = shown.flatMap(({ id, kind }) => {
    const sources = kind === "service" ? graph.from(id).map(({ to }) => to) : [id];
    const edges = sources.flatMap((source) => graph.reach(source)).flatMap(({ node }) => graph.from(node.id));
    return edges
      .filter(({ to }) => /^(?:env|external|database|schema):/.test(to))
      .map((edge) => ({ ...edge, from: id }));
  });
  const offered = shown.filter(({ kind }) => kind === "tool" || kind === "endpoint" || kind === "command");
  return drawn(
    [...offered.map(({ id }) => id), ...arrows.map(({ to }) => to), ...shown.map(({ id }) => id)],
    arrows,
    limit,
  );
}

/** One node with all that it uses, and what registers or tests it. */
export function surroundings(graph: Graph, id: string, limit: number): Diagram {
  const reach = graph.reach(id);
  const arrows = [...graph.to(id), ...reach.flatMap(({ node }) => graph.from(node.id))];
  const capabilities = reach.filter(({ node }) => isCapability(node)).flatMap(wayTo);
  const ids = [
    id,
    ...capabilities.map(({ to }) => to),
    ...graph.to(id).map(({ from }) => from),
    ...reach.map(({ node }) => node.id),
  ];
  return drawn(ids, arrows, limit);
}

/** The most wanted come first in `ids`. */
function drawn(ids: readonly string[], arrows: readonly Arrow[], limit: number): Diagram {
  const all = [...new Set(ids)];
  const names = new Map(all.slice(0, limit).map((id, index) => [id, `n${index}`]));
  const inside = new Map(
    arrows.filter(({ from, to }) => names.has(from) && names.has(to)).map((arrow) => [edgeKey(arrow), arrow]),
  );
  const lines = [
    ...[...names].map(([id, name]) => {
      const [open, close] = SHAPES[kindOf(id)] ?? ["[", "]"];
      return `${name}${open}"${escaped(id)}"${close}`;
    }),
    ...[...inside.values()]
      .slice(0, MOST_EDGES)
      .map(({ from, to, kind }) => `${names.get(from)} -->|${kind}| ${names.get(to)}`),
  ];
  const omitted = all.length - names.size + Math.max(inside.size - MOST_EDGES, 0);
  return { mermaid: ["flowchart LR", ...lines].join("\n  "), omitted };
}

/** A label can then end no string, and open no tag, entity or directive. */
function escaped(label: string): string {
  return oneLine(label).replace(/[^\p{L}\p{N} _:/.,()@+-]/gu, (mark) => `#${mark.codePointAt(0)};`);
}
