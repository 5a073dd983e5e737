import type { LogName } from "../../../projections/kernel/event.js";
import type { Host } from "../host.js";
import type { Head } from "./seal.js";

/** A chain at one moment. The witness is read before the size, so a concurrent write cannot put it ahead. */
export interface ChainInfo {
  /** The log, a slash, and the chain's own name. */
  readonly chain: string;
  readonly size: number;
  readonly witness: Head | null;
  /** Whether it is never to be written again, after a failed sync or a repair. */
  readonly isRetired?: boolean;
  /** The seal of its last good commit, if this clone has repaired it. */
  readonly repairedAt?: string | undefined;
  /** @internal The store has checked that it ends at its witness, and that it has not changed since. */
  readonly dormant?: Dormant;
}

/** A set of chains that nobody writes any more. Its name changes if any of them does. */
export interface Dormant {
  readonly name: `heads-${string}`;
  readonly bytes: number;
  readonly lastId: string;
}

/** The digest of each erased event's erasable fields, by the event's id. */
export type ErasedDigests = ReadonlyMap<string, string>;

/** Where a chain's bytes come from. Nothing that it returns is trusted. */
export interface ChainSource {
  /** Returns fewer than `length` bytes only at the end of the chain. It may fill `scratch` and return that. */
  read(chain: string, offset: number, length: number, scratch?: Uint8Array): Promise<Uint8Array>;
  /** @internal What has been erased in the chain's log: as last seen, or as it is now. */
  erased?(chain: string, when: "last seen" | "now"): Promise<ErasedDigests | undefined>;
  /** @internal The file that holds a chain, if another thread can read it. */
  pathOf?(chain: string): string | undefined;
  /** For events whose erasable fields are in a blob. */
  getBlob?(hash: string): Promise<Uint8Array | null>;
  /** @internal Whether a pruning has replaced the chain by now. */
  isPruned?(chain: string): Promise<boolean>;
  /** @internal Defaults to the system. */
  readonly host?: Host;
}

/** A name that comes from a log, a bundle or a remote must pass this before it names a file. */
export function isChainName(text: string): boolean {
  return /^(?:work|activity)\/[a-z0-9]{1,64}$/.test(text);
}

export function logOf(chain: string): LogName {
  return chain.slice(0, chain.indexOf("/")) as LogName;
}

/** A chain that is held in memory. */
export function sourceOf(bytes: Uint8Array, erased?: ErasedDigests): ChainSource {
  return {
    read: async (_, offset, length) => bytes.subarray(offset, offset + length),
    erased: async () => erased,
  };
}

export function bytesOf(chains: readonly ChainInfo[]): number {
  return chains.reduce((sum, { size }) => sum + size, 0);
}
