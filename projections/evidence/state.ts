import type { EventOf } from "../kernel/event.js";
import type { Lookup, Projection } from "../kernel/projection.js";
import { newestFirst } from "../shared/order.js";
import { builtInProjection } from "../shared/projections.js";
import { CheckDetailed, CheckRan } from "./events.js";

export type ReceiptDetails = Omit<
  EventOf<typeof CheckDetailed>["data"],
  "receipt" | "name" | "workflow" | "worktree"
>;

export type Receipt = EventOf<typeof CheckRan>["data"] & {
  readonly id: string;
  readonly at: string;
  readonly actor: string;
  /** Its command is gone. */
  readonly erased?: true;
  /** Older receipts have none. */
  readonly details?: ReceiptDetails;
};

// A receipt dropped by these limits counts as never run, which can only make a gate stricter.
const MAX_PER_CHECK = 8;
const MAX_KEPT = 128;

export function receiptOf({ id, at, actor, erased, data }: EventOf<typeof CheckRan>): Receipt {
  return { id, at, actor, ...(erased && { erased }), ...data };
}

export function withDetails<Of extends Receipt>(
  receipt: Of,
  { data }: Pick<EventOf<typeof CheckDetailed>, "data">,
): Of {
  const { receipt: id, name: _name, workflow: _workflow, worktree: _worktree, ...details } = data;
  return receipt.id === id ? { ...receipt, details } : receipt;
}

/** The recent receipts of each workflow and of each worktree, newest first. */
export const receipts: Projection<readonly Receipt[], "keyed"> = builtInProjection({
  name: "cairn.receipts",
  events: [CheckRan, CheckDetailed],
  initial: [] as readonly Receipt[],
  key: ({ data }) => (data.workflow === null ? data.worktree : [data.workflow, data.worktree]),
  evolve: (earlier, event) => {
    if (event.type === "_check.detailed") return earlier.map((receipt) => withDetails(receipt, event));
    let ofThisCheck = 0;
    const kept = earlier.filter(({ name }) => name !== event.data.name || ++ofThisCheck < MAX_PER_CHECK);
    return [receiptOf(event), ...kept.slice(0, MAX_KEPT - 1)];
  },
});

/** A receipt is about content, so one that this worktree earned before the workflow began still counts. */
export function receiptsAt(
  byScope: Lookup<readonly Receipt[]>,
  worktree: string,
  workflow: string | null,
): Receipt[] {
  const all = [worktree, workflow ?? worktree].flatMap((scope) => byScope.get(scope) ?? []);
  return [...new Map(all.map((receipt) => [receipt.id, receipt])).values()].sort(newestFirst.compare);
}
