// For a reader that visits many points of the past. A fold's rows are kept in memory at intervals along the log,
// so that each visit replays one interval and not all that came before.

import { deserialize, serialize } from "node:v8";
import { append } from "../../../projections/kernel/lists.js";
import { ID_LENGTH } from "../log/ids.js";
import { bytesUnder } from "../log/merge.js";
import type { FoldProgress, LogPosition } from "./position.js";
import { Table } from "./table.js";

/** By key: each value that the row has had, oldest first. They are bytes, since a fold may change a row in place. */
type Versions = Map<string, { readonly waypoint: number; readonly bytes: Buffer }[]>;

const MIN_INTERVAL_BYTES = 64 * 1024;
const INTERVALS = 400;

export class Waypoints {
  readonly #places: LogPosition[] = [{ cursor: {}, order: "" }];
  readonly #versions: Versions = new Map();

  /** The last one that holds no commit after the id `at`. */
  before(at: string): FoldProgress {
    return this.#progress(this.#places.findLastIndex(({ order }) => order.slice(0, ID_LENGTH) <= at));
  }

  /** Called after each batch of a replay that began at a waypoint. Adds a waypoint once enough bytes have passed. */
  passed({ table, ...place }: FoldProgress, totalBytes: number): Table {
    const last = this.#places.at(-1) as LogPosition;
    // After a new chain arrives, an earlier position can cover more bytes, so the order is checked too.
    const travelled = place.order > last.order ? bytesUnder(place.cursor) - bytesUnder(last.cursor) : 0;
    if (table.hasFailures || travelled < Math.max(MIN_INTERVAL_BYTES, totalBytes / INTERVALS)) return table;
    const waypoint = this.#places.push(place) - 1;
    for (const [key, row] of table.changed) append(this.#versions, key, { waypoint, bytes: serialize(row) });
    return new TableAt(this.#versions, waypoint);
  }

  #progress(waypoint: number): FoldProgress {
    return { ...(this.#places[waypoint] as LogPosition), table: new TableAt(this.#versions, waypoint) };
  }
}

class TableAt extends Table {
  readonly #versions: Versions;
  readonly #waypoint: number;
  readonly #loaded = new Map<string, unknown>();

  constructor(versions: Versions, waypoint: number) {
    super();
    this.#versions = versions;
    this.#waypoint = waypoint;
  }

  override get(key: string): unknown {
    if (this.changed.has(key)) return this.changed.get(key);
    if (!this.#loaded.has(key)) {
      const version = this.#versions.get(key)?.findLast(({ waypoint }) => waypoint <= this.#waypoint);
      this.#loaded.set(key, version && deserialize(version.bytes));
    }
    return this.#loaded.get(key);
  }

  override rows(): Map<string, unknown> {
    const keys = [...this.#versions.keys(), ...this.changed.keys()];
    return new Map(keys.map((key) => [key, this.get(key)] as const).filter(([, row]) => row !== undefined));
  }
}
