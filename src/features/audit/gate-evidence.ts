// The gate's evidence: receipts read straight from the log, and its own runs of the checks.

import { ChainRepaired } from "../../../projections/audit/events.js";
import type { GateCheck, GateReceipt } from "../../../projections/audit/gate.js";
import { CheckRan } from "../../../projections/evidence/events.js";
import { receiptOf } from "../../../projections/evidence/state.js";
import { describeOutcome } from "../../../projections/evidence/views.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { decodeEvent, type EventOf } from "../../../projections/kernel/event.js";
import { compareText } from "../../../projections/kernel/lists.js";
import { TaskCompleted } from "../../../projections/team/events.js";
import { overrideIn } from "../../../projections/workflow/state.js";
import type { TreeHead } from "../../engine/log/checkpoint.js";
import { isCorrectionChain } from "../../engine/log/corrections.js";
import { storedEvent } from "../../engine/replay/decode.js";
import type { Journal } from "../../engine/replay/journal.js";
import { visitLines } from "../../engine/replay/lines.js";
import type { CallOptions } from "../../operation/context.js";
import { runCommand } from "../../platform/run-command.js";
import type { Workspace } from "../../platform/workspace.js";
import type { GateSubject } from "./subject.js";

type Completion = EventOf<typeof TaskCompleted>;

interface GateRecord {
  /** Every receipt for the content, and the last of each command for any other, newest first. */
  readonly receipts: readonly GateReceipt[];
  /** The completions of tasks that overrode their gate. */
  readonly completions: readonly Completion[];
  readonly lastRepair: string | null;
}

/** How many of a chain's commits a trusted key vouches for. */
export type Coverage = Pick<TreeHead, "chain" | "size">;

export async function recordedFor(
  { corrected }: Journal,
  fingerprint: string,
  signed: readonly Coverage[],
): Promise<GateRecord> {
  const kept = new Map<string, GateReceipt>();
  const completions: Completion[] = [];
  let lastRepair: string | null = null;
  await visitLines(corrected, ["work"], (line, commit) => {
    const { type } = line;
    if (type === ChainRepaired.type && isCorrectionChain(commit.chain)) lastRepair = line.id;
    if (type === TaskCompleted.type) {
      const event = decodeEvent(TaskCompleted, storedEvent(commit, line)) as Completion | null;
      if (event !== null && overrideIn(event) !== null) completions.push(event);
    }
    const ran = type === CheckRan.type ? decodeEvent(CheckRan, storedEvent(commit, line)) : null;
    if (ran === null) return;
    const receipt = receiptOf(ran as EventOf<typeof CheckRan>);
    const isSigned = signed.some(({ chain, size }) => chain === commit.chain && commit.number < size);
    const { id, name, command, before } = receipt;
    kept.set(before === fingerprint ? id : JSON.stringify([name, command]), { ...receipt, isSigned });
  });
  const receipts = [...kept.values()].sort((one, other) => compareText(other.id, one.id));
  return { receipts, completions, lastRepair };
}

/** Records nothing, so that it works on a bundle. The commands come from `cairn.json`, never from the log. */
export async function rerun(
  here: Workspace,
  subject: GateSubject,
  { signal, onOutput }: CallOptions,
): Promise<GateCheck[]> {
  const isUnchanged = async (): Promise<boolean> => (await here.tree()).fingerprint === subject.fingerprint;
  if (!(await isUnchanged())) {
    throw new CairnError(
      "INVALID_INPUT",
      `The working tree is not the content of ${subject.head}, so the checks cannot be rerun on it.`,
      "Check that commit out, and keep downloaded files outside the tree or in .gitignore.",
    );
  }
  const results: GateCheck[] = [];
  for (const { name, command, timeoutSeconds } of subject.checks.filter(({ isRequired }) => isRequired)) {
    const result = await runCommand({
      command,
      cwd: here.root,
      timeoutSeconds,
      signals: [signal],
      inheritsInput: false,
      onOutput: onOutput && ((chunk) => onOutput(chunk, "stderr")),
    });
    const hasChanged = result.outcome === "passed" && !(await isUnchanged());
    const detail = hasChanged ? "passed, but the tree changed while it ran" : describeOutcome(result);
    const passed = result.outcome === "passed" && !hasChanged;
    results.push({ name, passed, proof: "rerun", detail, receipt: null });
  }
  return results;
}
