import {
  closeSync,
  constants,
  existsSync,
  fdatasyncSync,
  fstatSync,
  openSync,
  statSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../../../projections/kernel/errors.js";
import type { Head } from "../../log/seal.js";
import { formatWitness } from "../../log/witness.js";
import type { OpenChain } from "../store.js";
import { makeFolder, PRIVATE_FILE, syncFoldersUpFrom } from "./disk.js";
import { diskFull, onDisk, outcomeUnknown } from "./failures.js";
import { chainPath, headsPath, WITNESS_SUFFIX } from "./layout.js";
import { type Ownership, retiredPath } from "./ownership.js";

/** Syncs a chain's file, or retires it. */
export function syncChain(root: string, chain: string, descriptor: number, ownership: Ownership): void {
  try {
    fdatasyncSync(descriptor);
  } catch (error) {
    try {
      // The kernel may have dropped the pages, and a second sync would report success without them.
      ownership.retire(root, chain);
    } catch {
      // The failure of this disk is being reported already.
    }
    throw outcomeUnknown(root, messageOf(error), error);
  }
}

/** Call it after a sync. If another's sync failed, ours proves nothing; and a repair takes no later commit. */
export function requireNotRetired(root: string, marker: string): void {
  if (existsSync(marker)) throw outcomeUnknown(root, "its chain was retired meanwhile");
}

/** A chain, open for appending. The file is never truncated. */
export class ChainFile implements OpenChain {
  readonly chain: string;
  readonly isLocked: boolean;
  readonly #root: string;
  readonly #path: string;
  readonly #retiredPath: string;
  readonly #ownership: Ownership;
  readonly #unlock: (() => void) | null;
  readonly #descriptor: number;
  readonly #inode: number;
  #witnessDescriptor: number | undefined;

  constructor(root: string, chain: string, ownership: Ownership, unlock: (() => void) | null) {
    this.chain = chain;
    this.isLocked = unlock !== null;
    this.#root = root;
    this.#path = chainPath(root, chain);
    this.#retiredPath = retiredPath(root, chain);
    this.#ownership = ownership;
    this.#unlock = unlock;
    makeFolder(dirname(this.#path));
    this.#descriptor = openSync(this.#path, "a", PRIVATE_FILE);
    const { ino, size } = fstatSync(this.#descriptor);
    this.#inode = ino;
    // Whoever finds the file empty syncs its name, so a file that has bytes has a durable name.
    if (size === 0) syncFoldersUpFrom(dirname(this.#path), 2);
  }

  async append(bytes: Uint8Array): Promise<number> {
    return onDisk(this.#root, "write", () => {
      const written = writeSync(this.#descriptor, bytes);
      // The next writer's opening line feed would complete a commit that lacks only its last one.
      if (written === bytes.length - 1)
        throw outcomeUnknown(this.#root, "the disk filled up at its last byte");
      if (written < bytes.length) throw diskFull(this.#root);
      const file = statSync(this.#path, { throwIfNoEntry: false });
      if (file?.ino !== this.#inode) throw outcomeUnknown(this.#root, "its folder was moved or removed");
      return file.size;
    });
  }

  async sync(): Promise<void> {
    syncChain(this.#root, this.chain, this.#descriptor, this.#ownership);
    requireNotRetired(this.#root, this.#retiredPath);
  }

  async witness(head: Head): Promise<void> {
    try {
      const path = (): string => headsPath(this.#root, this.chain + WITNESS_SUFFIX);
      this.#witnessDescriptor ??= openSync(path(), constants.O_WRONLY | constants.O_CREAT, PRIVATE_FILE);
      writeSync(this.#witnessDescriptor, formatWitness(head), 0);
    } catch {
      // The commit is durable, so it must be acknowledged. `verify` warns of a witness that is behind.
    }
  }

  close(): void {
    closeSync(this.#descriptor);
    if (this.#witnessDescriptor !== undefined) closeSync(this.#witnessDescriptor);
    this.#unlock?.();
  }
}
