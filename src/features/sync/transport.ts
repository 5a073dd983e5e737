// What an exchange needs of a remote. Git is one such thing, and a simulator passes its own.
import type { Head } from "../../engine/log/seal.js";
import type { Offer } from "../../engine/replay/incoming.js";
import type { RemoteChain, SignedChain, StrayRef } from "./git/fetch.js";

export interface Transport {
  /** Names the remote in files. */
  readonly key: string;
  fetch(): Promise<Fetched>;
  pack(): Outgoing;
  /** Deletes a ref, unless it has moved since it was fetched. */
  remove(stray: StrayRef): Promise<void>;
  /** Forgets all that was fetched. */
  discard(): void;
  handOver(): void;
}

export interface Fetched {
  readonly chains: ReadonlyMap<string, RemoteChain>;
  /** The refs that are not the chain which their name says. */
  readonly strays: readonly StrayRef[];
  /** Whether what was fetched may hold erased text, and so must not be kept. */
  hasOrphans: boolean;
  isChecked(remote: RemoteChain): boolean;
  markChecked(remote: SignedChain, head: Head): void;
  offersOf(remotes: readonly SignedChain[]): Promise<Offer[]>;
  /** Whatever parts of a chain its history holds, oldest first. */
  runsOf(stray: StrayRef): AsyncIterable<Buffer>;
  close(): void;
}

/** One push. */
export interface Outgoing {
  begin(chain: string, tip: string | undefined, parent: string | null): void;
  add(commits: Uint8Array): void;
  end(head: string, erased: readonly string[]): void;
  send(): Promise<string[]>;
  discard(): void;
}
