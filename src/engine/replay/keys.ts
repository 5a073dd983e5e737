// Idempotency: an index from each key to the event that first used it.

import { REVISIONS } from "../../../generated/revisions.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import type { Lookup } from "../../../projections/kernel/projection.js";
import { sha256Hex } from "../log/digest.js";
import { canonical } from "../log/json.js";
import { storedEvent } from "./decode.js";
import type { Fold } from "./folds.js";
import type { PreparedEvent } from "./prepare.js";

/** The event without its data, which a repeat supplies again. */
type KeyUse = Omit<RecordedEvent, "data"> & { readonly content: string };

function contentOf(type: string, data: unknown): string {
  return sha256Hex(canonical([type, data])).slice(0, 32);
}

function keyIndex(log: LogName): Fold {
  return {
    name: `cairn.keys.${log}`,
    log,
    revision: REVISIONS.engine ?? null,
    wordsOf: "keyed",
    isWriteOnce: true,
    step: (rows, commit, line) => {
      if (!line.hasKey) return undefined;
      const { data, ...event } = storedEvent(commit, line);
      const use: KeyUse = { ...event, content: contentOf(event.type, data) };
      if (rows.get(event.key as string) === undefined) rows.set(event.key as string, use);
      return undefined;
    },
  };
}

export const KEY_INDEXES: Readonly<Record<LogName, Fold>> = {
  work: keyIndex("work"),
  activity: keyIndex("activity"),
};

export interface Deduplicated {
  /** The events that are new. */
  readonly events: readonly PreparedEvent[];
  /** For each given event: the event itself, or the earlier one with the same key. */
  readonly answers: readonly RecordedEvent[];
}

export function deduplicate(given: readonly PreparedEvent[], index: Lookup<unknown>): Deduplicated {
  const events: PreparedEvent[] = [];
  const earlier = new Map<string, PreparedEvent>();
  const answers = given.map((prepared): RecordedEvent => {
    const { key, type, data } = prepared.event;
    const duplicate = key === undefined ? undefined : earlier.get(key);
    const stored = key === undefined ? undefined : (index.get(key) as KeyUse | undefined);
    if (stored !== undefined) {
      const { content, ...event } = stored;
      requireSameSession(prepared, event);
      const isRepeat =
        prepared.draft.yieldsToFirst ||
        event.erased ||
        [prepared.stored, prepared.given].some((form) => content === contentOf(type, form));
      if (!isRepeat) throw keyReused(prepared, `event ${event.id}`);
      return { ...event, data };
    }
    if (duplicate !== undefined) {
      requireSameSession(prepared, duplicate.event);
      const isSame =
        prepared.draft.yieldsToFirst ||
        contentOf(duplicate.event.type, duplicate.stored) === contentOf(type, prepared.stored);
      if (!isSame) throw keyReused(prepared, "an earlier event of this commit");
      return duplicate.event;
    }
    if (key !== undefined) earlier.set(key, prepared);
    events.push(prepared);
    return prepared.event;
  });
  return { events, answers };
}

function requireSameSession({ event, draft }: PreparedEvent, first: Pick<RecordedEvent, "session">): void {
  if (!draft.isKeyOfSession || event.session === first.session) return;
  throw new CairnError(
    "KEY_REUSED",
    `The key "${event.key}" belongs to an event of another session. Nothing was recorded.`,
    "Keys are unique in a log, so put the session's name in each.",
  );
}

function keyReused({ event }: PreparedEvent, owner: string): CairnError {
  return new CairnError(
    "KEY_REUSED",
    `The key "${event.key}" belongs to ${owner}, which has other content. Nothing was recorded.`,
    "Retry with the same type and data, or give the new event a key of its own.",
  );
}
