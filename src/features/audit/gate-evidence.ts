// The gate's evidence, read straight from the log.

import { ChainRepaired } from "../../../projections/audit/events.js";
import type { GateReceipt } from "../../../projections/audit/gate.js";
import { CheckDetailed, CheckRan } from "../../../projections/evidence/events.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import { receiptOf, withDetails } from "../../../projections/evidence/state.js";
import type { EventDefinition } from "../../../projections/kernel/event.js";
import { decodeEvent, type EventOf } from "../../../projections/kernel/event.js";
import { compareText } from "../../../projections/kernel/lists.js";
import { TaskCompleted } from "../../../projections/team/events.js";
import { GateWeakened } from "../../../projections/workflow/events.js";
import { overrideIn } from "../../../projections/workflow/state.js";
import type { TreeHead } from "../../engine/log/checkpoint.js";
import { isCorrectionChain } from "../../engine/log/corrections.js";
import { storedEvent } from "../../engine/replay/decode.js";
import type { Journal } from "../../engine/replay/journal.js";
import { visitLines } from "../../engine/replay/lines.js";

type Completion = EventOf<typeof TaskCompleted>;

export interface GateRecord {
  /** Every receipt for the content, and the last of each command for any other, newest first. */
  readonly receipts: readonly GateReceipt[];
  /** The completions of tasks that overrode their gate. */
  readonly completions: readonly Completion[];
  /** Every reason that was given for a weakening. */
  readonly reasons: readonly EventOf<typeof GateWeakened>[];
  readonly lastRepair: string | null;
}

/** How many of a chain's commits a trusted key vouches for. */
export type Coverage = Pick<TreeHead, "chain" | "size">;

export async function recordedFor(
  { corrected }: Journal,
  isForContent: (receipt: Receipt) => boolean,
  signed: readonly Coverage[],
): Promise<GateRecord> {
  const kept = new Map<string, GateReceipt>();
  const completions: Completion[] = [];
  const reasons: EventOf<typeof GateWeakened>[] = [];
  let lastRepair: string | null = null;
  let last: GateReceipt | undefined;
  const keep = (receipt: GateReceipt): void => {
    kept.set(isForContent(receipt) ? receipt.id : JSON.stringify([receipt.name, receipt.command]), receipt);
    last = receipt;
  };
  await visitLines(corrected, ["work"], (line, commit) => {
    const as = <Of extends EventDefinition>(definition: Of): EventOf<Of> | null =>
      line.type === definition.type
        ? (decodeEvent(definition, storedEvent(commit, line)) as EventOf<Of> | null)
        : null;
    if (line.type === ChainRepaired.type && isCorrectionChain(commit.chain)) lastRepair = line.id;
    const [completion, reason, ran, detailed] = [
      as(TaskCompleted),
      as(GateWeakened),
      as(CheckRan),
      as(CheckDetailed),
    ];
    if (completion !== null && overrideIn(completion) !== null) completions.push(completion);
    if (reason !== null) reasons.push(reason);
    if (ran !== null)
      keep({
        ...receiptOf(ran),
        isSigned: signed.some(({ chain, size }) => chain === commit.chain && commit.number < size),
      });
    if (detailed !== null && last !== undefined) keep(withDetails(last, detailed));
  });
  const newestFirst = (one: Receipt, other: Receipt): number =>
    compareText(other.id, one.id) || Number(one.details === undefined) - Number(other.details === undefined);
  return { receipts: [...kept.values()].sort(newestFirst), completions, reasons, lastRepair };
}
