// Finds the dependents of changed files. It looks up one file at a time, so `status` need not load the graph.
import type { Lookup } from "../kernel/projection.js";
import { type FileGraph, fileId, nodeKind, nodeName } from "./model.js";
import { keyIn } from "./state.js";

export interface Dependent {
  readonly path: string;
  /** How many imports lie between it and a changed file. */
  readonly depth: number;
}

export interface Dependents {
  /** Nearest first, without the changed files themselves. */
  readonly files: readonly Dependent[];
  /** Whether the depth or the limit left some out. */
  readonly isCut: boolean;
}

interface ImportStates {
  readonly fileGraphs: Lookup<FileGraph>;
  readonly importers: Lookup<ReadonlySet<string>>;
}

export const DEFAULT_BOUNDS = { depth: 4, limit: 200 };

export function dependentsOf(
  states: ImportStates,
  graph: string,
  changed: readonly string[],
  { depth: maxDepth, limit }: typeof DEFAULT_BOUNDS,
): Dependents {
  const depths = new Map(changed.map((path) => [fileId(path), 0]));
  const files: Dependent[] = [];
  for (const [id, depth] of depths) {
    for (const importer of importersOf(states, graph, id)) {
      if (depths.has(importer)) continue;
      if (depth === maxDepth || files.length === limit) return { files, isCut: true };
      depths.set(importer, depth + 1);
      files.push({ path: nodeName(importer), depth: depth + 1 });
    }
  }
  return { files, isCut: false };
}

function* importersOf(states: ImportStates, graph: string, id: string): Generator<string> {
  const partOf = (path: string): FileGraph | undefined => states.fileGraphs.get(keyIn(graph, path));
  // An import of a deleted file has lost its edge, but the importer is exactly what breaks.
  const isDeleted = nodeKind(id) === "file" && partOf(nodeName(id)) === undefined;
  if (id.endsWith(".go") && !id.endsWith("_test.go") && nodeKind(id) === "file") {
    yield* importersOf(states, graph, `package:${/^file:(.*)\//.exec(id)?.[1] ?? "."}`);
    return;
  }
  for (const path of [...(states.importers.get(keyIn(graph, id)) ?? [])].sort()) {
    const edges = partOf(path)?.edges;
    if (edges && (isDeleted || edges.some(({ kind, to }) => kind === "imports" && to === id)))
      yield fileId(path);
  }
}
