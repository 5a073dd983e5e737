import { dirname, join } from "node:path";
import { LOG_NAMES } from "../../../../projections/kernel/event.js";
import type { OpenChain, Store } from "../store.js";
import { fileBlobs } from "./blobs.js";
import { fileCache } from "./cache.js";
import { ChainFile, type LedgerFolder, requireNotRetired, syncChain } from "./chain-file.js";
import { isShared, unshare } from "./copies.js";
import { type Disk, FOR_SYNC, localDisk } from "./disk.js";
import { unless } from "./errno.js";
import { diskFull, onDisk } from "./failures.js";
import { chainPath, headsPath, LOCK_SUFFIX } from "./layout.js";
import { Lister } from "./listing.js";
import { lock } from "./lock.js";
import { Ownership, retiredPath } from "./ownership.js";
import { fileSpace } from "./space.js";

/** Where a ledger is, and where it belongs. They differ once, after `git init`, until the next write. */
export interface LedgerLocation {
  readonly current: string;
  readonly home: string;
}

const POLL_MS = 100;

/** The default store: a folder on a local file system. `locate` is asked again whenever it may have moved. */
export function fileStore(locate: () => LedgerLocation, disk: Disk = localDisk): Store {
  let root = locate().current;
  const ownership = new Ownership(disk);
  const pace = { quickSyncs: 0 };
  const folder = (): LedgerFolder => ({ disk, root, ownership, pace });
  const cache = fileCache(disk, () => root);
  const lister = new Lister(cache);

  async function prepareToWrite(): Promise<void> {
    const { current, home } = locate();
    root = home;
    await onDisk(root, "write", async () => {
      if (current !== home) unless("ENOENT", undefined, () => disk.fs.renameSync(current, home));
      // The file keeps a ledger that is inside a working tree out of git.
      if (disk.makeFolder(home)) disk.fs.writeFileSync(join(home, ".gitignore"), "*\n");
      else if (current === home) return;
      await disk.syncFolder(dirname(home));
    });
  }

  async function openChain(chain: string): Promise<OpenChain> {
    const unlock = await lock(disk.machine, headsPath(root, chain + LOCK_SUFFIX));
    try {
      return await onDisk(root, "write", async () => {
        if (isShared(folder(), chain)) await unshare(folder(), chain);
        return ChainFile.open(folder(), chain, unlock);
      });
    } catch (error) {
      unlock?.();
      throw error;
    }
  }

  return {
    get location(): string {
      return root;
    },
    isFolder: true,
    disk,
    host: disk.machine.host,
    chains: async (logs) => {
      if (!disk.fs.existsSync(root)) root = locate().current;
      return onDisk(root, "read", () => logs.flatMap((log) => lister.chains(folder(), log)));
    },
    pathOf: (chain) => chainPath(root, chain),
    forgetListing: (log) => lister.forget(log),
    read: async (chain, offset, length, scratch) =>
      onDisk(root, "read", () =>
        unless<Uint8Array>("ENOENT", new Uint8Array(), () =>
          disk.readRange(chainPath(root, chain), offset, length, scratch),
        ),
      ),
    ownChain: async (log, prefix) => {
      await prepareToWrite();
      return onDisk(root, "write", () => ownership.ownChain(root, log, prefix));
    },
    openChain,
    sync: async (chain) =>
      onDisk(root, "read", async () => {
        await disk.holdingFile(chainPath(root, chain), FOR_SYNC, (file) => syncChain(folder(), chain, file));
        requireNotRetired(folder(), retiredPath(root, chain));
      }),
    overwrite: async (chain, patches) =>
      onDisk(root, "write", async () => {
        if (isShared(folder(), chain)) await unshare(folder(), chain);
        // A descriptor that appends would ignore the offsets.
        await disk.holdingFile(chainPath(root, chain), "r+", (file) => {
          for (const { offset, bytes } of patches) {
            if (disk.fs.writeSync(file, bytes, 0, bytes.length, offset) < bytes.length) throw diskFull(root);
          }
          return syncChain(folder(), chain, file);
        });
      }),
    retire: async (chain, repairedAt) =>
      onDisk(root, "write", () =>
        repairedAt === undefined
          ? ownership.retire(root, chain)
          : ownership.retireRepaired(root, chain, repairedAt),
      ),
    watch: (onChange) => watchLogs(folder(), onChange),
    ...fileBlobs(disk, () => root, prepareToWrite),
    spaces: [fileSpace(disk, () => root)],
    cache,
  };
}

/** Notifications are fast. The poll covers lost notifications, and a folder that does not exist yet. */
function watchLogs({ disk, root }: LedgerFolder, onChange: () => void): () => void {
  const poll = setInterval(onChange, POLL_MS);
  const watchers = LOG_NAMES.flatMap((log) => {
    try {
      return [disk.fs.watch(join(root, log), onChange).on("error", onChange)];
    } catch {
      return [];
    }
  });
  return () => {
    clearInterval(poll);
    for (const watcher of watchers) watcher.close();
  };
}
