// Shared by `guard` and the agents' hooks. It uses plain promises, and loads no more code until a rule exists.

import type { Action } from "../../../projections/guard/targets.js";
import type { PolicyMatch } from "../../../projections/guard/verdict.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { Workspace } from "../../platform/workspace.js";

/** What a hook tells its agent. Each is one line that cites its rule. */
export interface Enforcement {
  /** The action must not happen. */
  readonly block: string | null;
  /** A person must agree first. */
  readonly review: string | null;
  readonly warnings: readonly string[];
}

/** The policies and guard memories that are relevant to an action, the strictest first. */
export async function findingsFor(
  journal: Journal,
  here: Workspace,
  action: Action,
  at?: Point,
): Promise<PolicyMatch[]> {
  const types = await journal.types("work");
  const hasMemories = types.includes("memory.reviewed");
  if (!hasMemories && !types.includes("decision.recorded")) return [];
  return (await import("./judge.js")).matchPolicies(journal, here, action, hasMemories, at);
}

/** For a hook that runs before a tool. `files` are those that the tool would change. */
export async function enforce(
  journal: Journal,
  here: Workspace,
  { files, command }: { readonly files: readonly string[]; readonly command: string | null },
): Promise<Enforcement> {
  const action = { files, commands: command === null ? [] : [command], intent: null };
  const isIdle = files.length === 0 && command === null;
  const findings = isIdle ? [] : await findingsFor(journal, here, action);
  if (findings.length === 0) return { block: null, review: null, warnings: [] };
  return (await import("./judge.js")).enforcementOf(findings, action);
}
