import { statSync } from "node:fs";
import { CairnError } from "../../../projections/kernel/errors.js";
import { BUNDLE_OPENING, type BundleIndex, readBundleIndex } from "../log/bundle.js";
import { logOf } from "../log/source.js";
import { localDisk } from "./file/disk.js";
import { onDisk } from "./file/failures.js";
import type { Cache, Store } from "./store.js";

interface Contents {
  readonly index: BundleIndex;
  /** By chain, or by a blob's hash. */
  readonly parts: ReadonlyMap<string, { readonly start: number; readonly size: number }>;
}

const NO_CACHE: Cache = {
  read: () => null,
  write: () => false,
  list: () => [],
  folders: () => [],
  remove: () => {},
  clear: () => {},
};

/** An exported file, as a store that can only be read. */
export function bundleStore(path: string): Store {
  const readFile = (offset: number, length: number, scratch?: Uint8Array): Uint8Array =>
    onDisk(path, "read", () => localDisk.readRange(path, offset, length, scratch));
  let opening: Promise<Contents> | undefined;
  const contents = (): Promise<Contents> => {
    opening ??= open();
    return opening;
  };

  async function open(): Promise<Contents> {
    const fileSize = onDisk(path, "read", () => statSync(path).size);
    const index = readBundleIndex(path, fileSize, readFile);
    const chains = index.chains.map(({ chain, head }) => ({ hash: chain, size: head.end }));
    const parts = new Map<string, { start: number; size: number }>();
    let start = BUNDLE_OPENING.length;
    for (const { hash, size } of [...chains, ...index.blobs]) {
      parts.set(hash, { start, size });
      start += size;
    }
    return { index, parts };
  }

  const read: Store["read"] = async (name, offset, length, scratch) => {
    const { start = 0, size = 0 } = (await contents()).parts.get(name) ?? {};
    return offset < size
      ? readFile(start + offset, Math.min(length, size - offset), scratch)
      : new Uint8Array();
  };

  async function refuse(): Promise<never> {
    throw new CairnError(
      "LEDGER_READ_ONLY",
      `${path} is an exported bundle, which cannot be written. Nothing was recorded.`,
      "Leave out --dir, or point it at a ledger's folder.",
    );
  }

  return {
    location: path,
    chains: async (logs) =>
      (await contents()).index.chains
        .filter(({ chain }) => logs.includes(logOf(chain)))
        .map(({ chain, head }) => ({ chain, size: head.end, witness: head })),
    read,
    exported: async () => (await contents()).index,
    getBlob: async (hash) =>
      (await contents()).parts.has(hash) ? read(hash, 0, Number.POSITIVE_INFINITY) : null,
    listBlobs: async () => (await contents()).index.blobs.map(({ hash }) => hash),
    sync: async () => {},
    watch: () => () => {},
    cache: NO_CACHE,
    ownChain: refuse,
    openChain: refuse,
    overwrite: refuse,
    retire: refuse,
    putBlob: refuse,
    removeBlob: refuse,
  };
}
