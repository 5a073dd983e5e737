// The canvas. It is changed element by element and never cleared, so it does not flash or go blank.
import cytoscape, { type Core, type StylesheetJson } from "cytoscape";
import { edgeKey, kindOf, nameOf } from "../../../../projections/graph/model.js";
import { oneLine } from "../../../../projections/kernel/text.js";
import type { CodeGraph } from "../../panels.js";
import { keepPlace, NODE_WIDTH, placeOf } from "./places.js";

export type Change = "added" | "changed" | "removed";

const LONGEST_LABEL = 27;
const LARGEST_FIT = 1.15;

export class Drawing {
  /** How the outline differs from the last one that was not the same. */
  changes: ReadonlyMap<string, Change> = new Map();
  readonly #core: Core;
  #marks: ReadonlyMap<string, string> | null = null;
  #focus: string | undefined;

  constructor(container: HTMLElement, onPick: (id: string | undefined) => void) {
    this.#core = cytoscape({ container, minZoom: 0.1, maxZoom: 2.5, autounselectify: true });
    this.#core.on("tap", ({ target }) => onPick(target.isNode?.() ? target.id() : undefined));
    this.#core.on("dragfree", "node", ({ target }) => keepPlace(target.id(), { ...target.position() }));
    this.restyle();
  }

  restyle(): void {
    const colours = getComputedStyle(document.documentElement);
    this.#core.style(styleOf((name) => colours.getPropertyValue(`--${name}`).trim()));
  }

  show(graph: CodeGraph): void {
    const core = this.#core;
    const { outline, focus, findings } = graph;
    const wasEmpty = core.nodes().empty();
    this.#compare(graph);
    const near = new Set([...(focus?.ids ?? []), ...(focus?.arrows.map(edgeKey) ?? [])]);
    const flagged = new Set(findings.filter(({ status }) => status === "open").map(({ subject }) => subject));
    const ids = new Set([...outline.ids, ...(focus?.ids ?? []), ...this.changes.keys()]);
    const arrows = new Map(
      [...outline.arrows, ...(focus?.arrows ?? [])].map((arrow) => [edgeKey(arrow), arrow]),
    );
    const distance = (id: string): string => (focus === null ? "" : near.has(id) ? "near" : "far");
    core.batch(() => {
      core
        .elements()
        .filter((element) => !ids.has(element.id()) && !arrows.has(element.id()))
        .remove();
      for (const id of ids) {
        if (core.$id(id).empty())
          core.add({ data: { id, label: labelOf(id) }, position: { ...placeOf(id) } });
        const marks = [this.changes.get(id), flagged.has(id) && "flagged", focus?.ids[0] === id && "centre"];
        core.$id(id).classes([kindOf(id), distance(id), ...marks].filter(Boolean).join(" "));
      }
      for (const [id, { from, to, kind }] of arrows) {
        if (core.$id(id).empty()) core.add({ data: { id, source: from, target: to, kind } });
        core.$id(id).classes(distance(id));
      }
    });
    const [centre, before] = [focus?.ids[0], this.#focus];
    this.#focus = centre;
    if (wasEmpty || centre !== before) this.fit();
  }

  fit(): void {
    const core = this.#core;
    const shown = core.nodes().not(".far");
    core.resize().fit(shown, 28);
    if (core.zoom() > LARGEST_FIT) core.zoom(LARGEST_FIT).center(shown);
  }

  close(): void {
    this.#core.destroy();
  }

  #compare({ outline, nodes, findings }: CodeGraph): void {
    const traits = new Map(nodes.map((node) => [node.id, node.traits]));
    const markOf = (id: string): string =>
      JSON.stringify([
        traits.get(id),
        outline.arrows
          .filter(({ from }) => from === id)
          .map(edgeKey)
          .sort(),
        findings.filter(({ subject }) => subject === id).map((finding) => finding.id),
      ]);
    const marks = new Map(outline.ids.map((id) => [id, markOf(id)]));
    const before = this.#marks ?? marks;
    const differing = [...new Set([...before.keys(), ...marks.keys()])].filter(
      (id) => before.get(id) !== marks.get(id),
    );
    const changeOf = (id: string): Change =>
      !before.has(id) ? "added" : marks.has(id) ? "changed" : "removed";
    if (differing.length > 0) this.changes = new Map(differing.map((id) => [id, changeOf(id)]));
    this.#marks = marks;
  }
}

/** The end of a long name says the most. */
function labelOf(id: string): string {
  const name = oneLine(nameOf(id)).replace(/^([A-Z]+):\//, "$1 /");
  return `${kindOf(id)}\n${name.length > LONGEST_LABEL ? `…${name.slice(1 - LONGEST_LABEL)}` : name}`;
}

function styleOf(colour: (name: string) => string): StylesheetJson {
  const tinted = (tone: string): object => ({
    "background-color": colour(`${tone}-soft`),
    "border-color": colour(tone),
  });
  const rules = {
    node: {
      ...{ label: "data(label)", shape: "round-rectangle", width: NODE_WIDTH, height: 36 },
      ...{ "background-color": colour("page"), "border-width": 1, "border-color": colour("faint") },
      ...{ color: colour("text"), "font-size": 11, "font-family": "monospace", "line-height": 1.2 },
      ...{ "text-valign": "center", "text-wrap": "wrap" },
    },
    edge: {
      ...{ width: 1.2, "curve-style": "bezier", "line-color": colour("faint") },
      ...{ "target-arrow-shape": "triangle", "target-arrow-color": colour("faint"), "arrow-scale": 0.9 },
    },
    "edge.near": {
      ...{ label: "data(kind)", "font-size": 10, color: colour("muted"), "text-rotation": "autorotate" },
      ...{
        "text-background-color": colour("card"),
        "text-background-opacity": 1,
        "line-color": colour("muted"),
      },
    },
    ".added": tinted("good"),
    ".changed": tinted("busy"),
    ".removed": { "border-style": "dashed", opacity: 0.55 },
    ".flagged": { "border-color": colour("bad"), "border-width": 2 },
    ".centre": { "border-width": 3, "font-weight": "bold" },
    ".far": { opacity: 0.18 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style })) as StylesheetJson;
}
