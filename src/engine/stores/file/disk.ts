// The few file operations that the store is built from. They are synchronous on purpose: a round trip
// through the thread pool costs more than most of them do.

import fs from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { type Host, SYSTEM_HOST } from "../../host.js";
import { randomDigits } from "../../log/ids.js";
import { type Locker, loadLocker } from "./lock.js";

/** What a folder store runs on. A simulator passes its own. */
export interface Machine {
  readonly fs: typeof fs;
  readonly host: Host;
  hostname(): string;
  loadLocker(): Promise<Locker>;
  /** Gives a new file or folder, and all in it, to the owner of the folder that holds it. */
  readonly handOver?: ((path: string) => void) | undefined;
}

interface Publishing {
  readonly isDurable?: boolean;
  /** Leave a file that exists as it is. Of several first writers, one wins. */
  readonly keepsFirst?: boolean;
}

export const PRIVATE_FILE = 0o600;

/** How to open a file in order to sync it. Windows syncs only what is open for writing. */
export const FOR_SYNC: string = process.platform === "win32" ? "r+" : "r";

const PRIVATE_FOLDER = 0o700;
/** How file systems say that they lack an operation. Windows' own code for it arrives as EISDIR. */
const UNSUPPORTED = ["EINVAL", "ENOTSUP", "ENOSYS", "EPERM", "EISDIR"];
const MAX_REMOVAL_RETRIES = 3;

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

function isSupported(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (UNSUPPORTED.includes(errnoOf(error) ?? "")) return false;
    throw error;
  }
}

export class Disk {
  readonly fs: typeof fs;
  readonly machine: Machine;

  constructor(machine: Machine) {
    this.fs = machine.fs;
    this.machine = machine;
  }

  withFile<Result>(path: fs.PathLike, flags: string, use: (descriptor: number) => Result): Result {
    const descriptor = this.fs.openSync(path, flags, PRIVATE_FILE);
    try {
      return use(descriptor);
    } finally {
      this.fs.closeSync(descriptor);
    }
  }

  /** Reads up to `length` bytes. A null offset reads from the start, and works on a pipe too. */
  readRange(
    path: string,
    offset: number | null,
    length: number,
    bytes: Uint8Array = Buffer.allocUnsafe(length),
  ): Uint8Array {
    return this.withFile(path, "r", (file) => {
      let filled = 0;
      for (let count = -1; count !== 0 && filled < length; filled += count)
        count = this.fs.readSync(
          file,
          bytes,
          filled,
          length - filled,
          offset === null ? null : offset + filled,
        );
      return bytes.subarray(0, filled);
    });
  }

  listFolder(path: string): string[] {
    return this.fs.statSync(path, { throwIfNoEntry: false }) === undefined ? [] : this.fs.readdirSync(path);
  }

  /** Removes a file or a folder, if it is there. On Windows, Node 24's `rmSync` silently skips non-ASCII paths. */
  remove(path: string, retries: number = MAX_REMOVAL_RETRIES): void {
    try {
      unless("ENOENT", undefined, () => this.fs.unlinkSync(path));
    } catch (error) {
      if (!["EISDIR", "EPERM"].includes(errnoOf(error) ?? "")) throw error;
      if (this.fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) throw error;
      for (const name of unless("ENOENT", [], () => this.fs.readdirSync(path))) this.remove(join(path, name));
      const removeFolder = (): void => unless("ENOENT", undefined, () => this.fs.rmdirSync(path));
      // Another process may have written into it meanwhile.
      if (retries === 0) removeFolder();
      else if (unless<unknown>("ENOTEMPTY", true, removeFolder)) this.remove(path, retries - 1);
    }
  }

  /** Says whether the folder is new. */
  makeFolder(path: string): boolean {
    const first = this.fs.mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
    if (first !== undefined) this.machine.handOver?.(first);
    return first !== undefined;
  }

  /** Syncs a folder and its parents, since the process that created them may have died before syncing. */
  syncFoldersUpFrom(folder: string, levels: number): void {
    // A folder above the ledger may be closed to us.
    unless("EACCES", undefined, () => this.syncFolder(folder));
    if (levels > 0 && dirname(folder) !== folder) this.syncFoldersUpFrom(dirname(folder), levels - 1);
  }

  /** Makes the names in a folder durable, where the file system can. Windows cannot open a folder, and journals its names itself. */
  syncFolder(path: string): void {
    if (process.platform !== "win32") isSupported(() => this.withFile(path, "r", this.fs.fsyncSync));
  }

  /** Makes a file appear whole or not at all. */
  publish(
    path: string,
    content: Uint8Array | string,
    { isDurable = true, keepsFirst }: Publishing = {},
  ): void {
    const temporary = `${path}.${randomDigits(8, this.machine.host)}.tmp`;
    this.makeFolder(dirname(path));
    try {
      this.fs.writeFileSync(temporary, content, { mode: PRIVATE_FILE, flush: isDurable });
      this.machine.handOver?.(temporary);
      if (keepsFirst) unless("EEXIST", undefined, () => this.#create(path, temporary, content));
      else this.fs.renameSync(temporary, path);
    } finally {
      this.remove(temporary);
    }
    if (isDurable) this.syncFoldersUpFrom(dirname(path), 3);
  }

  /** Without hard links, as on exFAT and some shared folders, the new file is empty for a moment. */
  #create(path: string, temporary: string, content: Uint8Array | string): void {
    if (isSupported(() => this.fs.linkSync(temporary, path))) return;
    this.fs.writeFileSync(path, content, { flag: "wx", mode: PRIVATE_FILE, flush: true });
    this.machine.handOver?.(path);
  }
}

/** What root leaves in a user's ledger, as after `sudo cairn status`, that user could neither read nor erase. */
function handOver(path: string): void {
  try {
    const { uid, gid } = fs.statSync(dirname(path));
    const give = (entry: string): void => {
      const stats = fs.lstatSync(entry);
      if (stats.isDirectory()) for (const name of fs.readdirSync(entry)) give(join(entry, name));
      // A file with a second name may be someone else's.
      if (stats.uid === 0 && (stats.isDirectory() || stats.nlink === 1)) fs.lchownSync(entry, uid, gid);
    };
    if (uid !== 0) give(path);
  } catch {
    // Some mounts have no owners, and another process may have removed the file.
  }
}

export const localDisk: Disk = new Disk({
  fs,
  host: SYSTEM_HOST,
  hostname: () => hostname(),
  loadLocker,
  handOver: process.geteuid?.() === 0 ? handOver : undefined,
});
