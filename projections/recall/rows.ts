// An index keeps rows of several kinds in one table. Each kind has a prefix and a type.
import type { Lookup, Rows } from "../kernel/projection.js";

export type Index = Lookup<unknown>;

export interface RowKind<Row> {
  get(index: Index, key: string): Row | undefined;
  /** Null removes the row. */
  set(rows: Rows<unknown>, key: string, row: Row | null): void;
  /** Those of this kind, among all of an index's rows. */
  among(rows: ReadonlyMap<string, unknown>): Row[];
}

export function rowKind<Row>(name: string): RowKind<Row> {
  const prefix = `${name}:`;
  return {
    get: (index, key) => (index.get(prefix + key) ?? undefined) as Row | undefined,
    set: (rows, key, row) => rows.set(prefix + key, row),
    among: (rows) => [...rows].flatMap(([key, row]) => (key.startsWith(prefix) ? [row as Row] : [])),
  };
}
