// An index keeps rows of several kinds in one table. Each kind has a prefix and a type.
import type { Lookup, Rows } from "../kernel/projection.js";

/** The rows of an index, as a view or a decider reads them. */
export type Index = Lookup<unknown>;
/** The rows of an index, as its fold writes them. */
export type IndexRows = Rows<unknown>;

type RowKey = string | readonly (string | number)[];

export interface RowKind<Row, Key extends RowKey = string> {
  readonly prefix: string;
  get(index: Index, key: Key): Row | undefined;
  /** Null removes the row. */
  set(rows: IndexRows, key: Key, row: Row | null): void;
  /** Picks the rows of this kind out of all of an index's rows. */
  among(rows: ReadonlyMap<string, unknown>): Row[];
}

export function rowKind<Row, Key extends RowKey = string>(name: string): RowKind<Row, Key> {
  const prefix = `${name}:`;
  const placeOf = (key: Key): string => prefix + (typeof key === "string" ? key : JSON.stringify(key));
  return {
    prefix,
    get: (index, key) => (index.get(placeOf(key)) ?? undefined) as Row | undefined,
    set: (rows, key, row) => rows.set(placeOf(key), row),
    among: (rows) => [...rows].flatMap(([key, row]) => (key.startsWith(prefix) ? [row as Row] : [])),
  };
}
