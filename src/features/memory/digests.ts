// Hashes the current content of the files that a memory cites.

import { createHash } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import { localDisk } from "../../engine/stores/file/disk.js";
import type { Workspace } from "../../platform/workspace.js";

export const ABSENT = "absent";
const CHUNK_BYTES = 1024 * 1024;

/** A path may come from another clone's log, so nothing outside the tree is read, and nothing but a plain file. */
function digestOf({ root }: Workspace, path: string): string {
  try {
    const file = realpathSync.native(resolve(root, path));
    if (!`${file}${sep}`.startsWith(`${root}${sep}`)) return ABSENT;
    const stats = statSync(file);
    if (!stats.isFile()) return "folder";
    const hash = createHash("sha256");
    for (let offset = 0; offset < stats.size; offset += CHUNK_BYTES) {
      const chunk = Buffer.from(
        localDisk.readRange(file, offset, Math.min(CHUNK_BYTES, stats.size - offset)),
      );
      // Clones may check the same content out with other line endings.
      hash.update(
        chunk.includes("\r") ? Buffer.from(chunk.toString("latin1").replaceAll("\r", ""), "latin1") : chunk,
      );
    }
    return hash.digest("hex").slice(0, 32);
  } catch {
    return ABSENT;
  }
}

export function digestsOf(
  here: Workspace,
  citing: readonly { readonly files: readonly string[] }[],
): Map<string, string> {
  return new Map(
    [...new Set(citing.flatMap(({ files }) => files))].map((path) => [path, digestOf(here, path)]),
  );
}
