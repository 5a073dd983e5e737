// A node is given a place when it is first seen, and keeps it for as long as the page is open.

import type { Position } from "cytoscape";
import { type NodeKind, nodeKind } from "../../../../projections/graph/model.js";
import { cached } from "../../../../projections/kernel/lists.js";

export const NODE_WIDTH = 164;
const COLUMN_PX = NODE_WIDTH + 104;
const ROW_PX = 68;
const ROWS_PER_COLUMN = 18;

/** Entry points are on the left, code is in the middle, and dependencies are on the right. */
const SIDES: Partial<Record<NodeKind, -1 | 1>> = {
  tool: -1,
  endpoint: -1,
  command: -1,
  service: -1,
  schema: 1,
  env: 1,
  external: 1,
  database: 1,
};

export class Places {
  static readonly #byCentre = new Map<string | undefined, Places>();
  readonly #byNode = new Map<string, Position>();
  readonly #taken = new Map<number, number>();

  /** Each node's surroundings get their own layout, since in a large graph they are too far apart to read. */
  static around(centre: string | undefined): Places {
    return cached(Places.#byCentre, centre, () => new Places());
  }

  /** Whether a place is in the middle, or in the first column at either side. */
  static isInner({ x }: Position): boolean {
    return Math.abs(x) <= COLUMN_PX;
  }

  of(id: string): Position {
    return { ...cached(this.#byNode, id, () => this.#next(SIDES[nodeKind(id)] ?? 0)) };
  }

  /** Within a column, a straight line past a neighbour would seem to lead to that neighbour. */
  courseOf(from: string, to: string): "leftwards" | "rightwards" | "down" | "around" {
    const [start, end] = [this.of(from), this.of(to)];
    if (start.x !== end.x) return start.x < end.x ? "rightwards" : "leftwards";
    return Math.abs(end.y - start.y) > ROW_PX ? "around" : "down";
  }

  keep(id: string, { x, y }: Position): void {
    this.#byNode.set(id, { x, y });
  }

  /** A full column at either side spills outwards. */
  #next(side: number): Position {
    const index = this.#taken.get(side) ?? 0;
    this.#taken.set(side, index + 1);
    if (side === 0) return { x: 0, y: index * ROW_PX };
    return {
      x: side * (1 + Math.floor(index / ROWS_PER_COLUMN)) * COLUMN_PX,
      y: (index % ROWS_PER_COLUMN) * ROW_PX,
    };
  }
}
