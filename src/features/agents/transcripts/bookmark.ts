// How far a transcript has been imported. This only saves time: without it, duplicates are read and dropped.

import { sha256Hex } from "../../../engine/log/digest.js";
import { pack, unpack } from "../../../engine/replay/segment.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import type { Cache } from "../../../engine/stores/store.js";
import { isCompressed } from "../../../platform/lines.js";
import type { Transcript } from "./find.js";
import { type CallCounts, emptyTally, type TranscriptFormat } from "./reader.js";

export interface Bookmark {
  offset: number;
  /** The last observation recorded. If the log lacks it, the log has been restored or removed since. */
  sighting: string | null;
  /** The time on the last line that has one. */
  lastTime: string | null;
  unparsableLines: number;
  unknownLines: number;
  knownLines: number;
  readonly tally: CallCounts;
  readonly memory: unknown;
}

/** Raise this whenever a reader would make different events from the same lines. */
const REVISION = "bookmark 4";
const CHECKED_BYTES = 64 * 1024;

export function atStart(format: TranscriptFormat): Bookmark {
  const lines = { unparsableLines: 0, unknownLines: 0, knownLines: 0 };
  return { offset: 0, sighting: null, lastTime: null, ...lines, tally: emptyTally(), memory: format.blank() };
}

export class Bookmarks {
  readonly #cache: Cache;
  readonly #name: string;
  readonly #transcript: Transcript;

  /** `scope` is whatever else decides what an import of this file records. */
  constructor(cache: Cache, transcript: Transcript, scope: readonly unknown[]) {
    this.#cache = cache;
    this.#transcript = transcript;
    this.#name = `transcripts/${sha256Hex(JSON.stringify([transcript.path, ...scope])).slice(0, 32)}`;
  }

  /** Null if there is none, or if the file has been rewritten. */
  load(): Bookmark | null {
    try {
      const [digest, bookmark] = unpack(REVISION, this.#cache.read(this.#name)) as [string, Bookmark];
      const { path, bytes } = this.#transcript;
      const isReachable = isCompressed(path) ? bookmark.offset === bytes : bookmark.offset <= bytes;
      return isReachable && digest === this.#digestUpTo(bookmark.offset) ? bookmark : null;
    } catch {
      return null;
    }
  }

  save(bookmark: Bookmark): void {
    this.#cache.write(this.#name, pack(REVISION, [this.#digestUpTo(bookmark.offset), bookmark]));
  }

  #digestUpTo(offset: number): string {
    const length = Math.min(offset, CHECKED_BYTES);
    const ends = [0, offset - length].map((start) =>
      localDisk.readRange(this.#transcript.path, start, length),
    );
    return sha256Hex(Buffer.concat(ends));
  }
}
