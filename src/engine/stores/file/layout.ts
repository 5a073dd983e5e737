import { join } from "node:path";
import { LOG_NAMES } from "../../../../projections/kernel/event.js";

/** Everything that a ledger keeps in its folder. */
export const LEDGER_FOLDERS: readonly string[] = [
  ...LOG_NAMES,
  "heads",
  "blobs",
  "cache",
  "postgres-ledgers",
];

export const CHAIN_SUFFIX = ".jsonl";
export const WITNESS_SUFFIX = ".witness";
export const LOCK_SUFFIX = ".lock";
export const RETIRED_SUFFIX = ".retired";
export const FAILED_SUFFIX = ".failed";

/** A blob's file has one of these once it is compressed, and while a prune decides whether to delete it. */
export const COMPRESSED_SUFFIX = ".gz";
export const ASIDE_SUFFIX = ".aside";

export function chainPath(root: string, chain: string): string {
  return join(root, chain + CHAIN_SUFFIX);
}

/** A small file in `heads/`, about a log or a chain. */
export function headsPath(root: string, name: string): string {
  return join(root, "heads", name.replace("/", "."));
}

export function blobPath(root: string, hash: string): string {
  return join(root, "blobs", hash.slice(0, 2), hash.slice(2));
}
