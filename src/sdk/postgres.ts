/**
 * Keeps the work log in PostgreSQL, for agents on many machines. It needs the package `pg`.
 * @packageDocumentation
 */
import { DEFAULT_LEDGER, localStore } from "../engine/open.js";
import { overPostgres, type PostgresStore } from "../engine/stores/postgres/store.js";

export type { PostgresStore } from "../engine/stores/postgres/store.js";

export interface PostgresOptions {
  /** A connection string. It is never recorded or shown. */
  readonly url: string;
  /** Which of the database's ledgers. Defaults to "default". */
  readonly ledger?: string | undefined;
  /** The folder for activity, blobs and the cache. It is found as a ledger's folder is. */
  readonly dir?: string | undefined;
}

/** Pass it to `openLedger` as `store`. The first write creates the tables. */
export function postgresStore({ url, ledger = DEFAULT_LEDGER, dir }: PostgresOptions): PostgresStore {
  return overPostgres(url, ledger, localStore({ dir }));
}
