// Finds the files that were edited while a check ran, even if the edit was undone before it ended.

import { type FSWatcher, readFileSync, watch } from "node:fs";
import type { PathTest } from "../../projections/shared/paths.js";
import { foldersAbove, isUnder } from "../../projections/shared/paths.js";
import type { DiskFile, DiskFiles } from "./disk-files.js";
import { idLike, MAX_HASHED_BYTES } from "./disk-files.js";
import { fileAt, pathToText, statOf, textToPath } from "./entries.js";
import type { Workspace } from "./workspace.js";

/** Writing a file again empties it for a moment, which is no edit. */
const REWRITE_MS = 40;
const MAX_SIGHTINGS = 16;

export class EditWatch {
  readonly #here: Workspace;
  readonly #before: DiskFiles;
  readonly #mustStay: PathTest;
  readonly #checkouts: number;
  readonly #watchers = new Map<string, FSWatcher>();
  /** For each file, the ids and lengths of the other contents that it was seen with. */
  readonly #sightings = new Map<string, Map<string, number>>();
  readonly #missed = new Set<string>();
  #isBlind = false;

  /** A build may delete a file and make it again, but not one that passes `mustStay`. */
  constructor(here: Workspace, before: DiskFiles, mustStay: PathTest) {
    [this.#here, this.#before, this.#mustStay] = [here, before, mustStay];
    this.#checkouts = here.checkouts;
    try {
      const parents = new Map(
        Array.from(before.keys(), (path) => [path.slice(0, path.lastIndexOf("/") + 1), path]),
      );
      for (const folder of new Set([...parents.values()].flatMap(foldersAbove))) this.#watch(folder);
    } catch {
      // The system has no watches left.
      this.#isBlind = true;
    }
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
  }

  /** The files that are as they were, but were not so all the time. */
  undone(after: DiskFiles): string[] {
    // A stash or a checkout is never the rewriting of a file with its own content.
    const suspectsAll = this.#isBlind || this.#here.checkouts !== this.#checkouts;
    const wasEdited = ([path, was]: [string, DiskFile]): boolean => {
      const now = after.get(path);
      if (now?.entry !== was.entry) return false;
      return (
        this.#missed.has(path) ||
        (now.changedAt !== was.changedAt && (suspectsAll || this.#heldOtherContent(path, was)))
      );
    };
    return [...this.#before].filter(wasEdited).map(([path]) => path);
  }

  #watch(folder: string): void {
    const options = { persistent: false, encoding: "latin1" } as const;
    const watcher = watch(fileAt(this.#here.root, folder), options, (_, name) =>
      this.#look(folder === "." ? `${name}` : `${folder}/${name}`),
    );
    watcher.on("error", () => {
      this.#isBlind = true;
    });
    this.#watchers.set(folder, watcher);
  }

  #look(reported: string): void {
    // macOS reports a name as the disk has it, and git there lists it composed.
    const isListed = this.#before.has(reported) || this.#watchers.has(reported);
    const path = isListed ? reported : textToPath(pathToText(reported).normalize());
    const was = this.#before.get(path);
    const seen = this.#sightings.get(path) ?? new Map<string, number>();
    if ((was === undefined && !this.#watchers.has(path)) || seen.size > MAX_SIGHTINGS) return;
    const content = this.#contentOf(path);
    if (was === undefined || content.length === 0)
      setTimeout(() => this.#noteIfMissing(path), REWRITE_MS).unref();
    else this.#sightings.set(path, seen.set(idLike(was.entry, content), content.length));
  }

  #noteIfMissing(path: string): void {
    if (this.#watchers.size === 0) return;
    const isFolder = this.#watchers.has(path);
    const stats = statOf(fileAt(this.#here.root, path));
    if (stats !== undefined && (isFolder || stats.size > 0)) return;
    for (const file of isFolder ? this.#before.keys() : [path]) {
      const { entry } = this.#before.get(file) as DiskFile;
      const wasEmpty = entry.endsWith(idLike(entry, Buffer.alloc(0)));
      if (isUnder(file, path) && !wasEmpty && this.#mustStay(pathToText(file))) this.#missed.add(file);
    }
  }

  /** A start of the file's own content is a rewrite that was seen half done. */
  #heldOtherContent(path: string, { entry }: DiskFile): boolean {
    const seen = [...(this.#sightings.get(path) ?? [])];
    const content = seen.length === 0 ? Buffer.alloc(0) : this.#contentOf(path);
    const isPartOfRewrite = ([id, length]: [string, number]): boolean =>
      (length === content.length || length % 512 === 0) && idLike(entry, content.subarray(0, length)) === id;
    return !seen.every(isPartOfRewrite);
  }

  /** Empty if it is gone, or is too large to read. */
  #contentOf(path: string): Buffer {
    try {
      const file = fileAt(this.#here.root, path);
      const stats = statOf(file);
      return stats?.isFile() && stats.size <= MAX_HASHED_BYTES ? readFileSync(file) : Buffer.alloc(0);
    } catch {
      return Buffer.alloc(0);
    }
  }
}
