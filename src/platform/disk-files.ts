// The bytes on the disk. Git's ids hide some differences, such as line endings, which a check may still see.

import { readFileSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { asBuffer } from "../engine/log/line.js";
import { unless } from "../engine/stores/file/errno.js";
import type { Cache } from "../engine/stores/store.js";
import { fileAt, modeOf, objectId, statOf } from "./entries.js";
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
/** File systems round times, so a file this new could change again and keep its time. */
const SETTLED_AFTER_MS = 2000;

export function idLike(entry: string, content: Uint8Array): string {
  return objectId(content, entry.length > "100644 ".length + 40 ? "sha256" : "sha1");
}

/** Looks at each file of the tree, and reads only those that are not in the cache. */
export async function diskFiles({ root, worktree }: Workspace, tree: Tree, cache: Cache): Promise<DiskFiles> {
  const name = `files/${worktree}`;
  const stored = cache.read(name);
  // From a file's identity, time and size to its id.
  const known = new Map(
    stored === null
      ? []
      : Array.from(
          asBuffer(stored)
            .toString("latin1")
            .matchAll(/(.+) (\w+)\n/g),
          ([, stamp, id]) => [stamp, id],
        ),
  );
  const settled = Date.now() - SETTLED_AFTER_MS;
  const files = new Map<string, DiskFile>();
  const lines: string[] = [];
  let hasNews = false;
  for (const [path, listed] of tree.entries()) {
    const file = fileAt(root, path);
    const stats = statOf(file);
    if (stats === undefined) continue;
    let entry = listed;
    if (stats.isFile() && stats.size <= MAX_HASHED_BYTES) {
      const stamp = stampOf(stats);
      const id =
        known.get(stamp) ??
        idLike(
          listed,
          unless("ENOENT", Buffer.alloc(0), () => readFileSync(file)),
        );
      entry = `${modeOf(stats)} ${id}`;
      if (stats.ctimeMs < settled) {
        lines.push(`${stamp} ${id}\n`);
        hasNews ||= !known.has(stamp);
      }
    }
    files.set(path, { entry, changedAt: stats.ctimeMs });
    if (files.size % 2000 === 0) await setImmediate();
  }
  if (hasNews) cache.write(name, Buffer.from(lines.join("")));
  return files;
}

function stampOf({ ino, ctimeMs, size }: Stats): string {
  return `${ino} ${ctimeMs} ${size}`;
}
