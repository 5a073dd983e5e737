// Decides which events record a scan. A "part" is one file's share of the graph.

import { worktreeKey } from "../activity/state.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { distinct } from "../kernel/lists.js";
import type { Lookup } from "../kernel/projection.js";
import { FlowsChanged, GraphChanged, GraphScanned } from "./events.js";
import {
  edgeKey,
  type FileGraph,
  type Flow,
  fileId,
  nodeKind,
  nodeName,
  type Parts,
  type StoredEdge,
  type StoredNode,
} from "./model.js";
import { emptyPart, type GraphScan, keyIn } from "./state.js";

/** With ids of at most 400 characters, this many fit an event of 1 MiB. */
const MAX_PER_EVENT = 200;

function isSameNode(one: StoredNode, other: StoredNode | undefined): boolean {
  return one.id === other?.id && one.line === other.line && one.traits.join() === other.traits.join();
}

function isSameEdge(one: StoredEdge, other: StoredEdge | undefined): boolean {
  return (
    one.to === other?.to && one.from === other.from && one.kind === other.kind && one.line === other.line
  );
}

/** A quick test: a different order counts as a difference. */
export function isSamePart(one: FileGraph, other: FileGraph | undefined): boolean {
  if (one === other) return true;
  return (
    one.problem === other?.problem &&
    one.nodes.length === other.nodes.length &&
    one.edges.length === other.edges.length &&
    JSON.stringify(one.unsafe) === JSON.stringify(other.unsafe) &&
    one.nodes.every((node, index) => isSameNode(node, other.nodes[index])) &&
    one.edges.every((edge, index) => isSameEdge(edge, other.edges[index]))
  );
}

/** No events if the two are the same. */
export function changesBetween(graph: string, before: FileGraph, after: FileGraph): Draft[] {
  const oldNodes = new Map(before.nodes.map((node) => [node.id, node]));
  const oldEdges = new Map(before.edges.map((edge) => [edgeKey(edge), edge]));
  const newIds = new Set(after.nodes.map(({ id }) => id));
  const newEdges = new Set(after.edges.map(edgeKey));
  const lists = {
    added: after.nodes.filter(({ id }) => !oldNodes.has(id)),
    altered: after.nodes.filter((node) => oldNodes.has(node.id) && !isSameNode(node, oldNodes.get(node.id))),
    removed: before.nodes.map(({ id }) => id).filter((id) => !newIds.has(id)),
    linked: after.edges.filter((edge) => !isSameEdge(edge, oldEdges.get(edgeKey(edge)))),
    unlinked: before.edges.filter((edge) => !newEdges.has(edgeKey(edge))),
  };
  const size = Object.values(lists).reduce((sum, list) => sum + list.length, 0);
  const count = Math.max(Math.ceil(size / MAX_PER_EVENT), Number(before.problem !== after.problem));
  return Array.from({ length: count }, (_, index) => {
    // The lists are cut as if they were one.
    let start = index * MAX_PER_EVENT;
    const pieces = Object.entries(lists).map(([name, list]) => {
      const items = list.slice(Math.max(start, 0), Math.max(start + MAX_PER_EVENT, 0));
      start -= list.length;
      return [name, items];
    });
    const piece = Object.fromEntries(pieces) as typeof lists;
    return draft(GraphChanged, { graph, file: after.file, problem: after.problem, ...piece });
  });
}

function flowChanges(graph: string, before: FileGraph, { file, unsafe }: FileGraph): Draft[] {
  const textOf = (flows: readonly Flow[] = []): string =>
    JSON.stringify(
      flows.map(({ sink, steps }) => [sink, steps.map((step) => [step.file, step.line, step.note])]),
    );
  const old = new Map(before.unsafe.map(({ node, flows }) => [node, flows]));
  const now = new Map(unsafe.map(({ node, flows }) => [node, flows]));
  return distinct([...old.keys(), ...now.keys()])
    .filter((node) => textOf(old.get(node)) !== textOf(now.get(node)))
    .map((node) => draft(FlowsChanged, { graph, file, node, flows: now.get(node) ?? [] }));
}

export function recordParts(
  states: { readonly fileGraphs: Lookup<FileGraph> },
  graph: string,
  parts: readonly FileGraph[],
): Draft[] {
  return parts.flatMap((part) => {
    const before = states.fileGraphs.get(keyIn(graph, part.file)) ?? emptyPart(part.file);
    return [...changesBetween(graph, before, part), ...flowChanges(graph, before, part)];
  });
}

/** Records nothing if the last scan had the same sources, and no agent has edited a file since. */
export function recordScan(
  states: {
    readonly scans: Lookup<GraphScan>;
    readonly activities: Lookup<{ readonly lastEditAt: string | null }>;
  },
  worktree: string,
  scan: EventOf<typeof GraphScanned>["data"],
): Draft[] {
  const last = states.scans.get(scan.graph);
  const lastEditAt = states.activities.get(worktreeKey(worktree))?.lastEditAt ?? "";
  return last?.fingerprint === scan.fingerprint && last.at >= lastEditAt ? [] : [draft(GraphScanned, scan)];
}

/** A file that does not parse keeps its last good part, and the files that depend on it lose nothing. */
export function withLastGood(recorded: Parts, seen: Parts): Parts {
  const broken = [...seen.values()].filter(({ problem }) => problem !== null);
  if (broken.length === 0) return seen;
  const kept = broken.map(({ file, problem }) => ({ ...(recorded.get(file) ?? emptyPart(file)), problem }));
  const parts = new Map(seen);
  for (const before of dependentsOfBroken(recorded, kept)) {
    const now = seen.get(before.file);
    if (now !== undefined) parts.set(before.file, merged(before, now));
  }
  for (const part of kept) parts.set(part.file, part);
  return parts;
}

/** The files that use a broken file's nodes, or whose routes it may mount. */
function dependentsOfBroken(recorded: Parts, broken: readonly FileGraph[]): FileGraph[] {
  const declared = new Set(broken.flatMap(({ nodes }) => nodes.map(({ id }) => id)));
  const imported = new Set(broken.map(({ file }) => fileId(file)));
  for (const id of imported)
    for (const { kind, to } of recorded.get(nodeName(id))?.edges ?? [])
      if (kind === "imports") imported.add(to);
  return [...recorded.values()].filter(
    ({ file, nodes, edges }) =>
      edges.some(({ from, to }) => declared.has(to) || declared.has(from)) ||
      (imported.has(fileId(file)) &&
        nodes.some(({ id }) => nodeKind(id) === "endpoint" || nodeKind(id) === "tool")),
  );
}

/** Adds the new nodes and edges, except endpoints, whose paths may lack a prefix. */
function merged(before: FileGraph, now: FileGraph): FileGraph {
  const known = new Set([...before.nodes.map(({ id }) => id), ...before.edges.map(edgeKey)]);
  const isNew = (key: string, ...ids: readonly string[]): boolean =>
    !known.has(key) && ids.every((id) => nodeKind(id) !== "endpoint" || known.has(id));
  const wasUnsafe = new Set(before.unsafe.map(({ node }) => node));
  return {
    ...now,
    unsafe: [...before.unsafe, ...now.unsafe.filter(({ node }) => !wasUnsafe.has(node))],
    nodes: [...before.nodes, ...now.nodes.filter(({ id }) => isNew(id, id))],
    edges: [...before.edges, ...now.edges.filter((edge) => isNew(edgeKey(edge), edge.from, edge.to))],
  };
}
