// Searches every text of every event, from the newest back. It has no index, so one request reads only so far.
import type { RecordedEvent } from "../../projections/kernel/event.js";
import { clip, oneLine } from "../../projections/kernel/text.js";
import { decoded, type EventRow, rowOf } from "../../projections/report/rows.js";
import { holdsAll, wordsIn } from "../../projections/shared/word-search.js";
import type { PanelQuery } from "../operation/feature.js";
import { numberIn } from "../operation/panel-query.js";
import { matching } from "./history.js";
import type { Timeline } from "./timeline.js";

export interface Found {
  /** Newest first. `excerpt` is the text that matched, if the event's own line does not show it. */
  readonly rows: readonly (EventRow & { readonly excerpt: string | null })[];
  /** How many older events were not searched. */
  readonly unsearched: number;
}

const DEFAULT_LIMIT = 20;
const EVENTS_PER_HIT = 2000;
const EVENTS_AT_ONCE = 2000;
const LEAD_IN = 60;
const EXCERPT_LENGTH = 240;

export async function search(timeline: Timeline, query: PanelQuery): Promise<Found> {
  const words = wordsIn(query.q ?? "");
  const limit = numberIn(query, "limit") ?? DEFAULT_LIMIT;
  // The search of the graph covers what these events hold.
  const isOfGraph = timeline.columns.type.test((type) => /^_?graph\.\w*changed$/.test(type));
  const positions = (await matching(timeline, query)).filter((position) => !isOfGraph(position));
  const floor = Math.max(0, positions.length - limit * EVENTS_PER_HIT);
  const rows: Found["rows"][number][] = [];
  let unsearched = positions.length;
  while (unsearched > floor && rows.length < limit) {
    const some = positions.subarray(Math.max(floor, unsearched - EVENTS_AT_ONCE), unsearched);
    for (const event of (await timeline.eventsAt([...some])).reverse()) {
      if (rows.length === limit) break;
      unsearched--;
      const texts = textsOf(event);
      if (!holdsAll(texts.join("\n"), words)) continue;
      const row = rowOf(await decoded(event));
      const unseen = words.find((word) => !holdsAll(`${row.type} ${row.actor} ${row.text}`, [word]));
      rows.push({ ...row, excerpt: unseen === undefined ? null : excerptOf(texts, unseen) });
    }
  }
  return { rows, unsearched };
}

function textsOf({ id, type, actor, session = "", data }: RecordedEvent): string[] {
  const texts: string[] = [];
  const values: unknown[] = [data, type, actor, session, id];
  for (const value of values) {
    if (typeof value === "string") texts.push(value);
    else if (typeof value === "object") for (const inner of Object.values(value ?? {})) values.push(inner);
  }
  return texts;
}

function excerptOf(texts: readonly string[], word: string): string {
  const text = texts.find((one) => holdsAll(one, [word])) ?? "";
  const start = Math.max(0, text.toLowerCase().indexOf(word) - LEAD_IN);
  return oneLine(clip(`${start > 0 ? "…" : ""}${text.slice(start)}`, EXCERPT_LENGTH));
}
