import { changesIn, hasEntities, type StateChange } from "../../../projections/audit/diff.js";
import { BUILT_IN_EVENTS } from "../../../projections/catalog.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import { compareText } from "../../../projections/kernel/lists.js";
import { clip, counted, firstFew, oneLine } from "../../../projections/kernel/text.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { idOf, type Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import { type Op, withJournal } from "../../operation/context.js";
import { flag, point, time } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";

export interface Diff {
  readonly changes: readonly StateChange[];
  /** Every event between the two points, oldest first. */
  readonly events: readonly Pick<RecordedEvent, "id" | "type" | "at" | "actor">[];
}

const MAX_EVENTS = 100_000;
const MAX_VALUE_LENGTH = 100;

export const diff = defineOperation({
  name: "audit diff",
  description: "Show what changed between two points, and which events did it",
  example: "cairn audit diff 2027-01-02T09:00Z 2027-01-02T17:00Z",
  input: {
    from: point("the earlier point: an event id or a time"),
    to: time("the later point (default: now)"),
    all: flag("the activity log too"),
  },
  cli: { positional: ["from", "to"] },
  run: ({ from, to, all }): Op<Diff> =>
    withJournal(async (journal) => {
      if (to !== undefined && idOf(to, "to") < idOf(from, "from"))
        throw new CairnError(
          "INVALID_INPUT",
          "The second point comes before the first.",
          "Give the earlier one first.",
        );
      const work = await diffOf(journal, "work", from, to);
      const activity = all ? await diffOf(journal, "activity", from, to) : { changes: [], events: [] };
      const events = [...work.events, ...activity.events].sort((one, other) => compareText(one.id, other.id));
      return { changes: [...work.changes, ...activity.changes], events };
    }),
  text: diffText,
});

async function diffOf(journal: Journal, log: LogName, from: Point, to: Point | undefined): Promise<Diff> {
  const { BUILT_IN_PROJECTIONS } = await import("../../../generated/projections.js");
  const reading = journal.reading(new Catalog(BUILT_IN_EVENTS));
  // A point never splits a commit, so the run begins after the last event that the first point includes.
  const [last] = await reading.newest({ log, at: idOf(from, "from") }, 1, () => true);
  const events: RecordedEvent[] = [];
  for await (const batch of reading.batches({ log, after: last?.id, at: to })) {
    for (const event of batch) events.push(event);
    if (events.length > MAX_EVENTS)
      throw new CairnError(
        "TOO_LARGE",
        "Over 100,000 events lie between the two points.",
        "Give points that are closer.",
      );
  }
  const types = new Set(events.map(({ type }) => type));
  const changes: StateChange[][] = [];
  for (const projection of BUILT_IN_PROJECTIONS) {
    const isShown = projection.log === log && hasEntities(projection);
    if (!isShown || ![...types].some((type) => projection.events.has(type))) continue;
    changes.push(
      await journal.rows(projection, (rows) => structuredClone(changesIn(projection, rows, events)), from),
    );
  }
  return {
    changes: changes.flat(),
    events: events.map(({ id, type, at, actor }) => ({ id, type, at, actor })),
  };
}

function diffText({ changes, events }: Diff): string {
  const types = new Map(events.map(({ id, type }) => [id, type]));
  const lines: string[] = [];
  let heading = "";
  for (const change of changes) {
    const entity = oneLine(`${change.projection.replace(/^cairn\.(?:index\.)?/, "")} ${change.key}`);
    if (entity !== heading) lines.push(entity);
    heading = entity;
    const causes = change.events.map((id) => `${types.get(id)} ${id}`);
    lines.push(`  ${oneLine(describeChange(change))}`, `      by ${oneLine(firstFew(causes, 2))}`);
  }
  lines.push(`${counted(changes.length, "change")} from ${counted(events.length, "event")}.`);
  return lines.join("\n");
}

function describeChange({ path, before, after }: StateChange): string {
  const shown = (value: unknown): string => clip(JSON.stringify(value), MAX_VALUE_LENGTH);
  const place = path.length === 0 ? "" : `${path.join(".")}: `;
  if (before === undefined) return `+ ${place}${shown(after)}`;
  return after === undefined ? `- ${place}${shown(before)}` : `~ ${place}${shown(before)} → ${shown(after)}`;
}
