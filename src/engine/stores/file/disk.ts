// The few file operations that the store is built from. They are synchronous on purpose: a round trip
// through the thread pool costs more than most of them do.
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { randomDigits } from "../../log/ids.js";

export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Runs `action`, and gives `fallback` if it fails with this one error. */
export function unless<Result>(errno: string, fallback: Result, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (errnoOf(error) === errno) return fallback;
    throw error;
  }
}

export function withFile<Result>(path: string, flags: string, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags, PRIVATE_FILE);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Reads up to `length` bytes. A null offset reads from the start, and works on a pipe too. */
export function readRange(
  path: string,
  offset: number | null,
  length: number,
  bytes: Uint8Array = Buffer.allocUnsafe(length),
): Uint8Array {
  return withFile(path, "r", (descriptor) => {
    let filled = 0;
    for (let count = -1; count !== 0 && filled < length; filled += count) {
      count = readSync(descriptor, bytes, filled, length - filled, offset === null ? null : offset + filled);
    }
    return bytes.subarray(0, filled);
  });
}

export function listFolder(path: string): string[] {
  return statSync(path, { throwIfNoEntry: false }) === undefined ? [] : readdirSync(path);
}

/** Says whether the folder is new. */
export function makeFolder(path: string): boolean {
  return mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER }) !== undefined;
}

/** Makes a folder's names durable, and the folder itself: whoever made the way to it may have died before syncing. */
export function syncFoldersUpFrom(folder: string, levels: number): void {
  // A folder above the ledger may be closed to us, or on a file system that cannot sync one.
  unless("EACCES", undefined, () => unless("EINVAL", undefined, () => syncFolder(folder)));
  if (levels > 0 && dirname(folder) !== folder) syncFoldersUpFrom(dirname(folder), levels - 1);
}

/** Makes the names in a folder durable. Windows cannot open a folder, and journals its names itself. */
export function syncFolder(path: string): void {
  if (process.platform !== "win32") withFile(path, "r", fsyncSync);
}

interface Publishing {
  readonly isDurable: boolean;
  /** `renameSync` replaces a file that exists, and `linkSync` fails on one. */
  readonly put: (temporary: string, path: string) => void;
}

/** Makes a file appear whole or not at all. */
export function publish(path: string, content: Uint8Array | string, { isDurable, put }: Publishing): void {
  const temporary = `${path}.${randomDigits(8)}.tmp`;
  makeFolder(dirname(path));
  try {
    writeFileSync(temporary, content, { mode: PRIVATE_FILE, flush: isDurable });
    put(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
  if (isDurable) syncFoldersUpFrom(dirname(path), 3);
}
