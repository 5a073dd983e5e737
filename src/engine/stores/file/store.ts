import { dirname, join } from "node:path";
import { LOG_NAMES, type LogName } from "../../../../projections/kernel/event.js";
import type { ChainInfo } from "../../log/source.js";
import { parseWitness } from "../../log/witness.js";
import type { OpenChain, Store } from "../store.js";
import { fileBlobs } from "./blobs.js";
import { fileCache } from "./cache.js";
import { ChainFile, type LedgerFolder, requireNotRetired, syncChain } from "./chain-file.js";
import { unshare } from "./copies.js";
import { type Disk, FOR_SYNC, localDisk, unless } from "./disk.js";
import { diskFull, onDisk } from "./failures.js";
import { CHAIN_SUFFIX, chainPath, headsPath, RETIRED_SUFFIX, WITNESS_SUFFIX } from "./layout.js";
import { lock } from "./lock.js";
import { Ownership, retiredPath } from "./ownership.js";

/** Where a ledger is, and where it belongs. They differ once, after `git init`, until the next write. */
export interface LedgerLocation {
  readonly current: string;
  readonly home: string;
}

const POLL_MS = 100;
const CHAIN_NAME = /^[a-z0-9]{1,64}$/;

/** The default store: a folder on a local file system. `locate` is asked again whenever it may have moved. */
export function fileStore(locate: () => LedgerLocation, disk: Disk = localDisk): Store {
  let root = locate().current;
  const ownership = new Ownership(disk);
  const folder = (): LedgerFolder => ({ disk, root, ownership });

  function prepareToWrite(): void {
    const { current, home } = locate();
    root = home;
    onDisk(root, "write", () => {
      if (current !== home) unless("ENOENT", undefined, () => disk.fs.renameSync(current, home));
      // The file keeps a ledger that is inside a working tree out of git.
      if (disk.makeFolder(home)) disk.fs.writeFileSync(join(home, ".gitignore"), "*\n");
      else if (current === home) return;
      disk.syncFolder(dirname(home));
    });
  }

  async function openChain(chain: string): Promise<OpenChain> {
    const unlock = await lock(disk.machine, headsPath(root, `${chain}.lock`));
    try {
      return onDisk(root, "write", () => {
        unshare(folder(), chain);
        return new ChainFile(folder(), chain, unlock);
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
    host: disk.machine.host,
    chains: async (logs) => {
      if (!disk.fs.existsSync(root)) root = locate().current;
      return onDisk(root, "read", () => listChains(folder(), logs));
    },
    read: async (chain, offset, length, scratch) =>
      onDisk(root, "read", () =>
        unless<Uint8Array>("ENOENT", new Uint8Array(), () =>
          disk.readRange(chainPath(root, chain), offset, length, scratch),
        ),
      ),
    ownChain: async (log, prefix) => {
      prepareToWrite();
      return onDisk(root, "write", () => ownership.ownChain(root, log, prefix));
    },
    openChain,
    sync: async (chain) =>
      onDisk(root, "read", () => {
        disk.withFile(chainPath(root, chain), FOR_SYNC, (file) => syncChain(folder(), chain, file));
        requireNotRetired(folder(), retiredPath(root, chain));
      }),
    overwrite: async (chain, patches) =>
      onDisk(root, "write", () => {
        unshare(folder(), chain);
        // A descriptor that appends would ignore the offsets.
        disk.withFile(chainPath(root, chain), "r+", (file) => {
          for (const { offset, bytes } of patches) {
            if (disk.fs.writeSync(file, bytes, 0, bytes.length, offset) < bytes.length) throw diskFull(root);
          }
          syncChain(folder(), chain, file);
        });
      }),
    retire: async (chain, repairedAt) =>
      onDisk(root, "write", () => ownership.retire(root, chain, repairedAt)),
    watch: (onChange) => watchLogs(folder(), onChange),
    ...fileBlobs(disk, () => root, prepareToWrite),
    cache: fileCache(disk, () => root),
  };
}

function listChains({ disk, root, ownership }: LedgerFolder, logs: readonly LogName[]): ChainInfo[] {
  const heads = disk.listFolder(join(root, "heads"));
  return logs.flatMap((log) => {
    const witnessed = new Set(namesBetween(heads, `${log}.`, WITNESS_SUFFIX));
    const retired = new Set(namesBetween(heads, `${log}.`, RETIRED_SUFFIX));
    const names = new Set([
      ...witnessed,
      ...namesBetween(disk.listFolder(join(root, log)), "", CHAIN_SUFFIX),
    ]);
    return [...names].sort().map((name) => {
      const chain = `${log}/${name}`;
      const witness = witnessed.has(name)
        ? parseWitness(disk.fs.readFileSync(headsPath(root, chain + WITNESS_SUFFIX), "utf8"))
        : null;
      const isMarked = retired.has(name);
      return {
        chain,
        witness,
        size: disk.fs.statSync(chainPath(root, chain), { throwIfNoEntry: false })?.size ?? 0,
        isRetired: isMarked || ownership.isRetiredHere(chain),
        repairedAt: (isMarked && disk.fs.readFileSync(retiredPath(root, chain), "utf8")) || undefined,
      };
    });
  });
}

function namesBetween(files: readonly string[], prefix: string, suffix: string): string[] {
  return files
    .filter((file) => file.startsWith(prefix) && file.endsWith(suffix))
    .map((file) => file.slice(prefix.length, -suffix.length))
    .filter((name) => CHAIN_NAME.test(name));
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
