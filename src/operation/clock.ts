import { decodeTime } from "ulid";
import { CairnError } from "../../projections/kernel/errors.js";
import { DAY_MS, parseTime } from "../../projections/kernel/time.js";
import { idOf, type Point } from "../engine/replay/filter.js";

/** The time to check leases against: now, or the time of the point `at`. */
export function timeAt(at?: Point): string {
  return new Date(at === undefined ? Date.now() : decodeTime(idOf(at, "at"))).toISOString();
}

const UNITS_MS: Readonly<Record<string, number>> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
};

/** A span such as `30m` or `7d` from now, or a time. */
export function expiryOf(text: string | Date): string {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?) ?([smhdw])$/i.exec(String(text)) ?? [];
  const spanMs = Number(count) * (UNITS_MS[unit.toLowerCase()] ?? 0);
  const timeMs = parseTime(count === undefined ? text : new Date(Date.now() + spanMs));
  if (timeMs !== null && timeMs > Date.now()) return new Date(timeMs).toISOString();
  const hint = "Give a span such as 30m, 12h or 7d, or a time such as 2099-01-02T10:00Z.";
  throw new CairnError("INVALID_INPUT", `expires: "${text}" is no time in the future.`, hint);
}
