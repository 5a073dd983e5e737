import type { Stats } from "node:fs";
import { CacheLost, pack, unpack } from "../engine/replay/segment.js";
import type { Cache } from "../engine/stores/store.js";

/** File systems round times, so a file this new could change again and keep its time. */
const SETTLED_AFTER_MS = 2000;
/** A file's inode, time and size. */
const STAMP_LENGTH = 3;

type Stored = readonly [stamps: Float64Array, ids: string];

/** The ids of files' contents, cached by their stamps. Only the files that were asked for stay in it. */
export class FileIds {
  readonly #cache: Cache;
  readonly #name: string;
  readonly #stamps: Float64Array;
  readonly #ids: readonly string[];
  readonly #byInode = new Map<number, number>();
  readonly #settled = Date.now() - SETTLED_AFTER_MS;
  readonly #seen = { stamps: [] as number[], ids: [] as string[] };
  #hasNews = false;

  constructor(cache: Cache, name: string) {
    const [stamps, ids] = load(cache, name);
    [this.#cache, this.#name, this.#stamps, this.#ids] = [cache, name, stamps, ids.split(" ")];
    for (let at = 0; at < stamps.length; at += STAMP_LENGTH) this.#byInode.set(stamps[at] as number, at);
  }

  of({ ino, ctimeMs, size }: Stats, compute: () => string): string {
    const at = this.#byInode.get(ino);
    const isKnown = at !== undefined && this.#stamps[at + 1] === ctimeMs && this.#stamps[at + 2] === size;
    const id = isKnown ? (this.#ids[at / STAMP_LENGTH] as string) : compute();
    if (ctimeMs >= this.#settled) return id;
    this.#seen.stamps.push(ino, ctimeMs, size);
    this.#seen.ids.push(id);
    this.#hasNews ||= !isKnown;
    return id;
  }

  save(): void {
    const { stamps, ids } = this.#seen;
    if (this.#hasNews)
      this.#cache.write(
        this.#name,
        pack(this.#name, [Float64Array.from(stamps), ids.join(" ")] satisfies Stored),
      );
  }
}

function load(cache: Cache, name: string): Stored {
  try {
    return unpack(name, cache.read(name)) as Stored;
  } catch (error) {
    if (error instanceof CacheLost) return [new Float64Array(), ""];
    throw error;
  }
}
