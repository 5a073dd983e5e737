import { decodeTime } from "ulid";
import { idOf, type Point } from "../engine/replay/filter.js";

/** The time by which leases are judged: now, or that of the point which a view looks back to. */
export function timeAt(at?: Point): string {
  return new Date(at === undefined ? Date.now() : decodeTime(idOf(at, "at"))).toISOString();
}
