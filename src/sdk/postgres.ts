/**
 * Keeps a ledger in PostgreSQL, for agents and services on many machines. It needs the package `pg`.
 * @packageDocumentation
 */
import { CairnError } from "../../projections/kernel/errors.js";
import { requireOptions } from "../engine/arguments.js";
import { DEFAULT_LEDGER, locator } from "../engine/open.js";
import type { PostgresPool } from "../engine/stores/postgres/pool.js";
import { overPostgres, type PostgresStore } from "../engine/stores/postgres/store.js";

export type { PostgresPool } from "../engine/stores/postgres/pool.js";
export type { PostgresStore } from "../engine/stores/postgres/store.js";

export interface PostgresOptions {
  /** A connection string. It is never recorded or shown. Stores with the same one share their connections. */
  readonly url?: string | undefined;
  /** Your own pool, in place of `url`. Cairn never ends it. */
  readonly pool?: PostgresPool | undefined;
  /** Which of the database's ledgers. Defaults to "default". */
  readonly ledger?: string | undefined;
  /** A folder for the cache and coding agents' activity. Without one, the cache is in memory. */
  readonly dir?: string | undefined;
}

/** Pass it to `openLedger` as `store`. The first write creates the tables. */
export function postgresStore(options: PostgresOptions): PostgresStore {
  requireOptions("postgresStore", options);
  const { url, pool, ledger = DEFAULT_LEDGER, dir } = options;
  const server = url ?? pool;
  if (server === undefined || (url !== undefined && pool !== undefined))
    throw new CairnError(
      "INVALID_CONFIG",
      "A store in PostgreSQL needs either url or pool.",
      "Give one of them.",
    );
  return overPostgres(server, {
    ledger,
    locate: locator({ dir }),
    keeps: dir === undefined ? "nothing" : "cache",
    localTypes: async () => (await import("../operation/context.js")).localTypes(),
  });
}
