// One ledger's chains and blobs in the database.
import { sha256Hex } from "../../log/digest.js";
import { randomDigits } from "../../log/ids.js";
import { type ChainInfo, logOf } from "../../log/source.js";
import { parseWitness } from "../../log/witness.js";
import { outcomeUnknown } from "../file/failures.js";
import { memoryCache } from "../memory.js";
import { chainNamedBy } from "../naming.js";
import type { Space, Store } from "../store.js";
import type { Database } from "./database.js";
import { PostgresChain } from "./open-chain.js";
import { ignore } from "./pool.js";
import type { SeenHeads } from "./seen.js";

/** Notifications make a subscription prompt. This covers a writer that died first, and a pooler that drops them. */
const POLL_MS = 1000;
/** Writers take turns under a lock for this long after one has lost a race. A lone writer saves its round trips. */
const CONTESTED_MS = 2000;

/** A short name for a ledger, in notifications and paths. */
export function markOf(ledger: string): string {
  return sha256Hex(ledger).slice(0, 16);
}

export function tableStore(database: Database, ledger: string, seen: SeenHeads): Store {
  const topic = markOf(ledger);
  const ids = new Map<string, number>();
  const lostRaceAt = new Map<string, number>();
  let upgrading: Promise<void> | undefined;

  async function listChains(): Promise<ChainInfo[]> {
    const rows = (await database.query("chains", [ledger]))?.rows ?? [];
    // A restored database may give a chain's number to another ledger.
    ids.clear();
    return rows.map(({ id, name, size, witness, retired }) => {
      ids.set(name as string, id as number);
      const info = { chain: name as string, size: Number(size), witness: parseWitness(String(witness)) };
      return { ...info, isRetired: retired !== null, repairedAt: (retired as string | null) || undefined };
    });
  }

  const infoOf = async (name: string): Promise<ChainInfo | undefined> =>
    (await listChains()).find(({ chain }) => chain === name);

  async function idOf(chain: string): Promise<number> {
    if (!ids.has(chain)) await listChains();
    return ids.get(chain) ?? 0;
  }

  /** Creates the ledger if need be. */
  async function created(): Promise<{ identity: string; retired: string[] }> {
    const found = await database.query("identity", [ledger]);
    const [row] = (found?.rows ?? []) as { identity: string; retired: string[]; outdated: boolean }[];
    // A role that may not add a table can still write commits.
    if (row?.outdated) upgrading ??= database.createTables().catch(ignore);
    await upgrading;
    if (row !== undefined) return row;
    if (found === null) await database.createTables();
    await database.query("addLedger", [ledger, randomDigits(32)]);
    return created();
  }

  async function createdId(chain: string): Promise<number> {
    if ((await idOf(chain)) !== 0) return idOf(chain);
    await created();
    await database.query("addChain", [ledger, chain]);
    return idOf(chain);
  }

  async function read(chain: string, offset: number, length: number): Promise<Uint8Array> {
    const rows = (await database.query("read", [await idOf(chain), offset, offset + length]))?.rows ?? [];
    const pieces = rows.map(({ start, bytes }) => ({
      at: Math.max(Number(start) - offset, 0),
      bytes: bytes as Buffer,
    }));
    // A row that was deleted leaves a hole, which the scanner reports as it would in a file.
    const last = pieces.at(-1);
    const filled = Buffer.alloc(last === undefined ? 0 : last.at + last.bytes.length);
    for (const { at, bytes } of pieces) bytes.copy(filled, at);
    return filled;
  }

  const space: Space = {
    holds: (chain) => ids.has(chain),
    removeChain: async (chain) => {
      await database.query("pruneChain", [await idOf(chain)]);
    },
    blobs: async () =>
      new Map(
        (await database.query("blobSizes", [ledger]))?.rows.map(({ hash, bytes, stored }) => [
          hash as string,
          { bytes: Number(bytes), storedAtMs: Number(stored), isCompressible: false },
        ]),
      ),
    removeBlob: async (hash, storedBeforeMs) => {
      await database.query("pruneBlob", [ledger, hash, new Date(storedBeforeMs)]);
    },
  };

  return {
    location: "PostgreSQL",
    spaces: [space],
    chains: async (logs) =>
      (await seen.checked({ read }, listChains)).filter(({ chain }) => logs.includes(logOf(chain))),
    read,
    // Every machine derives the same name, so all of them write one chain, and decide one after another.
    ownChain: async (log, prefix) => {
      const { identity, retired } = await created();
      return chainNamedBy(identity, log, prefix, (chain) => retired.includes(chain));
    },
    openChain: async (chain) => {
      const id = await createdId(chain);
      const isContested = performance.now() < (lostRaceAt.get(chain) ?? -CONTESTED_MS) + CONTESTED_MS;
      return new PostgresChain({
        ...{ database, id, chain, topic },
        size: async () => (await infoOf(chain))?.size ?? 0,
        onCommitted: (head) => seen.note(chain, head),
        onLostRace: () => lostRaceAt.set(chain, performance.now()),
        unlock: isContested ? await database.lock(id) : ignore,
      });
    },
    sync: async (chain) => {
      if ((await infoOf(chain))?.isRetired) throw outcomeUnknown("PostgreSQL", "its chain was retired");
    },
    overwrite: async (chain, patches) => {
      for (const { offset, bytes } of patches)
        await database.query("overwrite", [await idOf(chain), offset, offset + bytes.length, bytes]);
    },
    retire: async (chain, repairedAt) => {
      await database.query("retire", [await createdId(chain), repairedAt]);
    },
    watch: (onChange) => {
      const poll = setInterval(onChange, POLL_MS);
      const stop = database.listen((notice) => (notice ?? topic) === topic && onChange());
      return () => {
        clearInterval(poll);
        stop();
      };
    },
    putBlob: async (hash, content) => {
      while ((await database.query("putBlob", [ledger, hash, content])) === null)
        await database.createTables();
    },
    getBlob: async (hash) =>
      ((await database.query("getBlob", [ledger, hash]))?.rows[0]?.bytes as Buffer | undefined) ?? null,
    listBlobs: async () =>
      (await database.query("listBlobs", [ledger]))?.rows.map(({ hash }) => hash as string) ?? [],
    removeBlob: async (hash) => {
      await database.query("removeBlob", [ledger, hash]);
    },
    cache: memoryCache(),
  };
}
