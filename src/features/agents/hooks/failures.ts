// A hook must not disturb its agent, so its failures are kept here for `status` and `doctor`.
// The ledger itself may have failed, so these are plain files: in the ledger's folder, else in the user's.

import { appendFileSync, existsSync, readFileSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseObject } from "../../../../projections/kernel/json.js";
import { counted, minute } from "../../../../projections/kernel/text.js";
import { DAY_MS } from "../../../../projections/kernel/time.js";
import { localDisk, PRIVATE_FILE } from "../../../engine/stores/file/disk.js";
import { stateFile } from "../paths.js";

interface HookFailure {
  readonly at: string;
  readonly agent: string;
  readonly message: string;
  readonly hint: string;
}

const FILE = "hook-failures.log";
const MAX_FILE_BYTES = 64 * 1024;
const SHOWN_FOR_MS = 7 * DAY_MS;

function filesFor(ledger: string): [string, string] {
  return [join(ledger, "heads", FILE), stateFile(FILE, ledger)];
}

/** Returns false if neither file could be written. */
export function keepHookFailure(ledger: string, hookFailure: HookFailure): boolean {
  const [inLedger, atHome] = filesFor(ledger);
  return [...(existsSync(ledger) ? [inLedger] : []), atHome].some((file) => {
    try {
      localDisk.makeFolder(dirname(file));
      const isFull = (statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES;
      if (isFull) writeFileSync(file, readFileSync(file).subarray(-MAX_FILE_BYTES / 2));
      appendFileSync(file, `\n${JSON.stringify(hookFailure)}`, { mode: PRIVATE_FILE });
      return true;
    } catch {
      return false;
    }
  });
}

/** The failures of the last week, oldest first. */
export function recentHookFailures(ledger: string): HookFailure[] {
  return filesFor(ledger)
    .flatMap((file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n") : []))
    .flatMap((line) => (parseObject(line) as HookFailure | null) ?? [])
    .filter(({ at }) => Date.now() - Date.parse(at) < SHOWN_FOR_MS)
    .sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
}

export function clearHookFailures(ledger: string): void {
  for (const file of filesFor(ledger).filter((path) => existsSync(path))) unlinkSync(file);
}

export function describeHookFailures(hookFailures: readonly HookFailure[]): string {
  const { agent, at, message } = hookFailures.at(-1) as HookFailure;
  return `${counted(hookFailures.length, "hook")} failed, last for ${agent} at ${minute(at)}: ${message}`;
}
