import type { Head } from "./seal.js";

/** A chain as it stood at one moment. The witness is read first, so it can never be ahead by chance. */
export interface ChainInfo {
  /** The log, a slash, and the chain's own name. */
  readonly chain: string;
  readonly size: number;
  readonly witness: Head | null;
}

/** Where a chain's bytes come from. Nothing that it returns is trusted. */
export interface ChainSource {
  /** Returns fewer than `length` bytes only at the end of the chain. It may fill `scratch` and return that. */
  read(chain: string, offset: number, length: number, scratch?: Uint8Array): Promise<Uint8Array>;
}
