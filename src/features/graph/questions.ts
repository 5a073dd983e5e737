// Queries about nodes and the edges between them.

import * as Schema from "effect/Schema";
import type { TrackedFinding } from "../../../projections/graph/findings.js";
import { type Graph, wayTo } from "../../../projections/graph/graph.js";
import {
  fileId,
  type GraphEdge,
  type GraphNode,
  isCapability,
  NodeKind,
} from "../../../projections/graph/model.js";
import { testsOf } from "../../../projections/graph/safeguards.js";
import { edgeLine, findingLine, nodeLine, sections } from "../../../projections/graph/views.js";
import { compareText, distinct } from "../../../projections/kernel/lists.js";
import type { OpGen } from "../../operation/context.js";
import { at, count, text } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { type GraphResult, judgeGraph, loadGraph, nodeIn, problemsNotice } from "./load.js";

export interface Related extends GraphResult {
  readonly node: GraphNode;
  /** Nearest first. */
  readonly edges: readonly GraphEdge[];
  /** Whether the limit left some out. */
  readonly isCut: boolean;
}

export interface SymbolCard extends GraphResult {
  readonly node: GraphNode;
  readonly incoming: readonly GraphEdge[];
  readonly outgoing: readonly GraphEdge[];
  /** The capabilities that it uses, itself or through its calls. */
  readonly reaches: readonly string[];
  /** The tables and hosts that it changes, itself or through its calls. */
  readonly writes: readonly string[];
  readonly tests: readonly string[];
  readonly findings: readonly TrackedFinding[];
}

export interface RelatedInput {
  readonly node: string;
  readonly depth?: number | undefined;
  readonly limit?: number | undefined;
  readonly at?: string | Date | undefined;
}

const DEFAULT_LIMIT = 100;
const MAX_ON_A_CARD = 20;
const node = text("a node's id, a file's path, or a name");

function relation(
  verb: string,
  description: string,
  edgesAt: (graph: Graph, id: string) => readonly GraphEdge[],
  startOf: (found: GraphNode) => string = ({ id }) => id,
): Operation<RelatedInput, Related> {
  return defineOperation({
    mcp: true,
    name: `graph ${verb}`,
    description,
    example: `cairn graph ${verb} src/tools.ts --depth 2`,
    input: {
      node,
      depth: count("how many steps to take (default: 1)"),
      limit: count(`the most edges to list (default: ${DEFAULT_LIMIT})`),
      at,
    },
    cli: { positional: ["node"], aliases: verb === "neighbours" ? ["neighbors"] : [] },
    *run({ depth = 1, limit = DEFAULT_LIMIT, ...input }): OpGen<Related> {
      const loaded = yield* loadGraph(input.at);
      const { graph, problems } = loaded;
      const found = nodeIn(loaded, input.node);
      const near = graph.walk([startOf(found)], (id) => edgesAt(graph, id), depth - 1);
      const edges = [...new Set(near.flatMap((reached) => edgesAt(graph, reached.node.id)))];
      return { node: found, edges: edges.slice(0, limit), isCut: edges.length > limit, problems };
    },
    text: ({ node: found, edges, isCut }) =>
      [
        nodeLine(found),
        ...(edges.length === 0 ? ["None."] : edges.map(edgeLine)),
        ...(isCut ? ["There are more: raise --limit."] : []),
      ].join("\n  "),
    notice: problemsNotice,
  });
}

const isImport = ({ kind }: GraphEdge): boolean => kind === "imports";
const fileOf = ({ id, kind, file }: GraphNode): string => (kind === "package" ? id : fileId(file));

export const callers = relation("callers", "List what calls, reads, writes or imports a node", (graph, id) =>
  graph.to(id).filter(({ kind }) => kind !== "registers"),
);
export const imports = relation(
  "imports",
  "List what a file imports",
  (graph, id) => graph.from(id).filter(isImport),
  fileOf,
);
export const importers = relation(
  "importers",
  "List what imports a file",
  (graph, id) => graph.to(id).filter(isImport),
  fileOf,
);
export const neighbours = relation("neighbours", "List the edges around a node", (graph, id) => [
  ...graph.from(id),
  ...graph.to(id),
]);

export const path = defineOperation({
  name: "graph path",
  description: "Show a shortest path from one node to another",
  example: "cairn graph path tool:create_issue env:ISSUES_TOKEN",
  mcp: true,
  input: { from: node, to: node, at },
  cli: { positional: ["from", "to"] },
  *run(input): OpGen<GraphResult & { readonly edges: readonly GraphEdge[] | null }> {
    const loaded = yield* loadGraph(input.at);
    const { graph, problems } = loaded;
    const [from, to] = [nodeIn(loaded, input.from), nodeIn(loaded, input.to)];
    const end = graph
      .walk([from.id], (id) => graph.from(id), Number.POSITIVE_INFINITY)
      .find((reached) => reached.node === to);
    return { edges: end === undefined ? null : wayTo(end), problems };
  },
  text: ({ edges }) =>
    edges === null
      ? "No path leads there. Edges have a direction: try the other way."
      : edges.map(edgeLine).join("\n") || "Those are the same node.",
  notice: problemsNotice,
  exitStatus: ({ edges }) => (edges === null ? 1 : 0),
});

export const symbol = defineOperation({
  name: "graph symbol",
  description: "Show a node's card: its place, edges, tests and findings",
  example: "cairn graph symbol create_issue",
  mcp: true,
  input: { node, at },
  cli: { positional: ["node"], aliases: ["show", "card"] },
  *run(input): OpGen<SymbolCard> {
    const judged = yield* judgeGraph(input.at);
    const { graph, problems } = judged;
    const found = nodeIn(judged, input.node);
    const [, ...used] = graph.reach(found.id).map((reached) => reached.node);
    return {
      node: found,
      incoming: graph.to(found.id).filter(({ kind }) => kind !== "covers"),
      outgoing: graph.from(found.id),
      reaches: used.filter(isCapability).map(({ id }) => id),
      writes: distinct(
        [found, ...used].flatMap(({ id }) =>
          graph.from(id).flatMap(({ kind, to }) => (kind === "writes" ? to : [])),
        ),
      ),
      tests: [...new Set(testsOf(found, graph).map(({ id }) => id))],
      findings: judged.findings.filter(({ subject }) => subject === found.id),
      problems,
    };
  },
  text: (card) => {
    const lists = {
      Traits: card.node.traits,
      Incoming: card.incoming.map(edgeLine),
      Outgoing: card.outgoing.map(edgeLine),
      Reaches: card.reaches,
      Writes: card.writes,
      Tests: card.tests,
      Findings: card.findings.map(findingLine),
    };
    return [nodeLine(card.node), ...sections(lists, MAX_ON_A_CARD)].join("\n");
  },
  notice: problemsNotice,
});

export const list = defineOperation({
  name: "graph list",
  description: "List the capabilities, or the nodes of one kind",
  example: "cairn graph list endpoint",
  mcp: true,
  isReadOnly: true,
  input: { kind: Schema.optional(NodeKind.annotate({ description: "only nodes of this kind" })), at },
  cli: { positional: ["kind"] },
  *run({ kind, ...input }): OpGen<GraphResult & { readonly nodes: readonly GraphNode[] }> {
    const { graph, problems } = yield* loadGraph(input.at);
    const nodes = graph.nodes.filter((other) =>
      kind ? other.kind === kind : isCapability(other) && other.kind !== "test",
    );
    return { nodes: nodes.sort((one, other) => compareText(one.id, other.id)), problems };
  },
  text: ({ nodes }) => nodes.map(nodeLine).join("\n") || "None.",
  notice: problemsNotice,
});
