import type { RecordedEvent } from "../../projections/kernel/event.js";
import { decoded, type EventRow, rowOf } from "../../projections/report/rows.js";
import { logOf } from "../engine/log/source.js";
import { idOf } from "../engine/replay/filter.js";
import type { PanelQuery } from "../operation/feature.js";
import { numberIn } from "../operation/panel-query.js";
import type { Timeline } from "./timeline.js";

export type FacetCount = readonly (readonly [text: string, events: number])[];

export interface PointInTime {
  readonly total: number;
  /** How many events there had been. The last of them is `event`. */
  readonly count: number;
  readonly event: EventRow | null;
  readonly chains: FacetCount;
}

export interface HistoryPage {
  /** How many events match. */
  readonly total: number;
  /** How many of them come before `rows`, which are oldest first. */
  readonly start: number;
  readonly rows: readonly EventRow[];
}

const MAX_ROWS = 300;
const MAX_SOURCES = 100;

export async function decodedAt(timeline: Timeline, positions: Iterable<number>): Promise<RecordedEvent[]> {
  return Promise.all((await timeline.eventsAt([...positions])).map(decoded));
}

async function rowsAt(
  timeline: Timeline,
  positions: readonly number[],
  hasData = false,
): Promise<EventRow[]> {
  const events = await decodedAt(timeline, positions);
  return events.map((event) => ({ ...rowOf(event), ...(hasData && { data: event.data }) }));
}

export async function countAt(timeline: Timeline, { at }: PanelQuery): Promise<number> {
  return at === undefined ? timeline.length : timeline.countUpTo(idOf(at, "at"));
}

/** The positions of the events that meet every filter, up to `at`. */
export async function matching(timeline: Timeline, query: PanelQuery): Promise<Uint32Array> {
  const { columns } = timeline;
  const { log, about } = query;
  const tests = [
    ...(["type", "actor", "session"] as const).map(
      (name) => query[name] && columns[name].test((text) => text === query[name]),
    ),
    log && columns.chain.test((chain) => logOf(chain) === log),
    about && columns.subjects.test((subjects) => subjects.split("\n").includes(about)),
  ].filter((test) => typeof test === "function");
  const positions = new Uint32Array(await countAt(timeline, query));
  let found = 0;
  for (let position = 0; position < positions.length; position++) {
    let passed = 0;
    while (tests[passed]?.(position)) passed++;
    if (passed === tests.length) positions[found++] = position;
  }
  return positions.subarray(0, found);
}

export async function moment(timeline: Timeline, query: PanelQuery): Promise<PointInTime> {
  const count = Math.min(numberIn(query, "count") ?? (await countAt(timeline, query)), timeline.length);
  const [event = null] = await rowsAt(timeline, count === 0 ? [] : [count - 1]);
  return { total: timeline.length, count, event, chains: timeline.columns.chain.tally(count) };
}

/** `limit` matches, which end at the one numbered `end`, or at the newest. */
export async function history(timeline: Timeline, query: PanelQuery): Promise<HistoryPage> {
  const positions = await matching(timeline, query);
  const end = Math.min(numberIn(query, "end") ?? positions.length, positions.length);
  const start = Math.max(0, end - Math.min(numberIn(query, "limit") ?? MAX_ROWS, MAX_ROWS));
  const rows = await rowsAt(timeline, [...positions.subarray(start, end)]);
  return { total: positions.length, start, rows };
}

/** The values that each filter offers. */
export async function facets(
  timeline: Timeline,
  query: PanelQuery,
): Promise<Record<"actor" | "type", FacetCount>> {
  const count = await countAt(timeline, query);
  const { actor, type } = timeline.columns;
  return { actor: actor.tally(count).sort(), type: type.tally(count).sort() };
}

/** The events with these `ids` and the newest that are `about` a subject, in full. */
export async function sources(timeline: Timeline, query: PanelQuery): Promise<HistoryPage> {
  const ids = query.ids?.split(",") ?? [];
  const about = query.about === undefined ? [] : [...(await matching(timeline, query))];
  const positions = new Set(about.slice(-MAX_SOURCES));
  const named = new Set<number>();
  for (const id of ids) named.add((await timeline.countUpTo(id)) - 1);
  const wanted = [...new Set([...positions, ...named])]
    .filter((at) => at >= 0)
    .sort((one, other) => one - other);
  // An unknown id finds the event before it, which must be dropped.
  const rows = (await rowsAt(timeline, wanted, true)).filter(
    ({ id }, index) => ids.includes(id) || positions.has(wanted[index] as number),
  );
  const start = about.length - positions.size;
  return { total: start + rows.length, start, rows };
}
