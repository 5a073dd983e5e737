// What agent frameworks keep here. Their values are opaque: this only says which event holds which.
import * as Schema from "effect/Schema";
import { defineIndex, type Projection } from "../kernel/projection.js";
import { Text } from "../kernel/schema.js";
import { counted } from "../kernel/text.js";
import { blob, json, MaybeText, runtimeEvent } from "./events.js";
import { shelf } from "./shelf.js";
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
  /** The id of the event that last cleared it, before which no operation counts. */
  readonly clearedBy: string;
}

export interface ItemPlace {
  readonly event: string;
  readonly index: number;
}

export const NO_HISTORY: History = { length: 0, revision: "", clearedBy: "" };

export const HISTORIES = shelf<History>("history");
export const ITEMS = shelf<ItemPlace, [conversation: string, position: number]>("item");
/** The value of each event. */
export const BATCHES = shelf<Stored>("batch");
export const OPERATIONS = shelf<string, [conversation: string, clearedBy: string, operation: string]>(
  "operation",
);

export const histories: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.histories",
  version: 1,
  events: [HistoryChanged],
  apply: (rows, event) => {
    const { conversation, dropped, added, operation } = event.data;
    const before = HISTORIES.get(rows, conversation) ?? NO_HISTORY;
    const kept = dropped === null ? 0 : Math.max(0, before.length - dropped);
    const clearedBy = dropped === null && added === 0 ? event.id : before.clearedBy;
    BATCHES.set(rows, storedOf(event), event.id);
    for (let index = 0; index < added; index++)
      ITEMS.set(rows, { event: event.id, index }, conversation, kept + index);
    if (operation !== null) OPERATIONS.set(rows, event.id, conversation, clearedBy, operation);
    HISTORIES.set(rows, { length: kept + added, revision: event.id, clearedBy }, conversation);
  },
});
