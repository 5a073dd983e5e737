import type { LogName } from "../../projections/kernel/event.js";
import type { Head } from "../log/seal.js";
import type { ChainInfo, ChainSource } from "../log/source.js";

/** Keeps a ledger's bytes. It knows nothing of commits: the scanner and the fence sit above every store. */
export interface Store extends ChainSource {
  /** Where the ledger is, for messages. */
  readonly location: string;
  /** The chains of these logs, by name. A witnessed chain that has lost its bytes has size 0. */
  chains(logs: readonly LogName[]): Promise<readonly ChainInfo[]>;
  /** Opens this clone's chain for a burst of writes. The first call creates the ledger. */
  openChain(log: LogName): Promise<OpenChain>;
  /** Calls back, perhaps spuriously, after a chain has grown. Returns a function that stops it. */
  watch(onChange: () => void): () => void;
  /** Stores content durably under its SHA-256. */
  putBlob(hash: string, content: Uint8Array): Promise<void>;
  getBlob(hash: string): Promise<Uint8Array | null>;
  readonly cache: Cache;
}

export interface OpenChain {
  readonly chain: string;
  /** Whether other writers are being asked to wait. This saves wasted writes, and safety never rests on it. */
  readonly isLocked: boolean;
  /** Adds the bytes at the end in one write, and returns the chain's size after it. */
  append(bytes: Uint8Array): Promise<number>;
  /** Makes all of the chain durable. If that fails, the chain is retired and never written again. */
  sync(): Promise<void>;
  witness(head: Head): Promise<void>;
  close(): void;
}

/** Local, disposable files. Any of them may vanish at any moment, and a write may do nothing. */
export interface Cache {
  read(name: string, range?: { readonly offset: number; readonly length: number }): Uint8Array | null;
  /** Replaces the file atomically, and says whether it did. */
  write(name: string, content: Uint8Array): boolean;
  /** The names in a folder, without the folder. */
  list(folder: string): readonly string[];
  remove(name: string): void;
}
