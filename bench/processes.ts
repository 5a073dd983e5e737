import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { runScript, scratchFolder } from "./measure.ts";

export const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");

/** The CLI can also be timed on an older Node than the peers need. */
export const NODES = [process.execPath, process.env.BENCH_OTHER_NODE ?? []].flat();

export function timing(node: string, cwd: string, args: readonly string[], input = ""): () => number {
  // Extra certificates are loaded at every start, and would flatter the ratios.
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  return () => {
    const began = performance.now();
    execFileSync(node, args, { cwd, env, input });
    return performance.now() - began;
  };
}

export function repositoryWithHistory(workEvents: number, activityEvents: number): string {
  const cwd = scratchFolder();
  runScript("history.ts", cwd, workEvents, activityEvents);
  return cwd;
}

export function versionOf(node: string): string {
  return execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
}
