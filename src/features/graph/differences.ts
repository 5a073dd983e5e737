// What a scan changed, as it is told to a caller.
import { CAPABILITY_KINDS, nodeKind } from "../../../projections/graph/model.js";
import { counted, firstFew, oneLine } from "../../../projections/kernel/text.js";
import type { Survey } from "./judged.js";
import type { Differences } from "./recorder.js";

export interface GraphDifferences {
  /** The files whose part of the graph changed. */
  readonly changedFiles: readonly string[];
  /** The capabilities that came and went. One that only moved is in neither. */
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** The ids of findings. */
  readonly opened: readonly string[];
  readonly closed: readonly string[];
}

export function summarised({
  changes,
  opened,
  closed,
  graph,
  before,
}: Survey & Differences): GraphDifferences {
  const capabilities = (ids: readonly string[]): string[] =>
    [...new Set(ids)].filter((id) => (CAPABILITY_KINDS as readonly string[]).includes(nodeKind(id)));
  const added = new Set(capabilities(changes.flatMap((change) => change.added.map(({ id }) => id))));
  for (const { nodes } of added.size > 0 ? before.values() : []) for (const { id } of nodes) added.delete(id);
  return {
    changedFiles: [...new Set(changes.map(({ file }) => file))],
    added: [...added],
    removed: capabilities(changes.flatMap((change) => change.removed)).filter(
      (id) => graph.node(id) === undefined,
    ),
    opened,
    closed,
  };
}

export function differenceLines({
  changedFiles,
  added,
  removed,
  opened,
  closed,
}: GraphDifferences): string[] {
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
