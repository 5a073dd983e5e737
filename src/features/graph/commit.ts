import type { Draft, RecordedEvent } from "../../../projections/kernel/event.js";
import { MAX_COMMIT_BYTES } from "../../engine/log/limits.js";
import type { Journal, Projections, States } from "../../engine/replay/journal.js";

/** Leaves room for envelopes, and for characters that take several bytes. */
const CHARACTERS_PER_COMMIT = MAX_COMMIT_BYTES / 4;
const ENVELOPE_CHARACTERS = 500;

/**
 * Commits the drafts, in several commits if needed. Only the first commit is sure to follow the state that was
 * decided on, so deciding again must repair whatever a race or a crash left.
 */
export async function commitAll<Of extends Projections>(
  journal: Journal,
  projections: Of,
  decide: (states: States<Of>) => readonly Draft[],
): Promise<RecordedEvent[]> {
  // With nothing to write, a read-only ledger must still work.
  if (await journal.query(projections, (states) => decide(states).length === 0)) return [];
  const first = await journal.transact(projections, (states) => {
    const [events = [], ...result] = batchesOf(decide(states));
    return { events, result };
  });
  const events = [first.events];
  for (const batch of first.result) events.push((await journal.append(batch)).events);
  return events.flat();
}

function batchesOf(drafts: readonly Draft[]): Draft[][] {
  const batches: Draft[][] = [];
  let room = 0;
  for (const draft of drafts) {
    const size = JSON.stringify(draft.event.data).length + ENVELOPE_CHARACTERS;
    if (size > room) {
      batches.push([]);
      room = CHARACTERS_PER_COMMIT;
    }
    batches.at(-1)?.push(draft);
    room -= size;
  }
  return batches;
}
