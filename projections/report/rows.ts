import { builtInNamed } from "../catalog.js";
import { decodeEvent, type RecordedEvent } from "../kernel/event.js";
import { clip, oneLine } from "../kernel/text.js";
import { describeEvent } from "../log/timeline.js";

/** An event as a page lists it. */
export interface EventRow extends Omit<RecordedEvent, "data"> {
  readonly text: string;
  /** Set only when the event is shown in full. */
  readonly data?: unknown;
}

/** Returns the event as stored if its type is not built in or it cannot be decoded. */
export async function decoded(stored: RecordedEvent): Promise<RecordedEvent> {
  const definition = builtInNamed(stored.type);
  return definition ? ((await decodeEvent(definition, stored)) ?? { ...stored, undecoded: true }) : stored;
}

export function rowOf(event: RecordedEvent): EventRow {
  const { data: _, ...envelope } = event;
  return { ...envelope, text: oneLine(clip(describeEvent(event), 300)) };
}
