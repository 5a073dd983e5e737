import { decodeTime } from "ulid";
import { lastIdAt } from "../../engine/log/ids.js";
import type { Head } from "../../engine/log/seal.js";
import { MAX_FUTURE_MS } from "../../engine/replay/incoming.js";
import type { Journal } from "../../engine/replay/journal.js";

/** The highest id that other clones would accept, if this machine's clock is right. */
export function latestId({ corrected }: Journal): string {
  return lastIdAt(corrected.host.now() + MAX_FUTURE_MS);
}

/** The time of a chain's last event, if that is too far in the future. */
export function futureTimeOf(journal: Journal, head: Head | null): string | null {
  const isFuture = head !== null && head.number > 0 && head.lastId > latestId(journal);
  return isFuture ? new Date(decodeTime(head.lastId)).toISOString() : null;
}
