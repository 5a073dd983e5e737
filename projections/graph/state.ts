import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { compareText } from "../kernel/lists.js";
import type { Lookup, Projection } from "../kernel/projection.js";
import { builtInProjection, defineIndex } from "../shared/projections.js";
import { FlowsChanged, GraphChanged, GraphChosen, GraphScanned } from "./events.js";
import { edgeKey, type FileGraph } from "./model.js";

export type GraphChange = EventOf<typeof GraphChanged>["data"];

export interface GraphScan {
  /** Null if the graph has changed since, as when a scan was cut short. */
  readonly fingerprint: string | null;
  readonly at: string;
  /** When the graph's first event was recorded. */
  readonly since: string;
  readonly problems: number;
  /** How many changes are erased. Each leaves a gap that a scan must fill. */
  readonly erasures: number;
}

export interface GraphChoice {
  readonly graph: string;
  readonly folder: string;
}

export function keyIn(graph: string, name: string): string {
  return `${graph} ${name}`;
}

/** One graph's parts, among all the rows of `fileGraphs`. */
export function partsOf(graph: string, rows: ReadonlyMap<string, unknown>): FileGraph[] {
  return [...rows].flatMap(([key, part]) => (key.startsWith(keyIn(graph, "")) ? (part as FileGraph) : []));
}

export function emptyPart(file: string): FileGraph {
  return { file, nodes: [], edges: [], unsafe: [], problem: null };
}

function revised<Item extends { readonly line: number }>(
  items: readonly Item[],
  put: readonly Item[],
  dropped: readonly string[],
  keyOf: (item: Item) => string,
): Item[] {
  const byKey = new Map([...items, ...put].map((item) => [keyOf(item), item]));
  for (const key of dropped) byKey.delete(key);
  // The order must not depend on the file's history.
  const sorted = [...byKey].sort(
    ([oneKey, one], [otherKey, other]) => one.line - other.line || compareText(oneKey, otherKey),
  );
  return sorted.map(([, item]) => item);
}

function unlessEmpty(part: FileGraph): FileGraph | null {
  return part.nodes.length + part.edges.length + part.unsafe.length === 0 && part.problem === null
    ? null
    : part;
}

/** Each file's part, by `keyIn` its graph. */
export const fileGraphs: Projection<FileGraph, "keyed"> = builtInProjection({
  name: "cairn.graph.files",
  events: [GraphChanged, FlowsChanged],
  initial: emptyPart(""),
  key: ({ data, erased }) => (erased ? [] : keyIn(data.graph, data.file)),
  evolve: (part, { type, data }) => {
    if (type === "_graph.flows_changed") {
      const { file, node, flows } = data;
      const others = part.unsafe.filter((one) => one.node !== node);
      return unlessEmpty({
        ...part,
        file,
        unsafe: flows.length === 0 ? others : [...others, { node, flows }],
      });
    }
    const { file, added, altered, removed, linked, unlinked, problem } = data;
    const nodes = revised(part.nodes, [...added, ...altered], removed, ({ id }) => id);
    const edges = revised(part.edges, linked, unlinked.map(edgeKey), edgeKey);
    return unlessEmpty({ ...part, file, nodes, edges, problem });
  },
});

/** The files that have ever imported a node, to find its dependents without loading the graph. */
export const importers: Projection<Set<string>, "keyed"> = defineIndex({
  name: "cairn.index.graph.importers",
  events: [GraphChanged],
  apply: (rows, { data: { graph, file, linked } }) => {
    for (const key of linked.filter(({ kind }) => kind === "imports").map(({ to }) => keyIn(graph, to)))
      rows.set(key, (rows.get(key) ?? new Set<string>()).add(file));
  },
});

/** The last scan of each graph. */
export const scans: Projection<GraphScan, "keyed"> = builtInProjection({
  name: "cairn.graph.scans",
  events: [GraphScanned, GraphChanged, FlowsChanged],
  initial: { fingerprint: null, at: "", since: "", problems: 0, erasures: 0 } as GraphScan,
  key: ({ data }) => data.graph,
  evolve: (before, { type, at, data, erased }) => {
    const scan = { ...before, since: before.since || at };
    return type === "graph.scanned"
      ? { ...scan, fingerprint: data.fingerprint, at, problems: data.problems }
      : { ...scan, fingerprint: null, erasures: scan.erasures + Number(erased ?? false) };
  },
});

export type FolderChoice = EventOf<typeof GraphChosen>["data"];

export function chooseFolder(
  states: { readonly choices: Lookup<GraphChoice> },
  choice: FolderChoice,
): Draft[] {
  return states.choices.get(choice.worktree)?.graph === choice.graph ? [] : [draft(GraphChosen, choice)];
}

/** The first folder that is scanned is the subject of questions and `status`, until another is chosen. */
export function chooseIfFirst(
  states: { readonly choices: Lookup<GraphChoice> },
  choice: FolderChoice,
): Draft[] {
  return states.choices.get(choice.worktree) ? [] : chooseFolder(states, choice);
}

/** The chosen folder of each worktree. */
export const choices: Projection<GraphChoice, "keyed"> = builtInProjection({
  name: "cairn.graph.choices",
  events: [GraphChosen],
  initial: { graph: "", folder: "." } as GraphChoice,
  key: ({ data }) => data.worktree,
  evolve: (_, { data: { graph, folder }, erased }) => (erased ? null : { graph, folder }),
});
