// Conversations of agent frameworks. The values are opaque: the index only says which event holds each.
import * as Schema from "effect/Schema";
import type { Projection } from "../kernel/projection.js";
import { counted } from "../kernel/text.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, rowKind } from "../shared/rows.js";
import { Text } from "../shared/schema.js";
import { blob, json, MaybeText, runtimeEvent } from "./events.js";
import { type Stored, storedOf } from "./stored.js";

/** The last `dropped` items of a conversation, or with null all, gave way to the `added` ones of the value. */
export const HistoryChanged = runtimeEvent("history.changed", {
  facts: {
    conversation: Text,
    dropped: Schema.NullOr(Schema.Int),
    added: Schema.Int,
    operation: MaybeText,
    blob,
  },
  words: { json },
  describe: ({ conversation, dropped, added }) =>
    `${conversation}: ${counted(added, "item")} added, ${dropped ?? "all"} dropped`,
});

export interface History {
  readonly length: number;
  /** The id of the event that last changed it. */
  readonly revision: string;
  /** The id of the event that last cleared it. Earlier operations are ignored. */
  readonly clearedBy: string;
  /** The id of the batch that holds its last item. */
  readonly last: string;
}

/** The items that one event added. */
interface Batch {
  readonly stored: Stored;
  /** The position of its first item. */
  readonly start: number;
  /** The id of the batch that holds the item before that. */
  readonly previous: string;
}

/** The range of a batch's items that is still in the conversation. */
interface Stretch {
  readonly stored: Stored;
  readonly from: number;
  readonly to: number;
}

const NO_HISTORY: History = { length: 0, revision: "", clearedBy: "", last: "" };

const HISTORIES = rowKind<History>("history");
export const BATCHES = rowKind<Batch>("batch");
export const OPERATIONS = rowKind<string, [conversation: string, clearedBy: string, operation: string]>(
  "operation",
);

export const histories: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.histories",
  events: [HistoryChanged],
  apply: (rows, event) => {
    const { conversation, dropped, added, operation } = event.data;
    const before = historyOf(rows, conversation);
    const kept = dropped === null ? 0 : Math.max(0, before.length - dropped);
    const clearedBy = dropped === null && added === 0 ? event.id : before.clearedBy;
    let previous = before.last;
    while ((BATCHES.get(rows, previous)?.start ?? -1) >= kept)
      previous = (BATCHES.get(rows, previous) as Batch).previous;
    BATCHES.set(rows, event.id, { stored: storedOf(event), start: kept, previous });
    if (operation !== null) OPERATIONS.set(rows, [conversation, clearedBy, operation], event.id);
    HISTORIES.set(rows, conversation, {
      length: kept + added,
      revision: event.id,
      clearedBy,
      last: added > 0 ? event.id : previous,
    });
  },
});

export function historyOf(rows: Index, conversation: string): History {
  return HISTORIES.get(rows, conversation) ?? NO_HISTORY;
}

/** Where the newest `limit` items are, oldest first. */
export function newestStretches(rows: Index, { length, last }: History, limit: number): Stretch[] {
  const first = length - Math.min(Math.floor(limit), length);
  const stretches: Stretch[] = [];
  for (let end = length, id = last; end > first; ) {
    const { stored, start, previous } = BATCHES.get(rows, id) as Batch;
    stretches.push({ stored, from: Math.max(first - start, 0), to: end - start });
    [end, id] = [start, previous];
  }
  return stretches.reverse();
}
