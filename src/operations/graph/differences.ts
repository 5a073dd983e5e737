// What a scan changed, as it is told to a caller.
import { CAPABILITY_KINDS, kindOf } from "../../../projections/graph/model.js";
import { counted, firstFew, oneLine } from "../../../projections/kernel/text.js";
import type { Differences, Survey } from "./recorder.js";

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
  previous,
}: Survey & Differences): GraphDifferences {
  const capabilities = (ids: readonly string[]): string[] =>
    [...new Set(ids)].filter((id) => (CAPABILITY_KINDS as readonly string[]).includes(kindOf(id)));
  return {
    changedFiles: [...new Set(changes.map(({ file }) => file))],
    added: capabilities(changes.flatMap((change) => change.added.map(({ id }) => id))).filter(
      (id) => !previous.has(id),
    ),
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
