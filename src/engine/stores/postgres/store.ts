// A ledger in PostgreSQL, joined with this machine's folder, which holds the activity that must stay local.
import { CairnError } from "../../../../projections/kernel/errors.js";
import type { IsLocalType } from "../../replay/mirror.js";
import { headsPath } from "../file/layout.js";
import { fileStore, type LedgerLocation } from "../file/store.js";
import { type Cache, LOCAL_PREFIX, type Store } from "../store.js";
import { Database, secretsOf, urlOf } from "./database.js";
import { folderOf, holdsLedger } from "./folder.js";
import { ignore, type Server } from "./pool.js";
import { SeenHeads } from "./seen.js";
import { markOf, tableStore } from "./tables.js";

export interface PostgresStore extends Store {
  /** Gives up its connections. A program can end without this. */
  close(): Promise<void>;
  /** @internal This ledger's folder alone. */
  readonly local: Store;
}

interface Placement {
  readonly ledger: string;
  readonly locate: () => LedgerLocation;
  /** What the folder may be given: nothing unless it exists, the cache, or also the blobs that hooks read. */
  readonly keeps: "nothing" | "cache" | "copies";
  /** Without it, the folder's activity is read where it is, and none is copied to the database. */
  readonly localTypes?: (() => Promise<IsLocalType>) | undefined;
}

/** Replacing a password such as "postgres" everywhere would garble the text, and give the password away. */
const MIN_SECRET_LENGTH = 10;

export function overPostgres(
  server: Server,
  { ledger, locate, keeps, localTypes }: Placement,
): PostgresStore {
  if (typeof server === "string" && !/^postgres(?:ql)?:\/\//.test(server))
    throw new CairnError(
      "INVALID_CONFIG",
      "The connection string does not begin with postgres://.",
      "Write it as postgres://USER:PASSWORD@HOST/DATABASE.",
    );
  const database = new Database(server);
  const local = fileStore(() => folderOf(ledger, locate()));
  const address = urlOf(server).replace(/^.*@|\?.*$/g, "");
  const seen = new SeenHeads(() => headsPath(local.location, `${markOf(`${address} ${ledger}`)}.seen`));
  const tables = tableStore(database, ledger, seen);
  const localChains = new Set<string>();
  const holderOf = (chain: string): Store => (localChains.has(chain) ? local : tables);
  const hasFolder = holdsLedger(locate().current);
  const mirror = (): Promise<typeof import("../../replay/mirror.js")> => import("../../replay/mirror.js");

  let reconciling: Promise<void> | undefined;
  async function reconcile(): Promise<void> {
    try {
      if (holdsLedger(local.location)) await (await mirror()).reconcile(local, tables, await localTypes?.());
    } catch (error) {
      reconciling = undefined;
      throw error;
    }
  }

  /** Corrections are recorded in the database. The folder must have them before it changes, or it would look damaged. */
  async function correctable(chain: string): Promise<Store> {
    if (localChains.has(chain)) await (await mirror()).copyCorrections(tables, local);
    return holderOf(chain);
  }

  return {
    get location(): string {
      return local.location;
    },
    local,
    hasLocalChains: true,
    spaces: [
      ...(tables.spaces ?? []),
      ...(local.spaces ?? []).map((folder) => ({
        ...folder,
        holds: (chain: string) => localChains.has(chain),
        removeChain: (chain: string) => correctable(chain).then(() => folder.removeChain(chain)),
      })),
    ],
    copyActivityOut: async () => {
      await (await mirror()).copyActivity(tables, local, () => false);
      for (const hash of await tables.listBlobs()) {
        const content = await tables.getBlob(hash);
        if (content !== null) await local.putBlob(hash, content);
      }
    },
    ...(local.location !== locate().current && { sharedFolder: fileStore(locate) }),
    secrets: secretsOf(server).filter((secret) => secret.length >= MIN_SECRET_LENGTH),
    chains: async (logs) => {
      if (!logs.includes("activity")) return tables.chains(logs);
      reconciling ??= reconcile();
      await reconciling;
      const here = await local.chains(["activity"]);
      for (const { chain } of here) localChains.add(chain);
      return [...(await tables.chains(logs)), ...here];
    },
    read: (chain, ...range) => holderOf(chain).read(chain, ...range),
    ownChain: async (log, prefix) => {
      if (prefix !== LOCAL_PREFIX) return tables.ownChain(log, prefix);
      const chain = await local.ownChain(log, "");
      localChains.add(chain);
      return chain;
    },
    openChain: (chain, beside = chain) => {
      if (localChains.has(beside)) localChains.add(chain);
      return holderOf(chain).openChain(chain);
    },
    sync: (chain) => holderOf(chain).sync(chain),
    overwrite: async (chain, patches) => (await correctable(chain)).overwrite(chain, patches),
    retire: async (chain, repairedAt) => (await correctable(chain)).retire(chain, repairedAt),
    // A folder's watch polls often, and each look at the log is a query. The database's slower poll covers both.
    watch: tables.watch,
    putBlob: async (hash, content) => {
      await tables.putBlob(hash, content);
      if (keeps === "copies") await local.putBlob(hash, content).catch(ignore);
    },
    getBlob: async (hash) => (await tables.getBlob(hash)) ?? local.getBlob(hash),
    listBlobs: async () => [...new Set([...(await tables.listBlobs()), ...(await local.listBlobs())])],
    removeBlob: async (hash) => {
      await local.removeBlob(hash);
      await tables.removeBlob(hash);
    },
    cache:
      keeps === "nothing" && !hasFolder
        ? tables.cache
        : separateCache(local.cache, markOf(ledger), async () =>
            (await mirror()).snapshotsToKeep(local, tables),
          ),
    close: () => {
      seen.save();
      return database.close();
    },
  };
}

/** The folder has logs of its own. Separate names keep their snapshots and the database's from replacing each other. */
function separateCache(cache: Cache, mark: string, othersToKeep: () => Promise<string[]>): Cache {
  const renamed = (name: string): string => name.replace(/^(?:work|activity)\.[^/]*/, `$&.${mark}`);
  return {
    ...cache,
    read: (name, range) => cache.read(renamed(name), range),
    write: (name, content) => cache.write(renamed(name), content),
    link: (name, second) => cache.link?.(renamed(name), renamed(second)) ?? false,
    list: (folder) => cache.list(renamed(folder)),
    remove: (name) => cache.remove(renamed(name)),
    folders: () =>
      cache
        .folders()
        .map((name) => (name.endsWith(`.${mark}`) ? name.slice(0, -mark.length - 1) : `other.${name}`)),
    clear: async (kept) => {
      if (cache.folders().length === 0) return;
      await cache.clear(kept && [...kept.map(renamed), ...(await othersToKeep().catch(() => []))]);
    },
  };
}
