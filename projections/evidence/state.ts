import type { EventOf } from "../kernel/event.js";
import { defineProjection, type Projection } from "../kernel/projection.js";
import { CheckRan } from "./events.js";

export type Receipt = EventOf<typeof CheckRan>["data"] & {
  readonly id: string;
  readonly at: string;
  readonly actor: string;
  /** Its command is gone. */
  readonly erased?: true;
};

// A receipt that falls out counts as never run, which can only make a gate stricter.
const MOST_PER_CHECK = 8;
const MOST_KEPT = 128;

export function receiptOf({ id, at, actor, erased, data }: EventOf<typeof CheckRan>): Receipt {
  return { id, at, actor, ...(erased && { erased }), ...data };
}

/** The recent receipts of each workflow and of each worktree, newest first. */
export const receipts: Projection<readonly Receipt[], "keyed"> = defineProjection({
  name: "cairn.receipts",
  version: 1,
  events: [CheckRan],
  initial: [] as readonly Receipt[],
  key: ({ data }) => (data.workflow === null ? data.worktree : [data.workflow, data.worktree]),
  evolve: (earlier, event) => {
    let ofThisCheck = 0;
    const kept = earlier.filter(({ name }) => name !== event.data.name || ++ofThisCheck < MOST_PER_CHECK);
    return [receiptOf(event), ...kept.slice(0, MOST_KEPT - 1)];
  },
});
