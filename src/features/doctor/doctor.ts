import { accessSync, constants } from "node:fs";
import * as Effect from "effect/Effect";
import { messageOf } from "../../../projections/kernel/errors.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { describeDamage } from "../../engine/log/damage.js";
import type { Journal } from "../../engine/replay/journal.js";
import { attempt, CurrentLedger, type OpGen, setting, withJournal } from "../../operation/context.js";
import { about, type Diagnostic, fine, problem, type Remark } from "../../operation/diagnostics.js";
import { loadAll } from "../../operation/feature.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { existingPart } from "../../platform/files.js";

export interface Diagnosis {
  /** Whether no finding is a problem. */
  readonly ok: boolean;
  readonly findings: readonly Diagnostic[];
}

export const doctor = defineOperation({
  name: "doctor",
  description: "Check the ledger, the config and each agent's wiring",
  example: "cairn doctor",
  input: { clear: flag("forget the hook failures that have been kept") },
  *run({ clear = false }): OpGen<Diagnosis> {
    const { features } = yield* CurrentLedger;
    const settings = yield* attempt(() =>
      loadAll(features.flatMap((feature) => Object.values(feature.settings ?? {}))),
    );
    const examiners = yield* attempt(() => loadAll(features.flatMap((feature) => feature.doctor ?? [])));
    const found = yield* Effect.all([
      about("ledger", withJournal(ledgerRemarks)),
      ...settings.map((section) => about("config", Effect.as(setting(section), []))),
      ...examiners.map((examine) => examine({ clear })),
    ]);
    // Every check that reads a broken setting reports it, so duplicates are dropped.
    const all = found.flat();
    const findings = all.filter(
      (one) => one === all.find(({ message, fix }) => message === one.message && fix === one.fix),
    );
    return { ok: findings.every(({ level }) => level !== "problem"), findings };
  },
  text: ({ findings }) => {
    const problems = findings.filter(({ level }) => level === "problem").length;
    const lines = findings.flatMap(({ subject, level, message, fix }) => [
      `${level.padEnd(9)}${subject.padEnd(11)}${oneLine(message)}`,
      ...(fix === null ? [] : [`${" ".repeat(20)}Fix: ${oneLine(fix)}`]),
    ]);
    return [...lines, problems === 0 ? "No problems." : `${counted(problems, "problem")}.`].join("\n");
  },
  exitStatus: ({ ok, findings }) => {
    const isLedger = findings.some(({ subject, level }) => subject === "ledger" && level === "problem");
    return isLedger ? 3 : Number(!ok);
  },
});

async function ledgerRemarks(journal: Journal): Promise<Remark[]> {
  const { ok, events, chains, problems } = await journal.verify();
  const { location } = journal.store;
  const remarks = problems.map((found) =>
    problem(
      found.code === "LEDGER_DAMAGED" ? `Damage at ${describeDamage(found)}` : found.message,
      "Restore it from a backup, or run: cairn audit repair",
    ),
  );
  try {
    accessSync(existingPart(location), constants.W_OK);
  } catch (error) {
    remarks.push(
      problem(`It cannot be written: ${messageOf(error)}.`, "Make that folder writable, or set CAIRN_DIR."),
    );
  }
  if (!ok || remarks.length > 0) return remarks;
  if (chains.length === 0) return [fine(`The first write creates it at ${location}.`)];
  return [fine(`${counted(events, "event")} verified at ${location}.`)];
}
