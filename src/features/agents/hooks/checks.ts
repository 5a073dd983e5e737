// Picks out the shell calls that may be a configured check. It runs at every command, so it only looks at text.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { bareLine } from "../../../../projections/evidence/shell-line.js";
import { textOf } from "../../../../projections/kernel/json.js";
import { CONFIG_FILE } from "../../../engine/locate.js";
import type { Workspace } from "../../../platform/workspace.js";
import type { ShellCall, ShellEnding } from "../../check/observed.js";
import { type ToolResult, UNKNOWN_RESULT } from "../results.js";
import type { HookCall } from "./call.js";
import type { HookReport } from "./dialect.js";

const MAX_LINE_LENGTH = 4096;
/** A shell reports a death by a signal as 128 and more. The agent may have sent it, as at its own time limit. */
const FIRST_SIGNAL_STATUS = 128;
/** A transcript can lag behind the hook. */
const LATE_RESULT_WAITS_MS = [0, 25, 100, 400];

export async function possibleCheck(
  { root }: Workspace,
  call: HookCall,
  { happening, session }: HookReport,
): Promise<ShellCall | null> {
  // A hook cannot write a receipt to a work log that is in PostgreSQL.
  if ((happening?.is !== "intent" && happening?.is !== "call") || process.env.CAIRN_URL) return null;
  const { command: line, folder: workdir } = happening.use;
  if (line === null || !mayBeCheck(root, line)) return null;
  const { dialect, payload } = call;
  const id = textOf(payload.tool_use_id);
  const folder = resolve(call.folder, workdir ?? ".");
  const key = JSON.stringify([root, session, id ?? [line, workdir]]);
  const shell = { agent: dialect.agent, key, line, folder };
  if (happening.is === "intent") return shell;
  const { result } = happening;
  return { ...shell, ending: endingOf(result.outcome === "unknown" ? await lateResult(call, id) : result) };
}

async function lateResult({ dialect, payload }: HookCall, id: string | null): Promise<ToolResult> {
  if (dialect.lateResults === undefined || id === null) return UNKNOWN_RESULT;
  for (const waitMs of LATE_RESULT_WAITS_MS) {
    await setTimeout(waitMs);
    const result = dialect.lateResults(payload, [id]).get(id) ?? UNKNOWN_RESULT;
    if (result.exitCode !== null) return result;
  }
  return UNKNOWN_RESULT;
}

/** Whether `cairn.json` has the line's words, in their order. */
function mayBeCheck(root: string, line: string): boolean {
  const path = join(root, CONFIG_FILE);
  if (line.length > MAX_LINE_LENGTH || !existsSync(path)) return false;
  const wordsOf = (text: string): string =>
    ` ${text
      .replace(/\\[nt]|\W/g, " ")
      .trim()
      .replace(/ +/g, " ")} `;
  return wordsOf(readFileSync(path, "utf8")).includes(wordsOf(bareLine(line).command));
}

/** Null unless the exit status is surely the command's own. */
function endingOf({ outcome, exitCode: given, output, mayHideStatus }: ToolResult): ShellEnding | null {
  const exitCode = outcome === "ok" && !mayHideStatus ? 0 : given;
  return exitCode === null || exitCode < 0 || exitCode >= FIRST_SIGNAL_STATUS ? null : { exitCode, output };
}
