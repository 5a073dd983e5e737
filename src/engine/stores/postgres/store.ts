// The work log in PostgreSQL. Activity, blobs and the cache stay in a local store.
import { CairnError } from "../../../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../../../projections/kernel/event.js";
import { sha256Hex } from "../../log/digest.js";
import { randomDigits } from "../../log/ids.js";
import { type ChainInfo, logOf } from "../../log/source.js";
import { parseWitness } from "../../log/witness.js";
import { outcomeUnknown } from "../file/failures.js";
import { chainNamedBy } from "../naming.js";
import type { Cache, Store } from "../store.js";
import { Database, secretsOfUrl } from "./database.js";
import { PostgresChain } from "./open-chain.js";

export interface PostgresStore extends Store {
  /** Closes its connections. A program can end without this. */
  close(): Promise<void>;
}

/** Notifications make a subscription prompt. This covers a writer that died before it could send one. */
const POLL_MS = 2000;
/** Replacing a password such as "postgres" everywhere would garble the text, and give the password away. */
const MIN_SECRET_LENGTH = 10;

export function overPostgres(url: string, ledger: string, local: Store): PostgresStore {
  if (!/^postgres(?:ql)?:\/\//.test(url))
    throw new CairnError(
      "INVALID_CONFIG",
      "The connection string does not begin with postgres://.",
      "Write it as postgres://USER:PASSWORD@HOST/DATABASE.",
    );
  const database = new Database(url);
  const topic = sha256Hex(ledger).slice(0, 16);
  const ids = new Map<string, number>();
  const isLocal = (chain: string): boolean => logOf(chain) !== "work";

  async function listChains(): Promise<ChainInfo[]> {
    const rows = (await database.query("chains", [ledger]))?.rows ?? [];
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

  /** Every machine derives the same name, so all of them write one chain, and decide one after another. */
  async function sharedChain(prefix: string): Promise<string> {
    const found = await database.query("identity", [ledger]);
    const [row] = (found?.rows ?? []) as { identity: string; retired: string[] }[];
    if (row !== undefined)
      return chainNamedBy(row.identity, "work", prefix, (chain) => row.retired.includes(chain));
    if (found === null) await database.createTables();
    await database.query("addLedger", [ledger, randomDigits(32)]);
    return sharedChain(prefix);
  }

  async function createdId(chain: string): Promise<number> {
    if ((await idOf(chain)) === 0) await database.query("addChain", [ledger, chain]);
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

  return {
    get location(): string {
      return local.location;
    },
    secrets: secretsOfUrl(url).filter((secret) => secret.length >= MIN_SECRET_LENGTH),
    chains: async (logs) => [
      ...(logs.includes("work") ? await listChains() : []),
      ...(await local.chains(logs.filter((log) => log !== "work"))),
    ],
    read: (chain, offset, length, scratch) =>
      isLocal(chain) ? local.read(chain, offset, length, scratch) : read(chain, offset, length),
    ownChain: (log, prefix) => (log === "work" ? sharedChain(prefix) : local.ownChain(log, prefix)),
    openChain: async (chain) => {
      if (isLocal(chain)) return local.openChain(chain);
      const size = async (): Promise<number> => (await infoOf(chain))?.size ?? 0;
      return PostgresChain.open({ database, id: await createdId(chain), chain, topic, size });
    },
    sync: async (chain) => {
      if (isLocal(chain)) await local.sync(chain);
      else if ((await infoOf(chain))?.isRetired) throw outcomeUnknown("PostgreSQL", "its chain was retired");
    },
    overwrite: async (chain, patches) => {
      if (isLocal(chain)) return local.overwrite(chain, patches);
      for (const { offset, bytes } of patches)
        await database.query("overwrite", [await idOf(chain), offset, offset + bytes.length, bytes]);
    },
    retire: async (chain, repairedAt) => {
      if (isLocal(chain)) await local.retire(chain, repairedAt);
      else await database.query("retire", [await createdId(chain), repairedAt]);
    },
    watch: (onChange, logs = LOG_NAMES) => {
      const poll = setInterval(onChange, POLL_MS);
      const stops = [
        ...(logs.includes("work")
          ? [database.listen((notice) => (notice ?? topic) === topic && onChange())]
          : []),
        ...(logs.includes("activity") ? [local.watch(onChange)] : []),
      ];
      return () => {
        clearInterval(poll);
        for (const stop of stops) stop();
      };
    },
    putBlob: local.putBlob,
    getBlob: local.getBlob,
    listBlobs: local.listBlobs,
    removeBlob: local.removeBlob,
    cache: separateCache(local.cache, topic),
    close: () => database.close(),
  };
}

/** The local folder may have its own work log. Separate names keep the two logs' snapshots from replacing each other. */
function separateCache(cache: Cache, mark: string): Cache {
  const renamed = (name: string): string => name.replace(/^work\.[^/]*/, `$&.${mark}`);
  return {
    ...cache,
    read: (name, range) => cache.read(renamed(name), range),
    write: (name, content) => cache.write(renamed(name), content),
    list: (folder) => cache.list(renamed(folder)),
    remove: (name) => cache.remove(renamed(name)),
  };
}
