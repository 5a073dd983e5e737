// A hook must not disturb its agent, so what it could not record is kept here for `status` and `doctor`.
// The ledger may be the very thing that failed, so these are plain files: in its folder, else in the user's.

import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseObject } from "../../../../projections/kernel/json.js";
import { counted, minute } from "../../../../projections/kernel/text.js";
import { DAY_MS } from "../../../../projections/kernel/time.js";
import { localDisk, PRIVATE_FILE } from "../../../engine/stores/file/disk.js";
import { stateFile } from "../state-file.js";

interface Mishap {
  readonly at: string;
  readonly agent: string;
  readonly message: string;
  readonly hint: string;
}

const FILE = "hook-failures.log";
const LARGEST_FILE_BYTES = 64 * 1024;
const SHOWN_FOR_MS = 7 * DAY_MS;

function filesFor(ledger: string): [string, string] {
  return [join(ledger, "heads", FILE), stateFile(FILE, ledger)];
}

/** Says whether it could be kept anywhere. */
export function keepMishap(ledger: string, mishap: Mishap): boolean {
  const [inLedger, atHome] = filesFor(ledger);
  return [...(existsSync(ledger) ? [inLedger] : []), atHome].some((file) => {
    try {
      localDisk.makeFolder(dirname(file));
      const isFull = (statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_FILE_BYTES;
      if (isFull) writeFileSync(file, readFileSync(file).subarray(-LARGEST_FILE_BYTES / 2));
      appendFileSync(file, `\n${JSON.stringify(mishap)}`, { mode: PRIVATE_FILE });
      return true;
    } catch {
      return false;
    }
  });
}

/** Those of the last week, oldest first. */
export function recentMishaps(ledger: string): Mishap[] {
  return filesFor(ledger)
    .flatMap((file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n") : []))
    .flatMap((line) => (parseObject(line) as Mishap | null) ?? [])
    .filter(({ at }) => Date.now() - Date.parse(at) < SHOWN_FOR_MS)
    .sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
}

export function clearMishaps(ledger: string): void {
  for (const file of filesFor(ledger).filter((path) => existsSync(path))) rmSync(file);
}

export function describeMishaps(mishaps: readonly Mishap[]): string {
  const { agent, at, message } = mishaps.at(-1) as Mishap;
  return `${counted(mishaps.length, "hook")} failed, last for ${agent} at ${minute(at)}: ${message}`;
}
