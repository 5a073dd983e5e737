import { counted, oneLine } from "../../../projections/kernel/text.js";
import { attempt, Session, type Steps } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";

export interface Finding {
  /** `ledger`, `config`, `memory`, `recording` or an agent. */
  readonly subject: string;
  readonly level: "ok" | "warning" | "problem";
  readonly message: string;
  readonly fix: string | null;
}

export interface Diagnosis {
  /** Whether no finding is a problem. */
  readonly ok: boolean;
  readonly findings: readonly Finding[];
}

export const doctor = defineOperation({
  name: "doctor",
  description: "Check the ledger, the config and each agent's wiring",
  example: "cairn doctor",
  input: { clear: flag("forget the hook failures that have been kept") },
  *run({ clear = false }): Steps<Diagnosis> {
    const session = yield* Session;
    const findings = yield* attempt(async () => (await import("./diagnosis.js")).diagnose(session, clear));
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
