// The bytes on the disk. Git's ids hide some differences, such as line endings, which a check may still see.

import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { unless } from "../engine/stores/file/errno.js";
import type { Cache } from "../engine/stores/store.js";
import { fileAt, modeOf, objectId, statOf } from "./entries.js";
import { FileIds } from "./file-ids.js";
import { MEBIBYTE } from "./text-file.js";
import type { Tree } from "./tree.js";
import type { Workspace } from "./workspace.js";

export interface DiskFile {
  /** The mode and id that it would have if git converted nothing. */
  readonly entry: string;
  /** When its content or its place last changed. Unlike the time of modification, no program can set this. */
  readonly changedAt: number;
}

export type DiskFiles = ReadonlyMap<string, DiskFile>;

/** For a larger file, git's id is taken on trust. */
export const MAX_HASHED_BYTES: number = 16 * MEBIBYTE;

export function idLike(entry: string, content: Uint8Array): string {
  return objectId(content, entry.length > "100644 ".length + 40 ? "sha256" : "sha1");
}

/** Looks at each file of the tree, and reads only those that are not in the cache. */
export async function diskFiles({ root, worktree }: Workspace, tree: Tree, cache: Cache): Promise<DiskFiles> {
  const known = new FileIds(cache, `files/${worktree}`);
  const files = new Map<string, DiskFile>();
  for (const [path, listed] of tree.entries()) {
    // Text is quicker than bytes, and the same where both are ASCII.
    const file = /[^ -~]/.test(path) ? fileAt(root, path) : `${root}/${path}`;
    const stats = statOf(file);
    if (stats === undefined) continue;
    let entry = listed;
    if (stats.isFile() && stats.size <= MAX_HASHED_BYTES) {
      const id = known.of(stats, () =>
        idLike(
          listed,
          unless("ENOENT", Buffer.alloc(0), () => readFileSync(file)),
        ),
      );
      if (!listed.startsWith(modeOf(stats)) || !listed.endsWith(id)) entry = `${modeOf(stats)} ${id}`;
    }
    files.set(path, { entry, changedAt: stats.ctimeMs });
    if (files.size % 2000 === 0) await setImmediate();
  }
  known.save();
  return files;
}
