import { DEFAULT_BOUNDS } from "../../../projections/graph/impact.js";
import { type Diagram, drawn, outline, surroundings } from "../../../projections/graph/mermaid.js";
import { touchedBy } from "../../../projections/graph/touched.js";
import { attempt, type OpGen } from "../../operation/context.js";
import { at, count, flag, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { asksForChanges, changedFiles, changeFields } from "./changed.js";
import { type Answer, findingNamed, nodeIn, problemsNotice, surveyed } from "./survey.js";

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
  *run({ limit = DEFAULT_DRAWN, ...input }): OpGen<Answer & Diagram> {
    const survey = yield* surveyed(input.at);
    const { graph, target, problems } = survey;
    const centre =
      input.finding === undefined
        ? input.node
        : (yield* findingNamed(survey, input.finding, input.at)).subject;
    if (centre !== undefined)
      return { ...drawn(surroundings(graph, nodeIn(survey, centre).id, limit)), problems };
    if (!asksForChanges(input)) return { ...drawn(outline(graph, graph.nodes, limit)), problems };
    const touched = touchedBy(graph, yield* attempt(() => changedFiles(target, input)), DEFAULT_BOUNDS.depth);
    return { ...drawn(outline(graph, touched, limit)), problems };
  },
  text: (diagram) => diagram.mermaid,
  notice: (diagram) =>
    [
      diagram.omitted > 0 &&
        `${diagram.omitted} nodes and edges are left out. Raise --limit, or draw a part.`,
      problemsNotice(diagram),
    ]
      .filter(Boolean)
      .join("\n"),
});
