import { counted, minute } from "../kernel/text.js";

interface PrunedCounts {
  readonly before: string;
  readonly events: number;
  readonly blobs: number;
}

/** With no pruning, `before` is "". */
export function totalOf(prunings: readonly PrunedCounts[]): PrunedCounts {
  return prunings.reduce(
    (sum, { before, events, blobs }) => ({
      before: before > sum.before ? before : sum.before,
      events: sum.events + events,
      blobs: sum.blobs + blobs,
    }),
    { before: "", events: 0, blobs: 0 },
  );
}

export function describePruning({ before, events, blobs }: PrunedCounts): string {
  return `${counted(events, "event")} of activity and ${counted(blobs, "blob")} from before ${minute(before)}`;
}
