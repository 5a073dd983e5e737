import { constants } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../../../projections/kernel/errors.js";
import type { Head } from "../../log/seal.js";
import { formatWitness } from "../../log/witness.js";
import type { OpenChain } from "../store.js";
import { type Disk, PRIVATE_FILE } from "./disk.js";
import { diskFull, onDisk, outcomeUnknown } from "./failures.js";
import { chainPath, headsPath, WITNESS_SUFFIX } from "./layout.js";
import { type Ownership, retiredPath } from "./ownership.js";

export interface LedgerFolder {
  readonly disk: Disk;
  readonly root: string;
  readonly ownership: Ownership;
  /** How many of the last commits in a row were synced quickly. */
  readonly pace: { quickSyncs: number };
}

/** Another thread adds half again to a sync this quick, and the event loop is hardly held. */
const QUICK_SYNC_MS = 1;
const MIN_QUICK_SYNCS = 3;

/** Syncs a chain's file, or retires it. */
export async function syncChain(
  { disk, root, ownership }: LedgerFolder,
  chain: string,
  descriptor: number,
  mayBlock = false,
): Promise<void> {
  try {
    if (mayBlock) disk.fs.fdatasyncSync(descriptor);
    else await disk.sync(descriptor);
  } catch (error) {
    try {
      // The kernel may have dropped the pages, and a second sync would report success without them.
      ownership.retireFailed(root, chain);
    } catch {
      // The failure of this disk is being reported already.
    }
    throw outcomeUnknown(root, messageOf(error), error);
  }
}

/** Call this after a sync. Ours proves nothing if another process's sync failed, and a repaired chain takes no commits. */
export function requireNotRetired({ disk, root }: LedgerFolder, marker: string): void {
  if (disk.fs.existsSync(marker)) throw outcomeUnknown(root, "its chain was retired meanwhile");
}

/** A chain, open for appending. The file is never truncated. */
export class ChainFile implements OpenChain {
  readonly chain: string;
  readonly isLocked: boolean;
  readonly #folder: LedgerFolder;
  readonly #path: string;
  readonly #retiredPath: string;
  readonly #unlock: (() => void) | null;
  readonly #descriptor: number;
  readonly #inode: number;
  readonly #wasEmpty: boolean;
  #witnessDescriptor: number | undefined;

  #hasUnsynced = false;

  static async open(folder: LedgerFolder, chain: string, unlock: (() => void) | null): Promise<ChainFile> {
    const file = new ChainFile(folder, chain, unlock);
    const { disk } = folder;
    // A writer that finds the file empty syncs its folder, so a file that has bytes has a durable name.
    if (!file.#wasEmpty) return file;
    disk.machine.handOver?.(file.#path);
    await disk.syncFoldersUpFrom(dirname(file.#path), 2).catch((error) => {
      disk.fs.closeSync(file.#descriptor);
      throw error;
    });
    return file;
  }

  private constructor(folder: LedgerFolder, chain: string, unlock: (() => void) | null) {
    const { disk, root } = folder;
    this.chain = chain;
    this.isLocked = unlock !== null;
    this.#folder = folder;
    this.#path = chainPath(root, chain);
    this.#retiredPath = retiredPath(root, chain);
    this.#unlock = unlock;
    disk.makeFolder(dirname(this.#path));
    this.#descriptor = disk.fs.openSync(this.#path, "a", PRIVATE_FILE);
    const { ino, size } = disk.fs.fstatSync(this.#descriptor);
    this.#inode = ino;
    this.#wasEmpty = size === 0;
  }

  async append(bytes: Uint8Array): Promise<number> {
    const { disk, root } = this.#folder;
    return onDisk(root, "write", () => {
      this.#hasUnsynced = true;
      const written = disk.fs.writeSync(this.#descriptor, bytes);
      // The next writer's opening line feed would complete a commit that lacks only its last one.
      if (written === bytes.length - 1) throw outcomeUnknown(root, "the disk filled up at its last byte");
      if (written < bytes.length) throw diskFull(root);
      const file = disk.fs.statSync(this.#path, { throwIfNoEntry: false });
      if (file?.ino !== this.#inode) throw outcomeUnknown(root, "its folder was moved or removed");
      return file.size;
    });
  }

  async sync(): Promise<void> {
    const { disk, pace } = this.#folder;
    const { host } = disk.machine;
    // A sync with nothing to write says nothing about the disk.
    const [isTelling, began] = [this.#hasUnsynced, host.steadyNow()];
    this.#hasUnsynced = false;
    await syncChain(this.#folder, this.chain, this.#descriptor, pace.quickSyncs >= MIN_QUICK_SYNCS);
    if (host.steadyNow() - began > QUICK_SYNC_MS) pace.quickSyncs = 0;
    else if (isTelling) pace.quickSyncs++;
    requireNotRetired(this.#folder, this.#retiredPath);
  }

  async witness(head: Head): Promise<void> {
    const { disk, root } = this.#folder;
    try {
      if (this.#witnessDescriptor === undefined) {
        const path = headsPath(root, this.chain + WITNESS_SUFFIX);
        this.#witnessDescriptor = disk.fs.openSync(
          path,
          constants.O_WRONLY | constants.O_CREAT,
          PRIVATE_FILE,
        );
        disk.machine.handOver?.(path);
      }
      disk.fs.writeSync(this.#witnessDescriptor, formatWitness(head), 0);
    } catch {
      // The commit is durable, so it must be acknowledged. `verify` warns of a witness that is behind.
    }
  }

  close(): void {
    const { disk } = this.#folder;
    disk.fs.closeSync(this.#descriptor);
    if (this.#witnessDescriptor !== undefined) disk.fs.closeSync(this.#witnessDescriptor);
    this.#unlock?.();
  }
}
