import { touchedBy } from "../../../projections/graph/graph.js";
import { DEFAULT_BOUNDS } from "../../../projections/graph/impact.js";
import { type Diagram, outline, surroundings, toMermaid } from "../../../projections/graph/mermaid.js";
import { attempt, type OpGen } from "../../operation/context.js";
import { at, count, flag, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { asksForChanges, changedFiles, changeFields } from "./changed.js";
import { findingNamed, type GraphResult, judgeGraph, nodeIn, problemsNotice } from "./load.js";

const DEFAULT_DRAWN = 150;

export const mermaid = defineOperation({
  name: "graph mermaid",
  description: "Draw the graph, its changed part, or the surroundings of a finding or a node",
  example: "cairn graph mermaid --changed",
  mcp: true,
  input: {
    changed: flag("only what the changed files affect"),
    ...changeFields,
    finding: optionalText("only this finding's surroundings"),
    node: optionalText("only this node's surroundings"),
    limit: count(`the most nodes to draw (default: ${DEFAULT_DRAWN})`),
    at,
  },
  *run({ limit = DEFAULT_DRAWN, ...input }): OpGen<GraphResult & Diagram> {
    const judged = yield* judgeGraph(input.at);
    const { graph, target, problems } = judged;
    const centre =
      input.finding === undefined
        ? input.node
        : (yield* findingNamed(judged, input.finding, input.at)).subject;
    if (centre !== undefined)
      return { ...toMermaid(surroundings(graph, nodeIn(judged, centre).id, limit)), problems };
    if (!asksForChanges(input)) return { ...toMermaid(outline(graph, graph.nodes, limit)), problems };
    const touched = touchedBy(graph, yield* attempt(() => changedFiles(target, input)), DEFAULT_BOUNDS.depth);
    return { ...toMermaid(outline(graph, touched, limit)), problems };
  },
  text: (diagram) => diagram.mermaid,
  notice: (diagram) => {
    const cut = `${diagram.omitted} nodes and edges are left out. Raise --limit, or draw a part.`;
    return [diagram.omitted > 0 && cut, problemsNotice(diagram)].filter(Boolean).join("\n");
  },
});
