// These shapes are stored, and never change.
// They go in the activity log, since a pack's content stays on this machine.
import * as Schema from "effect/Schema";
import { counted } from "../kernel/text.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text } from "../shared/schema.js";

/** Long output was stored. `shownBytes` is the size of the answer that stood in for it. */
export const PackStored = builtInEvent("pack.stored", {
  log: "activity",
  facts: {
    sha256: Text,
    blob: Text,
    bytes: Schema.Int,
    lines: Schema.Int,
    shownBytes: Schema.Int,
    expiresAt: Schema.NullOr(Text),
  },
  words: { label: Schema.NullOr(Text) },
  describe: ({ sha256, lines, label }) =>
    `${sha256.slice(0, 12)}, ${counted(lines, "line")}${label === null ? "" : `: ${label}`}`,
  blobs: ({ blob }) => [blob],
});

/** Some of a pack was read back. */
export const PackRead = builtInEvent("pack.read", {
  log: "activity",
  facts: { pack: Text, bytes: Schema.Int },
  words: {},
  describe: ({ pack, bytes }) => `${pack}, ${counted(bytes, "byte")}`,
});

/** A pack's content was deleted. */
export const PackRemoved = builtInEvent("pack.removed", {
  log: "activity",
  facts: { pack: Text },
  words: {},
  describe: ({ pack }) => pack,
});

export const PACK_EVENTS = [PackStored, PackRead, PackRemoved] as const;
