import type { CheckStatus } from "./decide.js";
import type { Claim, Outcome } from "./events.js";

export function describeOutcome({ outcome, exitCode }: { outcome: Outcome; exitCode: number }): string {
  if (outcome === "failed") return `failed with exit ${exitCode}`;
  return { passed: "passed", timed_out: "timed out", interrupted: "was interrupted" }[outcome];
}

export function describeCheck({ standing, receipt }: CheckStatus): string {
  if (receipt === null) return "has not run";
  if (standing === "fresh") return "passed on this content";
  if (standing === "failed") return describeOutcome(receipt);
  return receipt.before === receipt.after
    ? "is stale: the tree has changed since it passed"
    : "is stale: the tree changed while it ran";
}

export function describeDuration(durationMs: number): string {
  return durationMs < 1000 ? `${durationMs} ms` : `${(durationMs / 1000).toFixed(1)} s`;
}

export function describeClaim({ status, text }: Claim): string {
  return `Claimed, with no receipt (${status.replace("_", " ")}): ${text}`;
}
