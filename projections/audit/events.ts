// These shapes are stored, and are part of the format: `src/engine/log/corrections.ts` reads them.
import * as Schema from "effect/Schema";
import { counted } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";

/** An event's words were removed. This is stored in the log of that event. */
export const EventErased = builtInEvent("event.erased", {
  facts: { event: Text, digest: Text, chain: Text, offset: Schema.Int, bytes: Schema.Int, blobs: Texts },
  words: { reason: Text },
  describe: ({ event, reason }) => `${event}: ${reason}`,
});

/** A damaged chain now ends at `head`, and its later intact commits are in the chain `salvage`. */
export const ChainRepaired = builtInEvent("chain.repaired", {
  facts: {
    chain: Text,
    head: Schema.Struct({ number: Schema.Int, seal: Text, end: Schema.Int, lastId: Schema.String }),
    damage: Schema.Struct({ line: Schema.Int, offset: Schema.Int, message: Text }),
    salvage: Schema.NullOr(Text),
    salvagedEvents: Schema.Int,
  },
  words: {},
  describe: ({ chain, damage, salvagedEvents }) =>
    `${chain}.jsonl, line ${damage.line}: ${damage.message} Salvaged ${counted(salvagedEvents, "later event")}.`,
});
