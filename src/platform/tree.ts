import { distinct } from "../../projections/kernel/lists.js";
import type { FileChange, PathTest } from "../../projections/shared/paths.js";
import { sha256Hex } from "../engine/log/digest.js";
import { type Entries, pathToText } from "./entries.js";

/** A working tree's content: a sorted listing of `mode id path`, each ended by a NUL. */
export class Tree {
  readonly #listing: string;
  #fingerprint: string | undefined;
  #entries: Entries | undefined;

  private constructor(listing: string) {
    this.#listing = listing;
  }

  get fingerprint(): string {
    this.#fingerprint ??= sha256Hex(Buffer.from(this.#listing, "latin1"));
    return this.#fingerprint;
  }

  /** Applies the entries to a sorted listing. A null entry removes its path. */
  static of(entries: ReadonlyMap<string, string | null>, listing = ""): Tree {
    const parts: string[] = [];
    let copied = 0;
    for (const path of [...entries.keys()].sort()) {
      const [start, end] = placeOf(path, listing, copied);
      const entry = entries.get(path);
      parts.push(listing.slice(copied, start), entry === null ? "" : `${entry} ${path}\0`);
      copied = end;
    }
    return new Tree(parts.join("") + listing.slice(copied));
  }

  static fromPieces(pieces: readonly Uint8Array[]): Tree {
    return new Tree(Buffer.concat(pieces).toString("latin1"));
  }

  /** The listing in content-defined pieces, so that an edit changes one piece and the rest are stored once. */
  pieces(): Buffer[] {
    return this.#pieces().map((piece) => Buffer.from(piece, "latin1"));
  }

  entries(): ReadonlyMap<string, string> {
    this.#entries ??= entriesIn(this.#listing);
    return this.#entries;
  }

  /** Only the files whose paths pass the test. */
  filter(isKept: PathTest): Tree {
    const lines = this.#listing.split("\0").slice(0, -1);
    return new Tree(
      lines.map((line) => (isKept(pathToText(line.slice(pathStart(line)))) ? `${line}\0` : "")).join(""),
    );
  }

  /** Applies the entries to this tree. */
  with(entries: ReadonlyMap<string, string | null>): Tree {
    return Tree.of(entries, this.#listing);
  }

  changesSince(earlier: Tree): FileChange[] {
    const [old, current] = [earlier.#pieces(), this.#pieces()];
    const [before, after] = [entriesOnlyIn(old, current), entriesOnlyIn(current, old)];
    const paths = [...after.keys(), ...before.keys()].filter((path) => before.get(path) !== after.get(path));
    return distinct(paths)
      .sort()
      .map((path) => ({
        path: pathToText(path),
        change: before.has(path) ? (after.has(path) ? "modified" : "deleted") : "added",
      }));
  }

  #pieces(): string[] {
    const cuts = Array.from(this.#listing.matchAll(/\0\d{6} 00[0-7]/g), ({ index }) => index);
    return [0, ...cuts].map((start, piece) => this.#listing.slice(start, cuts[piece]));
  }
}

function pathStart(listing: string, lineStart = 0): number {
  return listing.indexOf(" ", lineStart + "100644 ".length) + 1;
}

/** Where a path's line begins and ends, at or after `from`. If it has none, both are where it would be. */
function placeOf(path: string, listing: string, from: number): [start: number, end: number] {
  let low = from;
  for (let high = listing.length; low < high; ) {
    const start = listing.lastIndexOf("\0", ((low + high) >> 1) - 1) + 1;
    const end = listing.indexOf("\0", start) + 1;
    const found = listing.slice(pathStart(listing, start), end - 1);
    if (found === path) return [start, end];
    if (found < path) low = end;
    else high = start;
  }
  return [low, low];
}

function entriesIn(listing: string): Entries {
  const entries: Entries = new Map();
  for (const line of listing.split("\0")) {
    const start = pathStart(line);
    if (line !== "") entries.set(line.slice(start), line.slice(0, start - 1));
  }
  return entries;
}

/** The entries in the pieces that `others` lacks. */
function entriesOnlyIn(pieces: readonly string[], others: readonly string[]): Entries {
  const shared = new Set(others);
  return entriesIn(pieces.filter((piece) => !shared.has(piece)).join("\0"));
}
