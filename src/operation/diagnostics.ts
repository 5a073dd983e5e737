import type { Finding } from "../features/doctor/doctor.js";

/** A finding that does not know its subject yet. */
export type Remark = Omit<Finding, "subject">;

export function fine(message: string): Remark {
  return { level: "ok", message, fix: null };
}

export function warning(message: string, fix: string): Remark {
  return { level: "warning", message, fix };
}

export function problem(message: string, fix: string): Remark {
  return { level: "problem", message, fix };
}
