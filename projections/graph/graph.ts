import { CairnError } from "../kernel/errors.js";
import { append, cached, compareText, distinct } from "../kernel/lists.js";
import { suggest } from "../kernel/nearest.js";
import { firstFew } from "../kernel/text.js";
import {
  type FileGraph,
  type Flow,
  fileId,
  type GraphEdge,
  type GraphNode,
  isCapabilityId,
  nodeKind,
  nodeName,
} from "./model.js";

/** A node that a walk reached, and a shortest path to it. */
export interface Reached {
  readonly node: GraphNode;
  readonly depth: number;
  /** The last edge of the path. Null for the start. */
  readonly edge: GraphEdge | null;
  readonly previous: Reached | null;
}

/** Calls are followed this far from a tool or an endpoint. */
const MAX_CALL_DEPTH = 8;

/** Nodes and edges, indexed for questions. */
export class Graph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  readonly #byId = new Map<string, GraphNode>();
  readonly #outgoing = new Map<string, GraphEdge[]>();
  readonly #incoming = new Map<string, GraphEdge[]>();
  readonly #reaches = new Map<string, Reached[]>();

  /** A node that is given twice keeps its first place and has the traits of both. */
  constructor({
    nodes,
    edges,
  }: { readonly nodes: readonly GraphNode[]; readonly edges: readonly GraphEdge[] }) {
    for (const node of nodes) {
      const first = this.#byId.get(node.id);
      this.#byId.set(
        node.id,
        first ? { ...first, traits: distinct([...first.traits, ...node.traits]) } : node,
      );
    }
    this.nodes = [...this.#byId.values()];
    this.edges = edges.filter(({ from, to }) => this.#byId.has(from) && this.#byId.has(to));
    for (const edge of this.edges) {
      append(this.#outgoing, edge.from, edge);
      append(this.#incoming, edge.to, edge);
    }
  }

  node(id: string): GraphNode | undefined {
    return this.#byId.get(id);
  }

  from(id: string): readonly GraphEdge[] {
    return this.#outgoing.get(id) ?? [];
  }

  to(id: string): readonly GraphEdge[] {
    return this.#incoming.get(id) ?? [];
  }

  /** Breadth first. The result includes the starts. */
  walk(starts: readonly string[], edgesAt: (id: string) => readonly GraphEdge[], deepest: number): Reached[] {
    const reached = new Map<string, Reached>();
    const arrive = (id: string, edge: GraphEdge | null, previous: Reached | null): void => {
      const node = this.#byId.get(id);
      if (node && !reached.has(id))
        reached.set(id, { node, depth: previous ? previous.depth + 1 : 0, edge, previous });
    };
    for (const id of starts) arrive(id, null, null);
    for (const [id, here] of reached)
      for (const edge of here.depth < deepest ? edgesAt(id) : [])
        arrive(edge.from === id ? edge.to : edge.from, edge, here);
    return [...reached.values()];
  }

  /** The node itself, then all that it calls or uses, nearest first. */
  reach(id: string): readonly Reached[] {
    const usesOf = (other: string): GraphEdge[] => this.from(other).filter(isUse);
    return cached(this.#reaches, id, () => this.walk([id], usesOf, MAX_CALL_DEPTH));
  }
}

function isUse({ kind }: GraphEdge): boolean {
  return kind !== "registers" && kind !== "imports";
}

export function wayTo({ edge, previous }: Reached): GraphEdge[] {
  return edge && previous ? [...wayTo(previous), edge] : [];
}

export function graphOf(parts: Iterable<FileGraph>): Graph {
  const nodes: GraphNode[] = [];
  const edges: GraphEdge[] = [];
  const flows = new Map<string, Flow[]>();
  for (const part of [...parts].sort((one, other) => compareText(one.file, other.file))) {
    const { file } = part;
    for (const one of part.unsafe) for (const flow of one.flows) append(flows, one.node, flow);
    for (const { id, line, traits } of part.nodes) nodes.push({ id, kind: nodeKind(id), file, line, traits });
    for (const { from, to, kind, line } of part.edges) edges.push({ from, to, kind, file, line });
  }
  const withFlows = (node: GraphNode): GraphNode => {
    const own = flows.get(node.id);
    return own ? { ...node, flows: own } : node;
  };
  return new Graph({ nodes: nodes.map(withFlows), edges });
}

/** The node that an id, a path or a bare name means. `path` is the name read as a path from where it was typed. */
export function nodeNamed(graph: Graph, name: string, path: string = name): GraphNode {
  const exact = graph.node(name) ?? graph.node(fileId(path)) ?? graph.node(fileId(name));
  if (exact !== undefined) return exact;
  if (graph.nodes.length === 0)
    throw new CairnError(
      "NOT_FOUND",
      `The graph is empty, so it has no "${name}".`,
      "Give it a folder with code: cairn graph scan DIR",
    );
  const wanted = name.replace(/^([A-Z]+) +\//, "$1:/");
  const all = graph.nodes.map(({ id }) => id);
  const matching = all.filter((id) => [":", "#", ".", "/"].some((mark) => id.endsWith(mark + wanted)));
  const whole = matching.filter((id) => isCapabilityId(id) && nodeName(id) === wanted);
  const ids = whole.length > 0 ? whole : matching;
  if (ids.length === 1) return graph.node(ids[0] as string) as GraphNode;
  throw ids.length === 0
    ? new CairnError("NOT_FOUND", `The graph has no "${name}".`, suggest(name, all))
    : new CairnError(
        "INVALID_INPUT",
        `"${name}" could mean ${ids.length} nodes.`,
        `Give one of: ${firstFew(ids, 10)}`,
      );
}

/** The nodes in these files, and their users. */
export function touchedBy(graph: Graph, changed: readonly string[], depth: number): GraphNode[] {
  const files = new Set(changed);
  const edited = graph.edges.filter((edge) => files.has(edge.file) && isUse(edge)).map(({ from }) => from);
  // A variable, host or undeclared table is listed where it is first used. An edit there does not change it.
  const isOnlyUsed = ({ id, kind, file, line }: GraphNode): boolean =>
    kind === "env" ||
    (/^(?:external|database)$/.test(kind) &&
      graph.to(id).some((edge) => edge.file === file && edge.line === line));
  const declared = graph.nodes.filter((node) => files.has(node.file) && !isOnlyUsed(node));
  const starts = [...declared.map(({ id }) => id), ...edited];
  return graph.walk(starts, (id) => graph.to(id).filter(isUse), depth).map(({ node }) => node);
}
