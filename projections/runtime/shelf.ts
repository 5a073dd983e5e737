import type { Lookup, Rows } from "../kernel/projection.js";

/** The rows of an index, as a view or a decider reads them. */
export type Reader = Lookup<unknown>;
/** The rows of an index, as its fold writes them. */
export type Writer = Rows<unknown>;

/** One kind of row in an index that holds several kinds. */
export interface Shelf<Row, Key extends readonly (string | number)[] = [id: string]> {
  get(rows: Reader, ...key: Key): Row | undefined;
  /** Null removes the row. */
  set(rows: Writer, row: Row | null, ...key: Key): void;
}

export function shelf<Row, Key extends readonly (string | number)[] = [id: string]>(
  name: string,
): Shelf<Row, Key> {
  return {
    get: (rows, ...key) => (rows.get(name + JSON.stringify(key)) ?? undefined) as Row | undefined,
    set: (rows, row, ...key) => rows.set(name + JSON.stringify(key), row),
  };
}
