// Replaces a chain's file with a copy, where a write in place would not be safe.

import { dirname } from "node:path";
import { SALVAGE_PREFIX } from "../../log/corrections.js";
import { randomDigits } from "../../log/ids.js";
import { logOf } from "../../log/source.js";
import { chainNamedBy } from "../naming.js";
import type { LedgerFolder } from "./chain-file.js";
import type { Disk } from "./disk.js";
import { chainPath, headsPath, WITNESS_SUFFIX } from "./layout.js";

export function isShared({ disk, root }: LedgerFolder, chain: string): boolean {
  return (disk.fs.statSync(chainPath(root, chain), { throwIfNoEntry: false })?.nlink ?? 1) > 1;
}

/**
 * A folder that was copied with hard links, as by `cp -al`, shares its files with the original. This gives it its own
 * copy of a chain. The chain is retired first, so that no write to the old file is acknowledged.
 */
export async function unshare({ disk, root, ownership }: LedgerFolder, chain: string): Promise<void> {
  const { fs } = disk;
  const path = chainPath(root, chain);

  ownership.retire(root, chain);
  const witness = headsPath(root, chain + WITNESS_SUFFIX);
  if (fs.existsSync(witness)) await disk.publish(witness, fs.readFileSync(witness));
  fs.renameSync(await hiddenCopy(disk, root, chain), path);
  await disk.syncFolder(dirname(path));
}

/** Copies a chain's file, durably, to a chain that readers ignore but erasures still reach. Returns its path. */
export async function hiddenCopy(
  disk: Disk,
  root: string,
  chain: string,
  change?: (file: number) => void,
): Promise<string> {
  const path = chainPath(root, chainNamedBy(randomDigits(32), logOf(chain), SALVAGE_PREFIX));
  disk.fs.copyFileSync(chainPath(root, chain), path);
  disk.machine.handOver?.(path);
  await disk.holdingFile(path, "r+", (file) => {
    change?.(file);
    return disk.sync(file);
  });
  return path;
}
