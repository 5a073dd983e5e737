import {
  around,
  type NodeChange,
  type NodeInFull,
  nodeChanges,
  nodeInFull,
  overview,
} from "../../../projections/graph/drawn.js";
import { GraphChanged, GraphScanned } from "../../../projections/graph/events.js";
import type { TrackedFinding } from "../../../projections/graph/findings.js";
import type { Graph } from "../../../projections/graph/graph.js";
import type { Sketch } from "../../../projections/graph/mermaid.js";
import { type GraphNode, isCapability } from "../../../projections/graph/model.js";
import { choices, scans } from "../../../projections/graph/state.js";
import { census, repairPrompt } from "../../../projections/graph/views.js";
import { holdsAll, wordsIn } from "../../../projections/shared/word-search.js";
import { Catalog } from "../../engine/replay/catalog.js";
import type { Journal } from "../../engine/replay/journal.js";
import { CurrentLedger, type OpGen, op, query, withJournal, workspace } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";
import { numberIn } from "../../operation/panel-query.js";
import { recordedGraph } from "./recorded-graph.js";

export interface CodeGraph {
  /** Null before the first scan. */
  readonly census: string | null;
  /** The surroundings of `node`, or with none the capabilities. */
  readonly sketch: Sketch;
  /** The node that was asked for, if the graph has it. */
  readonly node: NodeInFull | null;
  /** Its id, if the graph does not. */
  readonly missing: string | null;
  /** What the last scan that changed the graph did to the capabilities. */
  readonly changes: readonly NodeChange[];
  readonly findings: readonly (TrackedFinding & { readonly prompt: string })[];
  readonly unread: readonly string[];
}

export interface FoundNodes {
  readonly total: number;
  /** Capabilities first. */
  readonly nodes: readonly GraphNode[];
}

const MAX_DRAWN = 300;
const MAX_AROUND = 40;
/** Finding the changes costs a replay, so they are kept until the next scan. */
const lastChanges = new WeakMap<
  Journal,
  { readonly scan: string; readonly changes: readonly NodeChange[] }
>();

export const graph = op(function* ({ at, node: wanted = "" }: PanelQuery): OpGen<CodeGraph> {
  const { worktree } = yield* workspace;
  const { graph: whole, findings, unread } = yield* recordedGraph(worktree, at);
  const changes = whole.nodes.length === 0 ? [] : yield* changesIn(whole, worktree, at);
  const first = [...changes.map(([id]) => id), ...findings.map(({ subject }) => subject)];
  const node = whole.node(wanted);
  return {
    census: whole.nodes.length + unread.length === 0 ? null : census(whole.nodes),
    sketch: node ? around(whole, node, MAX_AROUND) : overview(whole, first, MAX_DRAWN),
    node: node ? nodeInFull(whole, node) : null,
    missing: node || wanted === "" ? null : wanted,
    changes,
    findings: findings.map((finding) => ({ ...finding, prompt: repairPrompt(finding) })),
    unread,
  };
});

export const nodes = op(function* ({ at, q = "", ...rest }: PanelQuery): OpGen<FoundNodes> {
  const { graph: whole } = yield* recordedGraph((yield* workspace).worktree, at);
  const words = wordsIn(q);
  const found = whole.nodes
    .filter(({ id, file }) => holdsAll(`${id} ${file}`, words))
    .sort((one, other) => Number(isCapability(other)) - Number(isCapability(one)));
  return { total: found.length, nodes: found.slice(0, numberIn(rest, "limit")) };
});

function* changesIn(after: Graph, worktree: string, at: string | undefined): OpGen<readonly NodeChange[]> {
  const { journal } = yield* CurrentLedger;
  const [id, last] = yield* query(
    { choices, scans },
    (states) => {
      const chosen = states.choices.get(worktree)?.graph;
      return [chosen, states.scans.get(chosen ?? "")] as const;
    },
    at,
  );
  const scan = JSON.stringify([id, last]);
  const known = lastChanges.get(journal);
  if (last?.fingerprint && known?.scan === scan) return known.changes;
  const since = yield* withJournal(() => scanBeforeLastChange(journal, id, at));
  const changes =
    since === undefined ? [] : nodeChanges((yield* recordedGraph(worktree, since)).graph, after);
  lastChanges.set(journal, { scan, changes });
  return changes;
}

/** A bundle has no worktree, and so no `id` of a graph. */
async function scanBeforeLastChange(
  journal: Journal,
  id: string | undefined,
  at: string | undefined,
): Promise<string | undefined> {
  const reader = journal.reading(new Catalog([GraphChanged, GraphScanned]));
  const where = id === undefined ? undefined : { graph: id };
  const newest = async (type: string, before?: string): Promise<string | undefined> =>
    (await reader.newest({ types: [type], where, at, before }, 1, () => true))[0]?.id;
  const change = await newest(GraphChanged.type);
  return change && newest(GraphScanned.type, change);
}
