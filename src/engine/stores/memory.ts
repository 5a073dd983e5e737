import { randomDigits } from "../log/ids.js";
import type { Head } from "../log/seal.js";
import { outcomeUnknown } from "./file/failures.js";
import { chainNamedBy } from "./naming.js";
import type { Cache, OpenChain, Store } from "./store.js";

interface MemoryChain {
  bytes: Uint8Array;
  size: number;
  witness: Head | null;
}

/** A store that lives as long as the process. Ledgers that are opened on one store share it, with no lock. */
export function memoryStore(): Store {
  const identity = randomDigits(32);
  const retired = new Map<string, string | undefined>();
  const chains = new Map<string, MemoryChain>();
  const blobs = new Map<string, Uint8Array>();
  const watchers = new Set<() => void>();

  async function sync(chain: string): Promise<void> {
    if (retired.has(chain)) throw outcomeUnknown("memory", "its chain was retired");
  }

  async function openChain(chain: string): Promise<OpenChain> {
    const held = chains.get(chain) ?? { bytes: new Uint8Array(), size: 0, witness: null };
    chains.set(chain, held);
    return {
      chain,
      isLocked: false,
      append: async (bytes) => {
        grow(held, bytes);
        for (const watcher of watchers) watcher();
        return held.size;
      },
      sync: () => sync(chain),
      witness: async (head) => {
        held.witness = head;
      },
      close: () => {},
    };
  }

  return {
    location: "memory",
    chains: async (logs) =>
      [...chains]
        .filter(([chain]) => logs.some((log) => chain.startsWith(`${log}/`)))
        .map(([chain, { size, witness }]) => ({
          chain,
          size,
          witness,
          isRetired: retired.has(chain),
          repairedAt: retired.get(chain),
        })),
    read: async (chain, offset, length) => {
      const held = chains.get(chain);
      return held?.bytes.subarray(offset, Math.min(offset + length, held.size)) ?? new Uint8Array();
    },
    ownChain: async (log, prefix) => chainNamedBy(identity, log, prefix, (chain) => retired.has(chain)),
    openChain,
    sync,
    overwrite: async (chain, patches) => {
      for (const { offset, bytes } of patches) chains.get(chain)?.bytes.set(bytes, offset);
    },
    retire: async (chain, repairedAt) => {
      retired.set(chain, repairedAt ?? retired.get(chain));
    },
    watch: (onChange) => {
      watchers.add(onChange);
      return () => watchers.delete(onChange);
    },
    putBlob: async (hash, content) => {
      blobs.set(hash, Uint8Array.from(content));
    },
    getBlob: async (hash) => blobs.get(hash) ?? null,
    listBlobs: async () => [...blobs.keys()],
    removeBlob: async (hash) => {
      blobs.delete(hash);
    },
    cache: memoryCache(),
  };
}

function grow(chain: MemoryChain, added: Uint8Array): void {
  const size = chain.size + added.length;
  if (size > chain.bytes.length) {
    const larger = new Uint8Array(size * 2);
    larger.set(chain.bytes);
    chain.bytes = larger;
  }
  chain.bytes.set(added, chain.size);
  chain.size = size;
}

export function memoryCache(): Cache {
  const files = new Map<string, Uint8Array>();
  return {
    read: (name, range) =>
      files.get(name)?.subarray(range?.offset, range && range.offset + range.length) ?? null,
    write: (name, content) => {
      files.set(name, content);
      return true;
    },
    list: (folder) =>
      [...files.keys()]
        .filter((name) => name.startsWith(`${folder}/`))
        .map((name) => name.slice(folder.length + 1)),
    folders: () => [...new Set([...files.keys()].map((name) => name.slice(0, name.indexOf("/"))))],
    remove: (name) => files.delete(name),
    clear: (kept = []) => {
      for (const name of files.keys())
        if (!kept.includes(name.slice(0, name.indexOf("/")))) files.delete(name);
    },
  };
}
