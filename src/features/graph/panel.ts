import type { TrackedFinding } from "../../../projections/graph/findings.js";
import { outline, type Sketch, surroundings } from "../../../projections/graph/mermaid.js";
import type { GraphNode } from "../../../projections/graph/model.js";
import { census, repairPrompt } from "../../../projections/graph/views.js";
import { type OpGen, op, workspace } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";
import { recordedGraph } from "./recorded-graph.js";

export interface CodeGraph {
  /** Null before the first scan. */
  readonly census: string | null;
  readonly outline: Sketch;
  /** The surroundings of the node that was asked for. */
  readonly focus: Sketch | null;
  /** The nodes of both sketches. */
  readonly nodes: readonly GraphNode[];
  readonly findings: readonly (TrackedFinding & { readonly prompt: string })[];
  readonly unread: readonly string[];
}

const MAX_DRAWN = 300;
const MAX_AROUND = 40;

export const graph = op(function* ({ at, node }: PanelQuery): OpGen<CodeGraph> {
  const { graph: whole, findings, unread } = yield* recordedGraph((yield* workspace).worktree, at);
  const subjects = findings.flatMap(({ subject }) => whole.node(subject) ?? []);
  const sketch = outline(whole, [...new Set([...subjects, ...whole.nodes])], MAX_DRAWN);
  const focus = node !== undefined && whole.node(node) ? surroundings(whole, node, MAX_AROUND) : null;
  return {
    census: whole.nodes.length + unread.length === 0 ? null : census(whole.nodes),
    outline: sketch,
    focus,
    nodes: [...new Set([...sketch.ids, ...(focus?.ids ?? [])])].flatMap((id) => whole.node(id) ?? []),
    findings: findings.map((finding) => ({ ...finding, prompt: repairPrompt(finding) })),
    unread,
  };
});
