import type { EdgeSingular, StylesheetJson } from "cytoscape";
import { NODE_WIDTH } from "./places.js";

/** `colour` gives the value of one of the page's variables. */
export function styleOf(colour: (name: string) => string): StylesheetJson {
  const tinted = (tone: string): object => ({
    "background-color": colour(`${tone}-soft`),
    "border-color": colour(tone),
  });
  const rules = {
    node: {
      label: "data(label)",
      shape: "round-rectangle",
      width: NODE_WIDTH,
      height: 36,
      "background-color": colour("page"),
      "border-width": 1,
      "border-color": colour("faint"),
      color: colour("text"),
      "font-size": 11,
      "font-family": "monospace",
      "line-height": 1.2,
      "text-valign": "center",
      "text-wrap": "wrap",
    },
    edge: {
      width: 1.2,
      "curve-style": "straight",
      "line-color": colour("faint"),
      "target-arrow-shape": "triangle",
      "target-arrow-color": colour("faint"),
      "arrow-scale": 0.9,
    },
    // A line leaves and meets its nodes at their sides, so that it passes behind no neighbour in the column.
    ".rightwards": { "source-endpoint": "50% 0", "target-endpoint": "-50% 0" },
    ".leftwards": { "source-endpoint": "-50% 0", "target-endpoint": "50% 0" },
    ".around": {
      "source-endpoint": "-50% 0",
      "target-endpoint": "-50% 0",
      "curve-style": "unbundled-bezier",
      "control-point-distances": bulgeOf,
    },
    "edge.writes": { width: 1.8, "line-color": colour("warn"), "target-arrow-color": colour("warn") },
    "edge.faint": { opacity: 0.3 },
    ".added": tinted("good"),
    ".changed": tinted("busy"),
    ".removed": { "border-style": "dashed", opacity: 0.55 },
    ".flagged": { "border-color": colour("bad"), "border-width": 2 },
    ".centre": { "border-width": 3, "font-weight": "bold" },
    "edge.pointed": {
      width: 2.4,
      opacity: 1,
      "line-color": colour("busy"),
      "target-arrow-color": colour("busy"),
      "z-index": 1,
      "z-index-compare": "manual",
    },
    "node.pointed": {
      "border-color": colour("busy"),
      "border-width": 2,
      "z-index": 2,
      "z-index-compare": "manual",
    },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style })) as StylesheetJson;
}

/** Curves to the left of the column, further for a longer edge. */
function bulgeOf(edge: EdgeSingular): number {
  const drop = edge.target().position().y - edge.source().position().y;
  return Math.sign(drop) * (NODE_WIDTH / 2 + 40) + drop / 5;
}
