// The canvas. It is changed element by element and never cleared, so it does not flash or go blank.
import cytoscape, { type Core } from "cytoscape";
import type { Arrow } from "../../../../projections/graph/mermaid.js";
import { nodeKind, nodeName } from "../../../../projections/graph/model.js";
import { oneLine } from "../../../../projections/kernel/text.js";
import type { CodeGraph } from "../../../features/graph/panel.js";
import { styleOf } from "./drawing-style.js";
import { Places } from "./places.js";

const MAX_LABEL_LENGTH = 23;
const MAX_FIT_ZOOM = 1.15;
const MIN_LEGIBLE_ZOOM = 0.75;
const MAX_OPAQUE_EDGES = 60;
const MARGIN_PX = 12;

export class Drawing {
  readonly #core: Core;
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

  show({ sketch, node, findings, ...graph }: CodeGraph): void {
    const core = this.#core;
    const centre = node?.id;
    const isNewView = core.nodes().empty() || centre !== this.#centre;
    this.#centre = centre;
    const changes = new Map(graph.changes);
    const places = Places.around(centre);
    const flagged = new Set(findings.filter(({ status }) => status === "open").map(({ subject }) => subject));
    const removed = graph.changes.flatMap(([id, change]) => (change === "removed" && !node ? id : []));
    const ids = new Set([...sketch.ids, ...removed]);
    const links = linksOf(sketch.arrows);
    core.batch(() => {
      core.remove(core.elements().filter((element) => !ids.has(element.id()) && !links.has(element.id())));
      for (const id of ids) {
        if (core.$id(id).empty()) core.add({ data: { id, label: labelOf(id) } });
        const marks = [changes.get(id), flagged.has(id) && "flagged", centre === id && "centre"];
        core.$id(id).position(places.of(id)).classes(marks.filter(Boolean).join(" "));
      }
      for (const [id, { from, to, kinds }] of links) {
        if (core.$id(id).empty()) core.add({ data: { id, source: from, target: to } });
        const marks = [
          places.courseOf(from, to),
          kinds.has("writes") && "writes",
          links.size > MAX_OPAQUE_EDGES && "faint",
        ];
        core.$id(id).classes(marks.filter(Boolean).join(" "));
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

/** The first line is a function's file, an endpoint's method, or a kind. A long name keeps its end. */
function labelOf(id: string): string {
  const [kind, name] = [nodeKind(id), oneLine(nodeName(id))];
  const route = kind === "endpoint" ? /^([A-Z]+):(.*)/.exec(name)?.slice(1) : undefined;
  const lines = route ?? (kind === "function" ? name.split("#", 2) : [kind, name]);
  return lines
    .map((line) => (line.length > MAX_LABEL_LENGTH ? `…${line.slice(1 - MAX_LABEL_LENGTH)}` : line))
    .join("\n");
}
