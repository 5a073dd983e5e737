import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Fresh data for each run, unless a run is being repeated. */
export const SEED = Number(process.env.BENCH_SEED ?? Date.now() % 1_000_000);

const scratch = fs.mkdtempSync(join(tmpdir(), "cairn-bench-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

export function scratchFolder(): string {
  return fs.mkdtempSync(join(scratch, "trial-"));
}

/** Heavy work runs apart, since a large parent would add its own cost to every process that it times. */
export function runScript(script: string, ...args: readonly (string | number)[]): string {
  const words = [join(import.meta.dirname, script), ...args, SEED].map(String);
  return execFileSync(process.execPath, [...process.execArgv, ...words], { encoding: "utf8" });
}

export function trial(kind: string, contender: string, dir: string, events: number, batch = 1): number {
  return Number(runScript("trial.ts", kind, contender, dir, events, batch));
}

/** The median of each measurement. They take turns, so that a slow spell of the machine falls on all of them. */
export function medians<Name extends string>(
  rounds: number,
  measurements: Record<Name, () => number>,
): Record<Name, number> {
  const entries = Object.entries<() => number>(measurements);
  const results = Array.from({ length: rounds }, () => entries.map(([, measure]) => measure()));
  const median = (index: number): number | undefined =>
    results.map((round) => round[index] as number).sort((one, other) => one - other)[Math.floor(rounds / 2)];
  return Object.fromEntries(entries.map(([name], index) => [name, median(index)])) as Record<Name, number>;
}

export function listed(figures: Record<string, number>, unit: string): string {
  const rounded = (value: number): string => Number(value.toPrecision(3)).toLocaleString("en-US");
  return Object.entries(figures)
    .map(([name, value]) => `${name} ${rounded(value)}${unit}`)
    .join("; ");
}

export function atLeast(ratio: number, target: number, of: string): string {
  return `${ratio.toFixed(2)}× ${of} (≥ ${target}: ${ratio >= target ? "met" : "MISSED"})`;
}

export function atMost(ratio: number, target: number, of: string): string {
  return `${ratio.toFixed(2)}× ${of} (≤ ${target}: ${ratio <= target ? "met" : "MISSED"})`;
}

export function row(work: string, measured: string, ...verdicts: string[]): void {
  console.log(`| ${work} | ${measured} | ${verdicts.join("; ")} |`);
}
