// A node is given a place when it is first seen, and keeps it for as long as the page is open.
import type { Position } from "cytoscape";
import { kindOf, type NodeKind } from "../../../../projections/graph/model.js";

export const NODE_WIDTH = 190;
const COLUMN_PX = NODE_WIDTH + 70;
const ROW_PX = 48;
const ROWS_PER_COLUMN = 30;

/** What a program offers is on the left, its code in the middle, and what it depends on at the right. */
const COLUMNS: Partial<Record<NodeKind, -1 | 1>> = {
  ...{ tool: -1, endpoint: -1, command: -1, service: -1 },
  ...{ schema: 1, env: 1, external: 1, database: 1 },
};

const places = new Map<string, Position>();
const taken = new Map<number, number>();

export function placeOf(id: string): Position {
  const place = places.get(id) ?? nextPlace(COLUMNS[kindOf(id)] ?? 0);
  places.set(id, place);
  return place;
}

export function keepPlace(id: string, place: Position): void {
  places.set(id, place);
}

/** A full column at either side spills outwards. */
function nextPlace(side: number): Position {
  const index = taken.get(side) ?? 0;
  taken.set(side, index + 1);
  // Half a row lower, so that a straight arrow from side to side passes between the nodes in the middle.
  if (side === 0) return { x: 0, y: (index + 0.5) * ROW_PX };
  return {
    x: side * (1 + Math.floor(index / ROWS_PER_COLUMN)) * COLUMN_PX,
    y: (index % ROWS_PER_COLUMN) * ROW_PX,
  };
}
