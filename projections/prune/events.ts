// This shape is stored, and is part of the format: `src/engine/log/corrections.ts` reads it.
import * as Schema from "effect/Schema";
import { builtInEvent } from "../shared/built-in.js";
import { describePruning } from "../shared/pruned.js";
import { Text, Texts } from "../shared/schema.js";

/** Old activity and blobs were removed. Each chain `kept` has the commits that stay of its `chains`. */
export const LedgerPruned = builtInEvent("_ledger.pruned", {
  log: "activity",
  facts: {
    before: Text,
    events: Schema.Int,
    blobs: Schema.Int,
    replaced: Schema.Array(Schema.Struct({ chains: Texts, kept: Schema.NullOr(Text) })),
  },
  words: {},
  describe: describePruning,
});
