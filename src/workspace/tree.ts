import type { FileChange } from "../../projections/overview/brief.js";
import { sha256Hex } from "../log/digest.js";
import { type Entries, pathToText } from "./entries.js";
import { splitOnNul } from "./git.js";

/** A working tree's content: a sorted listing of `mode id path`, each ended by a NUL. */
export class Tree {
  readonly fingerprint: string;
  readonly #listing: string;

  private constructor(listing: string) {
    this.#listing = listing;
    this.fingerprint = sha256Hex(Buffer.from(listing, "latin1"));
  }

  static of(entries: Entries): Tree {
    return new Tree(
      [...entries.keys()]
        .sort()
        .map((path) => `${entries.get(path)} ${path}\0`)
        .join(""),
    );
  }

  static fromPieces(pieces: readonly Uint8Array[]): Tree {
    return new Tree(Buffer.concat(pieces).toString("latin1"));
  }

  /** The listing, cut where its content says, so that an edit changes one piece and the rest are stored once. */
  pieces(): Buffer[] {
    return this.#listing.split(/(?=\0\d{6} 00[0-7])/).map((piece) => Buffer.from(piece, "latin1"));
  }

  changesSince(earlier: Tree): FileChange[] {
    const [before, after] = [earlier.#entries(), this.#entries()];
    const paths = [...after.keys(), ...before.keys()].filter((path) => before.get(path) !== after.get(path));
    return [...new Set(paths)].sort().map((path) => ({
      path: pathToText(path),
      change: before.has(path) ? (after.has(path) ? "modified" : "deleted") : "added",
    }));
  }

  #entries(): Entries {
    return new Map(
      splitOnNul(this.#listing).map((line) => {
        const space = line.indexOf(" ", 7);
        return [line.slice(space + 1), line.slice(0, space)];
      }),
    );
  }
}
