import { CairnError } from "../../../projections/kernel/errors.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { DAMAGE_HINT } from "../log/damage.js";
import type { Line } from "../log/line.js";
import type { Commit } from "../log/scanner.js";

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
