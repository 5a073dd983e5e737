// Turns a stored line into the event that a reader sees.

import { CairnError } from "../../../projections/kernel/errors.js";
import {
  decodeEvent,
  type EventDefinition,
  type RecordedEvent,
  unreadable,
} from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { DAMAGE_HINT } from "../log/damage.js";
import { isBlobHash, sha256Hex } from "../log/digest.js";
import { asBuffer, type Line } from "../log/line.js";
import type { Commit } from "../log/scanner.js";
import type { ChainSource } from "../log/source.js";
import { IN_BLOB, TAGGED, untagged } from "../log/values.js";

export type Decoded = RecordedEvent | null | Promise<RecordedEvent | null>;

/** A sealed line that is not an event was written by something other than Cairn. */
export function storedEvent(commit: Commit, line: Line): RecordedEvent {
  const event = line.parse();
  if (event !== null) return event;
  const place = `${commit.chain}.jsonl, byte ${line.block.offset + line.start}`;
  throw new CairnError(
    "LEDGER_DAMAGED",
    `The ledger is damaged at ${place}: the line is not an event.`,
    DAMAGE_HINT,
  );
}

/** With its values as they were given. Null if it was erased and no longer fits, or is another program's. */
export function decoded(
  definition: EventDefinition | undefined,
  stored: RecordedEvent,
  source?: ChainSource,
): Decoded {
  const data = stored.data as JsonRecord;
  if (data[IN_BLOB] !== undefined && !stored.erased)
    return withBlob(stored, source).then((whole) => decoded(definition, whole));
  const event =
    data[TAGGED] === undefined && data[IN_BLOB] === undefined ? stored : { ...stored, data: untagged(data) };
  if (definition !== undefined) return decodeEvent(definition, event);
  return event.erased ? null : event;
}

async function withBlob(stored: RecordedEvent, source?: ChainSource): Promise<RecordedEvent> {
  const { [IN_BLOB]: named, ...facts } = stored.data as JsonRecord;
  const hash = String(named);
  const content = isBlobHash(hash) ? await source?.getBlob?.(hash) : null;
  if (content && sha256Hex(content) === hash)
    return { ...stored, data: { ...JSON.parse(asBuffer(content).toString()), ...facts } };
  throw unreadable(
    stored,
    `is over 1 MiB, and its blob ${hash} is missing or damaged`,
    "Git carries no blobs. Copy it from the clone that wrote the event, or share the ledger through PostgreSQL.",
  );
}
