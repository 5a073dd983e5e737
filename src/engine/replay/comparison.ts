// Rows that a fold is replayed into, to compare them with a snapshot without loading either one whole.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Rows } from "../../../projections/kernel/projection.js";
import type { Segment } from "./segment.js";

export interface Comparison extends Rows<unknown> {
  /** Ask once, after the replay. */
  agrees(): boolean;
}

const MIN_ROWS_PER_SWEEP = 30_000;
const SWEEPS = 16;

/** Periodically drops the rows that already equal the snapshot's, and keeps only their keys. */
export class RowByRow implements Comparison {
  readonly #segments: readonly Segment[];
  readonly #open = new Map<string, unknown>();
  readonly #matched = new Set<string>();
  readonly #rowsPerSweep: number;
  #sweepAt: number;

  constructor(segments: readonly Segment[]) {
    this.#segments = segments;
    const rows = segments.reduce((sum, { info }) => sum + info.rows, 0);
    this.#rowsPerSweep = Math.max(MIN_ROWS_PER_SWEEP, rows / SWEEPS);
    this.#sweepAt = this.#rowsPerSweep;
  }

  get(key: string): unknown {
    if (!this.#matched.has(key)) return this.#open.get(key);
    for (const segment of this.#segments.toReversed()) {
      const row = segment.peek(key);
      if (row === undefined) continue;
      // A row that is read once after its last change tends to be read for every later event.
      this.set(key, row);
      return row;
    }
    return undefined;
  }

  set(key: string, row: unknown): void {
    this.#matched.delete(key);
    this.#open.set(key, row);
    if (this.#open.size >= this.#sweepAt) this.#sweep();
  }

  agrees(): boolean {
    return this.#sweep() === 0 && this.#open.size === 0;
  }

  /** Returns how many of the snapshot's rows the replay has not reached. */
  #sweep(): number {
    const isEqual = new Map<string, boolean>();
    let unseen = 0;
    for (const segment of this.#segments) {
      for (const [key, row] of segment.scan()) {
        if (this.#open.has(key)) isEqual.set(key, isStoredAs(this.#open.get(key), row));
        else if (!this.#matched.has(key)) unseen++;
      }
    }
    for (const [key, isSame] of isEqual) if (isSame && this.#open.delete(key)) this.#matched.add(key);
    this.#sweepAt = this.#open.size + this.#rowsPerSweep;
    return unseen;
  }
}

/** The copy makes a class's instance as plain as the snapshot's is. */
function isStoredAs(row: unknown, stored: unknown): boolean {
  return isDeepStrictEqual(row, stored) || isDeepStrictEqual(structuredClone(row), stored);
}

/** For rows that are set once. It keeps a salted sum of their hashes, and so fails if a key is offered twice. */
export class BySum implements Comparison {
  readonly #segments: readonly Segment[];
  readonly #salt = crypto.randomUUID();
  #sum = 0n;

  constructor(segments: readonly Segment[]) {
    this.#segments = segments;
  }

  get(): undefined {}

  set(key: string, row: unknown): void {
    this.#sum += this.#hashOf(key, row);
  }

  agrees(): boolean {
    for (const segment of this.#segments)
      for (const [key, row] of segment.scan()) this.#sum -= this.#hashOf(key, row);
    return this.#sum === 0n;
  }

  #hashOf(key: string, row: unknown): bigint {
    return BigInt(`0x${hash("sha256", this.#salt + JSON.stringify([key, row]), "hex")}`);
  }
}
