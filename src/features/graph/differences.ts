// What a scan changed, summarised for the caller.

import { isCapabilityId } from "../../../projections/graph/model.js";
import { sentencesOf } from "../../../projections/graph/sentences.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { counted, firstFew, oneLine } from "../../../projections/kernel/text.js";
import type { ScanResult } from "./recorder.js";

export interface GraphDifferences {
  /** The files whose part of the graph changed. */
  readonly changedFiles: readonly string[];
  /** Added and removed capabilities. One that only moved is in neither list. */
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** Each change in plain words, with those about capabilities first. A first scan tells only of new capabilities. */
  readonly sentences: readonly string[];
  /** The ids of findings. */
  readonly opened: readonly string[];
  readonly closed: readonly string[];
}

const MAX_SENTENCES = 12;

export function differencesOf({ changes, opened, closed, graph, before }: ScanResult): GraphDifferences {
  const added = new Set(changes.flatMap((change) => change.added.map(({ id }) => id)).filter(isCapabilityId));
  for (const { nodes } of added.size > 0 ? before.values() : []) for (const { id } of nodes) added.delete(id);
  const removed = distinct(changes.flatMap((change) => change.removed)).filter(isCapabilityId);
  const changedFiles = distinct(changes.map(({ file }) => file));
  const told = changes.map((change) =>
    before.size === 0
      ? { added: change.added.filter(({ id }) => added.has(id)) }
      : {
          ...change,
          added: change.added.filter(({ id }) => added.has(id) || !isCapabilityId(id)),
          removed: change.removed.filter((id) => graph.node(id) === undefined),
        },
  );
  return {
    changedFiles,
    added: [...added],
    removed: removed.filter((id) => graph.node(id) === undefined),
    sentences: sentencesOf(
      told,
      changedFiles.flatMap((file) => before.get(file) ?? []),
    ),
    opened,
    closed,
  };
}

export function differenceLines(differences: GraphDifferences): string[] {
  const { changedFiles, sentences, opened, closed } = differences;
  const lists = Object.entries({ Opened: opened, Closed: closed });
  return [
    changedFiles.length === 0
      ? "No node or edge has changed."
      : `Recorded changes in ${counted(changedFiles.length, "file")}.`,
    ...sentences.slice(0, MAX_SENTENCES).map((sentence) => `  ${oneLine(sentence)}`),
    ...(sentences.length > MAX_SENTENCES ? [`  and ${sentences.length - MAX_SENTENCES} more`] : []),
    ...lists
      .filter(([, ids]) => ids.length > 0)
      .map(([label, ids]) => `  ${label}: ${oneLine(firstFew(ids, 6))}`),
  ];
}
