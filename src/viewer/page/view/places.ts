// A node is given a place when it is first seen, and keeps it for as long as the page is open.
import type { Position } from "cytoscape";
import { kindOf, type NodeKind } from "../../../../projections/graph/model.js";

export const NODE_WIDTH = 164;
const COLUMN_PX = NODE_WIDTH + 104;
const ROW_PX = 68;
const ROWS_PER_COLUMN = 24;

/** What a program offers is on the left, its code in the middle, and what it depends on at the right. */
const SIDES: Partial<Record<NodeKind, -1 | 1>> = {
  ...{ tool: -1, endpoint: -1, command: -1, service: -1 },
  ...{ schema: 1, env: 1, external: 1, database: 1 },
};

const places = new Map<string, Position>();
const atSide = new Map<number, number>();
const middleRows = new Set<number>();

/** A new node in the middle goes level with `centre`, or as little below it as it can. */
export function placeOf(id: string, centre: string = id): Position {
  const side = SIDES[kindOf(id)];
  const place = places.get(id) ?? (side ? nextAt(side) : nextInMiddle(places.get(centre)?.y ?? 0));
  places.set(id, place);
  return place;
}

export function keepPlace(id: string, place: Position): void {
  places.set(id, place);
}

/** A full column spills outwards. */
function nextAt(side: number): Position {
  const index = atSide.get(side) ?? 0;
  atSide.set(side, index + 1);
  return {
    x: side * (1 + Math.floor(index / ROWS_PER_COLUMN)) * COLUMN_PX,
    y: (index % ROWS_PER_COLUMN) * ROW_PX,
  };
}

function nextInMiddle(y: number): Position {
  let row = Math.round(y / ROW_PX);
  while (middleRows.has(row)) row++;
  middleRows.add(row);
  return { x: 0, y: row * ROW_PX };
}
