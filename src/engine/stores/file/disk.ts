// The few file operations that the store is built from. Only syncs run on another thread: a round trip
// through the thread pool costs more than the others do.

import fs from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { type Host, SYSTEM_HOST } from "../../host.js";
import { randomDigits } from "../../log/ids.js";
import { UNSUPPORTED, unless } from "./errno.js";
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

interface Placing {
  /** Leave a file that exists as it is. Of several first writers, one wins. */
  readonly keepsFirst?: boolean;
}

export const PRIVATE_FILE = 0o600;

/** How to open a file in order to sync it. Windows syncs only what is open for writing. */
export const FOR_SYNC: string = process.platform === "win32" ? "r+" : "r";

const PRIVATE_FOLDER = 0o700;
const MAX_REMOVAL_RETRIES = 3;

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

  /** Keeps the file open until `use` has settled. */
  async holdingFile(path: string, flags: string, use: (descriptor: number) => Promise<void>): Promise<void> {
    const descriptor = this.fs.openSync(path, flags, PRIVATE_FILE);
    try {
      await use(descriptor);
    } finally {
      this.fs.closeSync(descriptor);
    }
  }

  /** On another thread, so that a slow disk does not hold the event loop. */
  sync(descriptor: number, call: "fdatasync" | "fsync" = "fdatasync"): Promise<void> {
    return new Promise((resolve, reject) =>
      this.fs[call](descriptor, (error) => (error ? reject(error) : resolve())),
    );
  }

  writeSynced(path: string, content: Uint8Array | string): Promise<void> {
    this.fs.writeFileSync(path, content, { mode: PRIVATE_FILE });
    return this.holdingFile(path, "r+", (file) => this.sync(file));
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
    if (!this.fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      unless("ENOENT", undefined, () => this.fs.unlinkSync(path));
      return;
    }
    for (const name of unless("ENOENT", [], () => this.fs.readdirSync(path))) this.remove(join(path, name));
    const removeFolder = (): void => unless("ENOENT", undefined, () => this.fs.rmdirSync(path));
    // Another process may have written into it meanwhile.
    if (retries === 0) removeFolder();
    else if (unless<unknown>("ENOTEMPTY", true, removeFolder)) this.remove(path, retries - 1);
  }

  /** Says whether the folder is new. */
  makeFolder(path: string): boolean {
    const first = this.fs.mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
    if (first !== undefined) this.machine.handOver?.(first);
    return first !== undefined;
  }

  /** Syncs a folder and its parents, since the process that created them may have died before syncing. */
  async syncFoldersUpFrom(folder: string, levels: number): Promise<void> {
    const above =
      levels > 0 && dirname(folder) !== folder ? this.syncFoldersUpFrom(dirname(folder), levels - 1) : null;
    // A folder above the ledger may be closed to us.
    await Promise.all([above, unless("EACCES", undefined, () => this.syncFolder(folder))]);
  }

  /** Makes the names in a folder durable, where that can be done. Windows journals its names itself. */
  async syncFolder(path: string): Promise<void> {
    if (process.platform !== "win32")
      await unless(UNSUPPORTED, undefined, () =>
        this.holdingFile(path, "r", (folder) => this.sync(folder, "fsync")),
      );
  }

  /** Makes a file appear whole or not at all, and durably. */
  async publish(
    path: string,
    content: Uint8Array | string,
    { keepsFirst = false }: Placing = {},
  ): Promise<void> {
    const temporary = this.#temporaryFor(path);
    try {
      await this.writeSynced(temporary, content);
      this.#moveIn(temporary, path, keepsFirst);
    } finally {
      this.remove(temporary);
    }
    await this.syncFoldersUpFrom(dirname(path), 3);
  }

  /** Like `publish`, but at once, and a power cut may lose the file. With `flush`, it cannot leave it empty. */
  place(
    path: string,
    content: Uint8Array | string,
    { keepsFirst = false, flush = false }: Placing & { readonly flush?: boolean } = {},
  ): void {
    const temporary = this.#temporaryFor(path);
    try {
      this.fs.writeFileSync(temporary, content, { mode: PRIVATE_FILE, flush });
      this.#moveIn(temporary, path, keepsFirst);
    } finally {
      this.remove(temporary);
    }
  }

  #temporaryFor(path: string): string {
    this.makeFolder(dirname(path));
    return `${path}.${randomDigits(8, this.machine.host)}.tmp`;
  }

  #moveIn(temporary: string, path: string, keepsFirst: boolean): void {
    const { fs, handOver } = this.machine;
    handOver?.(temporary);
    if (!keepsFirst) {
      fs.renameSync(temporary, path);
      return;
    }
    unless("EEXIST", undefined, () => {
      if (unless<unknown>(UNSUPPORTED, false, () => fs.linkSync(temporary, path)) !== false) return;
      // Without hard links, as on exFAT and some shared folders, the new file is empty for a moment.
      fs.writeFileSync(path, fs.readFileSync(temporary), { flag: "wx", mode: PRIVATE_FILE, flush: true });
      handOver?.(path);
    });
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
