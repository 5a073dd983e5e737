import { currentFindings, FINDING_VIEWS, type TrackedFinding } from "../../../projections/graph/findings.js";
import { type Graph, graphOf } from "../../../projections/graph/graph.js";
import { choices, fileGraphs, type GraphChoice, partsOf } from "../../../projections/graph/state.js";
import type { Point } from "../../engine/replay/filter.js";
import { CurrentLedger, type OpGen, op, query, withJournal } from "../../operation/context.js";

export interface RecordedGraph {
  readonly graph: Graph;
  /** Dismissed ones too. */
  readonly findings: readonly TrackedFinding[];
  /** The files that did not parse. */
  readonly unread: readonly string[];
}

/**
 * The graph as of the last scan. This writes nothing and needs no sources, so it also works on a bundle or another
 * clone. Only a bundle, which has no worktree, falls back on another worktree's graph.
 */
export const recordedGraph = op(function* (worktree: string, at?: Point): OpGen<RecordedGraph> {
  const isBundle = (yield* CurrentLedger).journal.store.exported !== undefined;
  const choose = (rows: Map<string, unknown>): string | undefined =>
    [worktree, ...(isBundle ? rows.keys() : [])]
      .map((key) => (rows.get(key) as GraphChoice | undefined)?.graph)
      .find(Boolean);
  const id = yield* withJournal((journal) => journal.entities(choices, choose, at));
  if (id === undefined) return { graph: graphOf([]), findings: [], unread: [] };
  const parts = yield* withJournal((journal) =>
    journal.entities(fileGraphs, (rows) => partsOf(id, rows), at),
  );
  return {
    graph: graphOf(parts),
    findings: yield* query(FINDING_VIEWS, (states) => currentFindings(states, id), at),
    unread: parts.filter(({ problem }) => problem !== null).map(({ file }) => file),
  };
});
