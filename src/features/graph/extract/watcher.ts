// Keeps a folder's sources in step with the disk, reading again only what has changed.
import { type FSWatcher, watch } from "node:fs";
import { join, posix } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CairnError, messageOf } from "../../../../projections/kernel/errors.js";
import { foldersAbove } from "../../../../projections/shared/paths.js";
import { errnoOf } from "../../../engine/stores/file/errno.js";
import { readSource } from "./extractor.js";
import { listSources, type Scope, type SourceFile } from "./sources.js";

/** An editor saves in several steps, and an agent may write several files. */
const SETTLE_MS = 10;
/** A folder with no source file has no watcher, so the files are also listed periodically. */
const RELIST_MS = 1000;

/** Each folder is watched by itself: on Linux a recursive watch would walk all of `node_modules`. */
export class SourceWatcher {
  readonly sources = new Map<string, SourceFile>();
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #touched = new Set<string>();
  #wake = new AbortController();

  /** Resolves once something may have changed, or the signal aborts. */
  async wait(signal: AbortSignal): Promise<void> {
    if (this.#touched.size === 0)
      await setTimeout(RELIST_MS, null, { signal: AbortSignal.any([signal, this.#wake.signal]) }).catch(
        () => {},
      );
    await setTimeout(SETTLE_MS);
  }

  /** Brings `sources` up to date, and says whether any has changed. */
  async refresh(scope: Scope): Promise<boolean> {
    const touched = new Set(this.#touched);
    this.#touched.clear();
    this.#wake = new AbortController();
    const areEdits = touched.size > 0 && [...touched].every((path) => this.sources.has(path));
    const listed = areEdits ? null : new Set(await listSources(scope));
    if (listed !== null) this.#watch(scope, listed, touched);
    const mayHaveChanged = (path: string): boolean =>
      !this.sources.has(path) ||
      !listed?.has(path) ||
      (touched.size > 0 && [path, ...foldersAbove(path)].some((other) => touched.has(other)));
    let hasChanged = false;
    for (const path of listed === null
      ? touched
      : [...new Set([...listed, ...this.sources.keys()])].filter(mayHaveChanged)) {
      const source = listed?.has(path) === false ? null : readSource(join(scope.root, path));
      hasChanged ||= source?.digest !== this.sources.get(path)?.digest;
      if (source === null) this.sources.delete(path);
      else this.sources.set(path, source);
    }
    return hasChanged;
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
  }

  #watch({ root, folder: top }: Scope, paths: ReadonlySet<string>, touched: ReadonlySet<string>): void {
    const folders = new Set([top, ...[...paths].flatMap(foldersAbove)]);
    for (const [folder, watcher] of this.#watchers) {
      // A touched folder may have been replaced, and its old watcher would then get no events.
      if (folders.has(folder) && ![folder, ...foldersAbove(folder)].some((other) => touched.has(other)))
        continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
    for (const folder of [...folders].filter((other) => !this.#watchers.has(other))) {
      const touch = (name: string | null): void => {
        this.#touched.add(posix.join(folder, name ?? ""));
        this.#wake.abort();
      };
      try {
        this.#watchers.set(
          folder,
          watch(join(root, folder), (_, name) => touch(name)).on("error", () => touch(null)),
        );
      } catch (cause) {
        if (errnoOf(cause) === "ENOENT") continue;
        throw new CairnError(
          "TREE_UNREADABLE",
          `${folder} cannot be watched: ${messageOf(cause)}.`,
          "Raise the system's limit on watches, or watch a smaller folder.",
          cause,
        );
      }
    }
  }
}
