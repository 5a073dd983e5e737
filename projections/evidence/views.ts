import { clip, counted, firstFew, oneLine } from "../kernel/text.js";
import type { CheckStatus } from "./decide.js";
import type { Claim, Outcome, TestCounts, TestFailure } from "./events.js";
import type { Receipt } from "./state.js";

export function describeOutcome({ outcome, exitCode }: { outcome: Outcome; exitCode: number }): string {
  if (outcome === "failed") return `failed with exit ${exitCode}`;
  return { passed: "passed", timed_out: "timed out", interrupted: "was interrupted" }[outcome];
}

/** Whether the files that the check depends on stayed as they were while it ran. */
export function isSteady({ details, before, after }: Receipt): boolean {
  return details?.isSteady ?? before === after;
}

/** Empty if Cairn itself ran the check. */
export function describeObserver({ observedIn }: { readonly observedIn?: string } = {}): string {
  return observedIn === undefined ? "" : ` (observed in ${oneLine(observedIn)}'s shell)`;
}

export function describeCheck(status: CheckStatus): string {
  return describeStanding(status) + describeObserver(status.receipt?.details);
}

function describeStanding({ standing, receipt, content, changed }: CheckStatus): string {
  if (receipt === null) return "has not run";
  if (standing === "fresh") return `passed on ${content === "this" ? "this" : "the last known"} content`;
  if (standing === "failed")
    return `${describeOutcome(receipt)}${content === "other" ? ", on older content" : ""}`;
  const files =
    changed.length === 0
      ? ""
      : ` (${firstFew(
          changed.map((path) => clip(path, 80)),
          4,
        )})`;
  const when = isSteady(receipt) ? "has changed since it passed" : "changed while it ran";
  return `is stale: the tree ${when}${files}`;
}

export function describeTests(tests: TestCounts | null): string {
  if (tests === null) return "no test results were recognised in its output";
  const { runner, passed, failed, skipped } = tests;
  if (runner.startsWith("go") && passed + failed + skipped === 0) return "go counts them only with -v";
  const others = Object.entries({ failed, skipped }).flatMap(([state, count]) =>
    count === 0 ? [] : `${count} ${state}`,
  );
  return [`${counted(passed, "test")} passed`, ...others].join(", ");
}

function describeFailure({ name, file, message }: TestFailure): string {
  const place = file === null || name.includes(file) ? "" : ` (${file})`;
  return `${name}${place}${message === null ? "" : `: ${message.replace(/\s+/g, " ")}`}`;
}

/** One line for each failing test that the receipt names, and one for the rest. */
export function failureLines({ details }: Receipt, most: number): string[] {
  const shown = details?.failures.slice(0, most) ?? [];
  const more = (details?.tests?.failed ?? 0) - shown.length;
  return [...shown.map(describeFailure), ...(shown.length > 0 && more > 0 ? [`… and ${more} more`] : [])];
}

export function describeDuration(durationMs: number): string {
  return durationMs < 1000 ? `${durationMs} ms` : `${(durationMs / 1000).toFixed(1)} s`;
}

export function describeClaim({ status, text }: Claim): string {
  return `Claimed, with no receipt (${status.replace("_", " ")}): ${text}`;
}
