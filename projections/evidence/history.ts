import type { EventOf, RecordedEvent } from "../kernel/event.js";
import type { CheckDetailed, CheckRan } from "./events.js";
import { type Receipt, receiptOf, withDetails } from "./state.js";

/** Every receipt among decoded events, oldest first. The `receipts` projection keeps only the recent ones. */
export function receiptsIn(events: readonly RecordedEvent[]): Receipt[] {
  const byId = new Map<string, Receipt>();
  for (const event of events as readonly EventOf<typeof CheckRan | typeof CheckDetailed>[]) {
    if (event.undecoded) continue;
    if (event.type === "check.ran") byId.set(event.id, receiptOf(event));
    if (event.type !== "_check.detailed") continue;
    const receipt = byId.get(event.data.receipt);
    if (receipt !== undefined) byId.set(receipt.id, withDetails(receipt, event));
  }
  return [...byId.values()];
}
