// The canvas. It is changed element by element and never cleared, so it does not flash or go blank.
import cytoscape, { type Core } from "cytoscape";
import type { Arrow } from "../../../../projections/graph/mermaid.js";
import { edgeKey, nodeKind, nodeName } from "../../../../projections/graph/model.js";
import { oneLine } from "../../../../projections/kernel/text.js";
import type { CodeGraph } from "../../../features/graph/panel.js";
import { styleOf } from "./drawing-style.js";
import { Places } from "./places.js";

type Change = "added" | "changed" | "removed";

const MAX_LABEL_LENGTH = 23;
const MAX_FIT_ZOOM = 1.15;
const MIN_LEGIBLE_ZOOM = 0.75;
const MAX_OPAQUE_EDGES = 60;
const MARGIN_PX = 12;

export class Drawing {
  /** How the outline differs from the last different one. */
  changes: ReadonlyMap<string, Change> = new Map();
  readonly #core: Core;
  #marks: ReadonlyMap<string, string> | null = null;
  #centre: string | undefined;

  constructor(container: HTMLElement, onPick: (id: string | undefined) => void) {
    this.#core = cytoscape({ container, minZoom: 0.1, maxZoom: 2.5, autounselectify: true });
    this.#core.on("tap", ({ target }) => onPick(target.isNode?.() ? target.id() : undefined));
    this.#core.on("dragfree", "node", ({ target }) =>
      Places.around(this.#centre).keep(target.id(), target.position()),
    );
    this.#core.on("mouseover mouseout", "node", ({ type, target }) => {
      target.closedNeighborhood().toggleClass("pointed", type === "mouseover");
      container.title = type === "mouseover" ? oneLine(target.id()) : "";
    });
    this.restyle();
  }

  restyle(): void {
    const colours = getComputedStyle(document.documentElement);
    this.#core.style(styleOf((name) => colours.getPropertyValue(`--${name}`).trim()));
  }

  show(graph: CodeGraph): void {
    const core = this.#core;
    const { outline, focus, findings } = graph;
    const centre = focus?.ids[0];
    const isNewView = core.nodes().empty() || centre !== this.#centre;
    this.#centre = centre;
    this.#compare(graph);
    const places = Places.around(centre);
    const flagged = new Set(findings.filter(({ status }) => status === "open").map(({ subject }) => subject));
    const ids = new Set(focus?.ids ?? [...outline.ids, ...this.changes.keys()]);
    const links = linksOf((focus ?? outline).arrows);
    core.batch(() => {
      core.remove(core.elements().filter((element) => !ids.has(element.id()) && !links.has(element.id())));
      for (const id of ids) {
        if (core.$id(id).empty()) core.add({ data: { id, label: labelOf(id) } });
        const marks = [this.changes.get(id), flagged.has(id) && "flagged", centre === id && "centre"];
        core.$id(id).position(places.of(id)).classes(marks.filter(Boolean).join(" "));
      }
      for (const [id, { from, to, kinds }] of links) {
        if (core.$id(id).empty()) core.add({ data: { id, source: from, target: to } });
        core
          .$id(id)
          .data("label", [...kinds].join(", "))
          .classes(
            `${places.courseOf(from, to)} ${focus ? "labelled" : links.size > MAX_OPAQUE_EDGES ? "faint" : ""}`,
          );
      }
    });
    if (isNewView) this.#open();
  }

  fit(): void {
    this.#core.resize().fit(undefined, MARGIN_PX);
    if (this.#core.zoom() > MAX_FIT_ZOOM) this.#core.zoom(MAX_FIT_ZOOM).center();
  }

  close(): void {
    this.#core.destroy();
  }

  /** A graph that is too large to read opens at its top, where the nodes with findings are. */
  #open(): void {
    this.fit();
    if (this.#core.zoom() >= MIN_LEGIBLE_ZOOM) return;
    const middle = this.#core.nodes().filter((node) => Places.isInner(node.position()));
    const { x1, x2, y1 } = middle.boundingBox();
    const zoom = Math.min(MIN_LEGIBLE_ZOOM, (this.#core.width() - 2 * MARGIN_PX) / (x2 - x1));
    const pan = { x: (this.#core.width() - zoom * (x1 + x2)) / 2, y: MARGIN_PX - zoom * y1 };
    this.#core.viewport({ zoom, pan });
  }

  #compare({ outline, nodes }: CodeGraph): void {
    const traits = new Map(nodes.map((node) => [node.id, node.traits]));
    const markOf = (id: string): string =>
      JSON.stringify([
        traits.get(id),
        outline.arrows
          .filter(({ from }) => from === id)
          .map(edgeKey)
          .sort(),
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

/** One line for each pair of nodes, however many kinds of edge lie between them. */
function linksOf(arrows: readonly Arrow[]): Map<string, { from: string; to: string; kinds: Set<string> }> {
  const links: ReturnType<typeof linksOf> = new Map();
  for (const { from, to, kind } of arrows) {
    const id = JSON.stringify([from, to]);
    links.set(id, { from, to, kinds: (links.get(id)?.kinds ?? new Set<string>()).add(kind) });
  }
  return links;
}

/** The first line is a function's file, or another node's kind. A long name keeps its end, which says the most. */
function labelOf(id: string): string {
  const name = oneLine(nodeName(id)).replace(/^([A-Z]+):\//, "$1 /");
  const lines = nodeKind(id) === "function" ? name.split("#", 2) : [nodeKind(id), name];
  return lines
    .map((line) => (line.length > MAX_LABEL_LENGTH ? `…${line.slice(1 - MAX_LABEL_LENGTH)}` : line))
    .join("\n");
}
