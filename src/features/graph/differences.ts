// What a scan changed, summarised for the caller.

import { isCapabilityId } from "../../../projections/graph/model.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { counted, firstFew, oneLine } from "../../../projections/kernel/text.js";
import type { ScanResult } from "./recorder.js";

export interface GraphDifferences {
  /** The files whose part of the graph changed. */
  readonly changedFiles: readonly string[];
  /** Added and removed capabilities. One that only moved is in neither list. */
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** The ids of findings. */
  readonly opened: readonly string[];
  readonly closed: readonly string[];
}

export function differencesOf({ changes, opened, closed, graph, before }: ScanResult): GraphDifferences {
  const added = new Set(changes.flatMap((change) => change.added.map(({ id }) => id)).filter(isCapabilityId));
  for (const { nodes } of added.size > 0 ? before.values() : []) for (const { id } of nodes) added.delete(id);
  const removed = distinct(changes.flatMap((change) => change.removed)).filter(isCapabilityId);
  return {
    changedFiles: distinct(changes.map(({ file }) => file)),
    added: [...added],
    removed: removed.filter((id) => graph.node(id) === undefined),
    opened,
    closed,
  };
}

export function differenceLines(differences: GraphDifferences): string[] {
  const { changedFiles, added, removed, opened, closed } = differences;
  const lists = Object.entries({ Added: added, Removed: removed, Opened: opened, Closed: closed });
  return [
    changedFiles.length === 0
      ? "No node or edge has changed."
      : `Recorded changes in ${counted(changedFiles.length, "file")}.`,
    ...lists
      .filter(([, ids]) => ids.length > 0)
      .map(([label, ids]) => `  ${label}: ${oneLine(firstFew(ids, 6))}`),
  ];
}
