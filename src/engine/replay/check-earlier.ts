// Checks a fold's earlier snapshots as a replay passes them. Each shares segments with the one before it, so only the
// rows of its other segments have to be compared.
import type { Rows } from "../../../projections/kernel/projection.js";
import { sha256Hex } from "../log/digest.js";
import { orderOf } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import { encodeValue } from "../log/values.js";
import { type FoldProgress, type LogPosition, spelledOut } from "./position.js";

export function holdsCommit({ cursor }: LogPosition, { chain, number }: Commit): boolean {
  return number <= (cursor[chain]?.number ?? -1);
}

export class EarlierCheck implements Rows<unknown> {
  readonly #rows: Rows<unknown>;
  /** Newest first. */
  readonly #ahead: FoldProgress[];
  #next: FoldProgress | null | undefined;
  readonly #reached = new Map<string, number>();
  #order = "";
  readonly #changed = new Set<string>();
  readonly #hashes = new Map<string, string>();
  /** The segments of the last snapshot that agreed. */
  readonly #checked: { readonly name: string; readonly keys: readonly string[] }[] = [];

  constructor(rows: Rows<unknown>, snapshots: readonly FoldProgress[]) {
    this.#rows = rows;
    this.#ahead = snapshots.toReversed();
    this.#advance();
  }

  get(key: string): unknown {
    return this.#rows.get(key);
  }

  set(key: string, row: unknown): void {
    if (this.#next) this.#changed.add(key);
    this.#rows.set(key, row);
  }

  /** Call this before folding each commit. */
  meet(commit: Commit): void {
    while (this.#next && !holdsCommit(this.#next, commit)) this.#check(this.#next);
    if (!this.#next) return;
    this.#reached.set(commit.chain, commit.number);
    this.#order = orderOf(commit);
  }

  /** Ask once, after the replay. False also for snapshots that could not be judged. */
  agrees(): boolean {
    while (this.#next) this.#check(this.#next);
    return this.#next === undefined;
  }

  #advance(): void {
    const next = this.#ahead.pop();
    this.#next = next && spelledOut(next);
  }

  #check(snapshot: FoldProgress): void {
    try {
      if (this.#isAt(snapshot) && this.#hasRowsOf(snapshot)) this.#advance();
      else this.#next = null;
    } catch {
      this.#next = null;
    }
  }

  #isAt({ cursor, order }: LogPosition): boolean {
    const isReached = ([chain, { number }]: [string, { number: number }]): boolean =>
      number <= (this.#reached.get(chain) ?? 0);
    const isHeld = ([chain, number]: [string, number]): boolean => cursor[chain]?.number === number;
    return (
      order === this.#order && Object.entries(cursor).every(isReached) && [...this.#reached].every(isHeld)
    );
  }

  #hasRowsOf({ table: { segments } }: FoldProgress): boolean {
    for (const key of this.#changed) this.#hashes.set(key, hashOf(this.#rows.get(key)));
    let shared = 0;
    while (shared < segments.length && segments[shared]?.info.name === this.#checked[shared]?.name) shared++;
    const due = [...this.#changed, ...this.#checked.splice(shared).flatMap(({ keys }) => keys)];
    this.#changed.clear();

    const seen = new Set<string>();
    for (const segment of segments.slice(shared).reverse()) {
      const keys: string[] = [];
      for (const [key, row] of segment.scan()) {
        if (!seen.has(key) && this.#hashes.get(key) !== hashOf(row)) return false;
        // A hidden row is unchecked, so it is due if the segment above it goes.
        seen.add(key);
        keys.push(key);
      }
      this.#checked.splice(shared, 0, { name: segment.info.name, keys });
    }
    return due.every((key) => seen.has(key));
  }
}

function hashOf(row: unknown): string {
  return sha256Hex(encodeValue(row, "A row"));
}
