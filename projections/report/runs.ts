// A workflow's checks over time.
import { receiptsIn } from "../evidence/history.js";
import type { Receipt } from "../evidence/state.js";
import type { EventOf, RecordedEvent } from "../kernel/event.js";
import type { PhaseCommitted, PhaseStarted } from "../workflow/events.js";

/** The receipts from the start of a phase to its commit, or from between two phases. */
export interface PhaseRuns {
  readonly phase: string | null;
  readonly receipts: readonly Receipt[];
}

/** `events` are one workflow's, decoded and in order. */
export function runsByPhase(events: readonly RecordedEvent[]): PhaseRuns[] {
  const receipts = new Map(receiptsIn(events).map((receipt) => [receipt.id, receipt]));
  const spans: { phase: string | null; receipts: Receipt[] }[] = [];
  let phase: string | null = null;
  for (const { id, type, data } of events as readonly EventOf<
    typeof PhaseStarted | typeof PhaseCommitted
  >[]) {
    if (type === "phase.started") phase = data.phase;
    if (type === "phase.committed" && data.phase === phase) phase = null;
    const receipt = receipts.get(id);
    if (receipt === undefined) continue;
    if (spans.at(-1)?.phase !== phase) spans.push({ phase, receipts: [] });
    spans.at(-1)?.receipts.push(receipt);
  }
  return spans;
}
