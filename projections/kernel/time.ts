export const DAY_MS: number = 24 * 60 * 60 * 1000;

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const LAST_TIME_MS = Date.UTC(10000, 0) - 1;

/** Milliseconds for a Date or an ISO 8601 time, which is UTC unless it names a zone. Null for anything else. */
export function parseTime(time: string | Date): number | null {
  const timeMs = time instanceof Date ? time.getTime() : parseIso(String(time));
  return timeMs >= 0 && timeMs <= LAST_TIME_MS ? timeMs : null;
}

function parseIso(text: string): number {
  const [, day = "", clock = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  // `Date.parse` would roll the 30th of February into March.
  const isRealDay = new Date(day).getUTCDate() === Number(day.slice(8));
  return isRealDay ? Date.parse(`${day}T${clock}${zone.toUpperCase()}`) : Number.NaN;
}

export function daysBefore(now: string, days: number): string {
  return new Date(Date.parse(now) - days * DAY_MS).toISOString();
}
