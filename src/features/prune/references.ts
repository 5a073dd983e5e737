// Which blobs events name. Only one that an old event names can go, so a blob of unknown use always stays.
import type { Journal } from "../../engine/replay/journal.js";

const HASH = /[0-9a-f]{64}/g;
const LISTING = /"listing":"([0-9a-f]{64})"/g;

/** A set of blobs. Those that are listings stand for their pieces too. */
export class References {
  readonly #hashes = new Set<string>();
  readonly #listings = new Set<string>();
  readonly #isStored: (hash: string) => boolean;

  constructor(isStored: (hash: string) => boolean) {
    this.#isStored = isStored;
  }

  /** Takes every hash in the JSON text, or only its listings and the `hashes` given. */
  add(json: string, hashes: readonly string[] = json.match(HASH) ?? []): void {
    // A match would keep all of its text in memory.
    const own = (hash: string): string => Buffer.from(hash).toString();
    for (const hash of hashes)
      if (this.#isStored(hash) && !this.#hashes.has(hash)) this.#hashes.add(own(hash));
    for (const [, hash = ""] of json.matchAll(LISTING))
      if (this.#isStored(hash)) this.#listings.add(own(hash));
  }

  /** Pieces come before their listing, so that a prune that is stopped leaves the way to the rest. */
  async all(journal: Journal): Promise<Set<string>> {
    const all = new Set<string>();
    for (const listing of this.#listings) {
      const index = Buffer.from((await journal.getBlob(listing)) ?? []).toString();
      for (const piece of index.split("\n")) if (this.#isStored(piece)) all.add(piece);
    }
    return new Set([...all, ...this.#listings, ...this.#hashes]);
  }
}
