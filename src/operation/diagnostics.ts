// What `doctor` reports.
import * as Effect from "effect/Effect";
import type { Op } from "./context.js";

export interface Diagnostic {
  /** `ledger`, `clock`, `space`, `config`, `memory`, `recording` or an agent. */
  readonly subject: string;
  readonly level: "ok" | "warning" | "problem";
  readonly message: string;
  readonly fix: string | null;
}

/** A diagnostic without its subject. */
export type Remark = Omit<Diagnostic, "subject">;

export function fine(message: string): Remark {
  return { level: "ok", message, fix: null };
}

export function warning(message: string, fix: string): Remark {
  return { level: "warning", message, fix };
}

export function problem(message: string, fix: string): Remark {
  return { level: "problem", message, fix };
}

/** If `examine` fails, its error is reported as a problem, with the hint as the fix. */
export function about(subject: string, examine: Op<readonly Remark[]>): Op<Diagnostic[]> {
  return Effect.match(examine, {
    onSuccess: (remarks) => remarks.map((remark) => ({ subject, ...remark })),
    onFailure: ({ message, hint }) => [{ subject, ...problem(message, hint) }],
  });
}
