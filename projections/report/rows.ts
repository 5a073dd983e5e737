import type { RecordedEvent } from "../kernel/event.js";
import { clip, oneLine } from "../kernel/text.js";
import { describeEvent } from "../overview/timeline.js";

/** An event as a page lists it. */
export interface Row extends Omit<RecordedEvent, "data"> {
  readonly text: string;
  /** Only where it is shown in full. */
  readonly data?: unknown;
}

export function rowOf(event: RecordedEvent): Row {
  const { data: _, ...envelope } = event;
  return { ...envelope, text: oneLine(clip(describeEvent(event), 300)) };
}
