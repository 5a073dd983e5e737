// The bare repository that sync goes through. Its objects are in the ledger's cache, where an erasure deletes them.
// Its settings can name commands, so the rest is kept out of the ledger, which an agent's sandbox may write to.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { findRepository } from "../../../engine/locate.js";
import { sha256Hex } from "../../../engine/log/digest.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { userCache } from "../../../platform/user-cache.js";

/** `cache` is the remote's folder in the ledger, and `root` the top of the working tree. */
export function gitDirFor(cache: string, root: string): string {
  const name = `${basename(cache)}-${sha256Hex(cache).slice(0, 8)}`;
  const repository = findRepository(root);
  return repository === null ? userCache(name) : join(repository.commonDir, "cairn-sync", name);
}

/** Refs and objects are of no use apart, so if either part is gone, the other starts anew. */
export function prepareFolders(cache: string, gitDir: string): void {
  const hasObjects = existsSync(join(cache, "objects"));
  const hasRefs = ["refs/cairn", "packed-refs"].some((name) => existsSync(join(gitDir, name)));
  if (hasRefs && !hasObjects) localDisk.remove(gitDir);
  if (hasObjects && !existsSync(join(gitDir, "HEAD"))) localDisk.remove(cache);
  for (const folder of [cache, gitDir]) localDisk.makeFolder(folder);
}
