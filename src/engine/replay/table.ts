import type { Rows } from "../../../projections/kernel/projection.js";
import { keyHash, type Segment } from "./segment.js";

/** A projection's rows: those that changed in memory, over a snapshot's segments. */
export class Table implements Rows<unknown> {
  /** Oldest first. A later segment's row hides an earlier one's. */
  readonly segments: readonly Segment[];
  readonly changed = new Map<string, unknown>();

  #failures: Map<string, unknown> | undefined;

  constructor(segments: readonly Segment[] = []) {
    this.segments = segments;
  }

  get hasFailures(): boolean {
    return this.#failures !== undefined;
  }

  fail(key: string, error: unknown): void {
    this.#failures ??= new Map();
    if (!this.#failures.has(key)) this.#failures.set(key, error);
  }

  get(key: string): unknown {
    if (this.#failures?.has(key)) throw this.#failures.get(key);
    let row = this.changed.get(key);
    if (row !== undefined || this.segments.length === 0) return row;
    const hash = keyHash(key);
    for (let index = this.segments.length - 1; row === undefined && index >= 0; index--) {
      row = this.segments[index]?.get(key, hash);
    }
    return row;
  }

  set(key: string, row: unknown): void {
    this.changed.set(key, row);
  }

  /** The changed rows together with those of the segments from `firstSegment` on. */
  rows(firstSegment = 0): Map<string, unknown> {
    if (this.#failures) throw this.#failures.values().next().value;
    if (firstSegment === this.segments.length) return this.changed;
    const rows = new Map<string, unknown>();
    for (const segment of this.segments.slice(firstSegment)) {
      for (const [key, row] of segment.entries()) rows.set(key, row);
    }
    for (const [key, row] of this.changed) rows.set(key, row);
    return rows;
  }
}
