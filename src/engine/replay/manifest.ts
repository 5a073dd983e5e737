// The files that name a fold's snapshots. Any process can read them, whether or not it has the fold's code.
import type { LogName } from "../../../projections/kernel/event.js";
import type { Cursor } from "../log/merge.js";
import type { ChainInfo, Dormant } from "../log/source.js";
import type { Cache } from "../stores/store.js";
import type { Fold } from "./folds.js";
import { pack, type SegmentInfo, unpack } from "./segment.js";

export interface Manifest {
  readonly cursor: Cursor;
  /** A file with the heads of the other chains, if there are many. */
  readonly rest?: Dormant | undefined;
  readonly order: string;
  readonly segments: readonly SegmentInfo[];
}

/** The newest manifest, with what decides whether the fold's snapshots are valid. */
export interface Newest extends Manifest {
  readonly revision: string;
  readonly wordsOf: Fold["wordsOf"];
  /** The chains of corrections, as the fold knew them. */
  readonly corrections: readonly ChainInfo[];
  /** An erasure removed the snapshots after this one. */
  readonly isSetBack?: true | undefined;
}

interface Files {
  manifest: Newest;
  /** Some of the replaced manifests, oldest first. */
  earlier: { readonly revision: string; readonly manifests: readonly Manifest[] };
  [rest: `heads-${string}`]: Cursor;
}

/** The folder is named for the state of the corrections, so that what was written before an erasure is easy to find. */
export interface FolderName {
  readonly log: LogName;
  readonly correctionBytes: number;
  readonly fold: string;
}

export function parseFolderName(folder: string): FolderName | null {
  const [, log, bytes, fold] = /^(work|activity)\.(\d+)\.([0-9a-f]{16})$/.exec(folder) ?? [];
  return fold === undefined ? null : { log: log as LogName, correctionBytes: Number(bytes), fold };
}

export const BOOKMARK_PREFIX = "copied.";

/** A bookmark says how far a chain has been copied, and holds no words. */
export function isBookmark(folder: string): boolean {
  return folder.startsWith(BOOKMARK_PREFIX);
}

export class SnapshotFolder {
  readonly cache: Cache;
  readonly path: string;
  readonly #fold: string;

  constructor(cache: Cache, { log, correctionBytes, fold }: FolderName) {
    this.cache = cache;
    this.path = `${log}.${correctionBytes}.${fold}`;
    this.#fold = fold;
  }

  list(): readonly string[] {
    return this.cache.list(this.path);
  }

  read<File extends keyof Files>(file: File): Files[File] | null {
    try {
      return unpack(this.#place(file), this.cache.read(`${this.path}/${file}`)) as Files[File];
    } catch {
      return null;
    }
  }

  write<File extends keyof Files>(file: File, content: Files[File]): boolean {
    return this.cache.write(`${this.path}/${file}`, pack(this.#place(file), content));
  }

  remove(file: string): void {
    this.cache.remove(`${this.path}/${file}`);
  }

  /** The earlier manifests of this revision whose files are all here, oldest first. */
  earlier(revision: string | null): readonly Manifest[] {
    const stored = this.read("earlier");
    if (stored?.revision !== revision) return [];
    const present = new Set(this.list());
    return stored.manifests.filter((manifest) => filesOf([manifest]).every((file) => present.has(file)));
  }

  #place(file: string): string {
    return `snapshot 3\n${this.#fold}\n${file}`;
  }
}

export function filesOf(manifests: readonly Manifest[]): string[] {
  const named = manifests.flatMap(({ segments, rest }) => [...segments, ...(rest ? [rest] : [])]);
  return [...new Set(named.map(({ name }) => name))];
}
