// What a hook is given, and where it is to act.
import { readSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CairnError } from "../../../../projections/kernel/errors.js";
import { textOf } from "../../../../projections/kernel/json.js";
import { locateLedger } from "../../../engine/locate.js";
import { unless } from "../../../engine/stores/file/errno.js";
import { nativePath } from "../../../platform/paths.js";
import { realPath } from "../paths.js";

const CHUNK_BYTES = 64 * 1024;
const LARGE_BYTES = 4 * 1024 * 1024;
const OPTIMISER_DELAY_MS = 200;
const MAX_BYTES = 128 * 1024 * 1024;

/** Reads to the end even past the limit, or the agent's write would fail. A stream would take longer to start. */
export async function readStandardInput(): Promise<Buffer> {
  let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let bytes = 0;
  for (let count = -1; count !== 0; ) {
    // Only the pages that are filled take memory, so one step to the limit costs less than many copies.
    if (bytes >= CHUNK_BYTES && buffer.length === CHUNK_BYTES) {
      const first = buffer;
      buffer = Buffer.allocUnsafe(MAX_BYTES + CHUNK_BYTES);
      first.copy(buffer);
    }
    const room = buffer.subarray(Math.min(bytes, MAX_BYTES));
    count = unless("EAGAIN", -1, () => unless("EOF", 0, () => readSync(0, room)));
    if (count < 0) await setTimeout(1);
    else bytes += count;
  }
  // The CLI turns on the optimiser from a timer, and a large payload takes twenty times as long to scan without it.
  if (bytes > LARGE_BYTES) await setTimeout(OPTIMISER_DELAY_MS);
  if (bytes <= MAX_BYTES) return buffer.subarray(0, bytes);
  throw new CairnError(
    "TOO_LARGE",
    "The payload is over the limit of 128 MiB.",
    "Keep a call's input and output smaller. That one is not recorded.",
  );
}

export interface HookLocation {
  /** The folder whose ledger and tree are meant. */
  readonly cwd: string;
  /** Where the agent says that it is. */
  readonly folder: string;
  /** The agent's path for the repository root, if it sees other paths than this process does. */
  readonly alias: string | null;
}

/** Follows an agent into another worktree of its project, but not out of the project. */
export function whereabouts(givenFolder: unknown, givenProject: unknown): HookLocation {
  const [folder, project] = [pathOf(givenFolder), pathOf(givenProject)];
  const isAtHome = (): boolean =>
    !isFolder(project) || locateLedger(realPath(project)).home === locateLedger(realPath(folder ?? "")).home;
  if (isFolder(folder) && isAtHome()) return { cwd: folder, folder, alias: null };
  if (isFolder(project)) return { cwd: project, folder: folder ?? project, alias: null };
  return { cwd: process.cwd(), folder: folder ?? project ?? process.cwd(), alias: project ?? folder };
}

function pathOf(value: unknown): string | null {
  const text = nativePath(textOf(value) ?? "");
  if (text === "" || text.includes("\0") || text.length > 4096) return null;
  return isAbsolute(text) ? text : isFolder(text) ? resolve(text) : null;
}

export function isFolder(path: string | null | undefined): path is string {
  try {
    return statSync(path ?? "").isDirectory();
  } catch {
    return false;
  }
}
