import type { LogName } from "../../../projections/kernel/event.js";
import type { Head } from "../log/seal.js";
import type { ChainInfo, ChainSource } from "../log/source.js";
import type { Disk } from "./file/disk.js";

export const LOCAL_PREFIX = "local";

/** Keeps a ledger's bytes. It knows nothing of commits: the scanner and the fence sit above every store. */
export interface Store extends ChainSource {
  /** Where the ledger is, for messages. */
  readonly location: string;
  /** The chains of these logs, by name. A witnessed chain that has lost its bytes has size 0. */
  chains(logs: readonly LogName[]): Promise<readonly ChainInfo[]>;
  /** The chain that this clone writes, whose name begins with `prefix`. The first call creates the ledger. */
  ownChain(log: LogName, prefix: string): Promise<string>;
  /** Opens a chain for a burst of writes, and creates it if need be. A copy is kept `beside` its original. */
  openChain(chain: string, beside?: string): Promise<OpenChain>;
  /** Like an open chain's `sync`, without the right to write. */
  sync(chain: string): Promise<void>;
  /** Replaces bytes in place, durably. */
  overwrite(chain: string, patches: readonly Patch[]): Promise<void>;
  /** After this, no write to the chain is acknowledged, and this clone writes to a new chain. */
  retire(chain: string, repairedAt?: string): Promise<void>;
  /** Calls back, perhaps spuriously, after a chain has grown. Returns a function that stops it. */
  watch(onChange: () => void, logs?: readonly LogName[]): () => void;
  /** Stores content durably under its SHA-256. */
  putBlob(hash: string, content: Uint8Array): Promise<void>;
  getBlob(hash: string): Promise<Uint8Array | null>;
  listBlobs(): Promise<readonly string[]>;
  removeBlob(hash: string): Promise<void>;
  readonly cache: Cache;
  /** @internal The places that hold its chains and blobs. A store without them cannot be pruned. */
  readonly spaces?: readonly Space[];
  /** @internal Secrets that the store was opened with. They must never be recorded. */
  readonly secrets?: readonly string[];
  /** @internal Only a ledger whose chains are files in `location` has this. */
  readonly isFolder?: true;
  /** @internal What such a folder is on. */
  readonly disk?: Disk;
  /** @internal Whether it is shared between machines, and gives a chain of this one alone for `LOCAL_PREFIX`. */
  readonly hasLocalChains?: true;
  /** @internal Gives this machine's folder a copy of the shared activity, and of the blobs. */
  copyActivityOut?(): Promise<void>;
  /** @internal A folder that belongs to another ledger, and may hold earlier activity of this one. */
  readonly sharedFolder?: Store;
  /** @internal Makes the next listing of a log trust nothing that was cached. */
  forgetListing?(log: LogName): void;
  /** @internal Only a bundle has this. */
  exported?(): Promise<{ readonly checkpoint: string | null }>;
}

/** @internal What pruning needs of a folder or a database. */
export interface Space {
  holds(chain: string): boolean;
  /** Deletes a chain that a pruning names. It stays retired. */
  removeChain(chain: string): Promise<void>;
  blobs(): Promise<ReadonlyMap<string, StoredBlob>>;
  /** Leaves a blob that `putBlob` was given at or after that time, since an event may be about to name it. */
  removeBlob(hash: string, storedBeforeMs: number): Promise<void>;
  /** Likewise. A database compresses by itself. */
  compressBlob?(hash: string, storedBeforeMs: number): Promise<void>;
}

/** @internal */
export interface StoredBlob {
  readonly bytes: number;
  readonly storedAtMs: number;
  readonly isCompressible: boolean;
}

export interface Patch {
  readonly offset: number;
  readonly bytes: Uint8Array;
}

export interface OpenChain {
  readonly chain: string;
  /** Whether other writers are being asked to wait. This saves wasted writes, and safety never rests on it. */
  readonly isLocked: boolean;
  /** Adds the bytes at the end in one write, and returns the chain's size after it. */
  append(bytes: Uint8Array): Promise<number>;
  /** Optional: adds a commit only if that gives the chain this head. The commit is then durable and witnessed. */
  commit?(bytes: Uint8Array, head: Head): Promise<boolean>;
  /** Makes all of the chain durable. If that fails, the chain is retired. It also fails once the chain is retired. */
  sync(): Promise<void>;
  witness(head: Head): Promise<void>;
  close(): void;
}

/** Local, disposable files. Any of them may vanish at any moment, and a write may do nothing. */
export interface Cache {
  read(name: string, range?: { readonly offset: number; readonly length: number }): Uint8Array | null;
  /** Replaces the file atomically, and says whether it did. */
  write(name: string, content: Uint8Array): boolean;
  /** @internal Gives a file a second name without copying it, and says whether it did. */
  link?(name: string, second: string): boolean;
  /** The names in a folder, without the folder. */
  list(folder: string): readonly string[];
  folders(): readonly string[];
  remove(name: string): void;
  /** Removes for good every file outside these folders. It alone throws if it cannot, since an erasure rests on it. */
  clear(kept?: readonly string[]): void | Promise<void>;
}
