// Statements, and what to do when one fails. Each can be run twice with the effect of once, and none relies on the
// state of its session, so a pooler may give every transaction another connection.
import { unescape as unescapeUrl } from "node:querystring";
import { setTimeout } from "node:timers/promises";
import type pg from "pg";
import { CairnError, messageOf } from "../../../../projections/kernel/errors.js";
import { SYSTEM_HOST } from "../../host.js";
import { errnoOf } from "../file/errno.js";
import { ignore, ownSessions, QUERY_TIMEOUT_MS, type Server, SharedPool } from "./pool.js";
import { CREATE_TABLES, type SqlStatement, STATEMENTS, tryLock } from "./schema.js";

type SqlResult = pg.QueryResult<Record<string, unknown>>;

const NO_TABLE = "42P01";
const READ_ONLY = "25006";
const NO_PRIVILEGE = "42501";
/** A server that has answered before may be restarting. One that never has is more likely a wrong address. */
const RETRY_FOR_MS = { known: 2 * QUERY_TIMEOUT_MS, unknown: 2000 };
const RETRY_MS = 50;
const LOCK_POLL_MS = 5;

export class Database {
  readonly #server: Server;
  readonly #pending = new Set<Promise<unknown>>();
  #joined: SharedPool | undefined;
  #closings = 0;

  constructor(server: Server) {
    this.#server = server;
  }

  get #pool(): SharedPool {
    this.#joined ??= SharedPool.join(this.#server);
    return this.#joined;
  }

  /** Null if the tables are not there yet. */
  query(statement: SqlStatement, values: readonly unknown[]): Promise<SqlResult | null> {
    return this.withRetries((client) =>
      runStatement(client, statement, values).catch(async (error) => {
        if (errnoOf(error) !== NO_TABLE) throw error;
        const [hidden] = (await runStatement(client, "hiddenSchema", [])).rows;
        if (hidden === undefined) return null;
        const problem = `This role may not use the schema ${hidden.name}, which holds the ledger.`;
        throw new CairnError("LEDGER_UNREACHABLE", problem, "Grant it USAGE on that schema.");
      }),
    );
  }

  async createTables(): Promise<void> {
    await this.withRetries((client) => client.query(CREATE_TABLES));
  }

  /** Retries transient failures, for a limited time. */
  async withRetries<Result>(use: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const [began, pool, closings] = [performance.now(), this.#pool, this.#closings];
    for (;;) {
      try {
        return await pool.borrow(use);
      } catch (error) {
        if (error instanceof CairnError) throw error;
        // A server is read-only for a moment in a failover, and for good if it is a replica.
        const isKnown = pool.hasAnswered && errnoOf(error) !== READ_ONLY;
        const isLate = performance.now() - began > RETRY_FOR_MS[isKnown ? "known" : "unknown"];
        if (this.#closings > closings || isLate || !isTransient(error)) throw this.#failure(error);
        await setTimeout(RETRY_MS * (1 + Math.random()));
      }
    }
  }

  /** Asks other writers of a chain to wait, if that can be done soon. Returns what lets them go on. */
  async lock(id: number): Promise<() => void> {
    // Waiting on the server would take up the connections of a pooler, which the holder needs for its writes.
    for (const began = performance.now(); performance.now() - began < SYSTEM_HOST.lockWaitMs; ) {
      const unlock = await this.#tryLock(id);
      if (unlock !== null) return unlock;
      await setTimeout(LOCK_POLL_MS * (1 + Math.random()));
    }
    return ignore;
  }

  /** Null if another has the lock. If it cannot be asked for, the writer goes on without it. */
  #tryLock(id: number): Promise<(() => void) | null> {
    return new Promise((resolve) => {
      const holding = this.#pool.hold(async (client) => {
        const results = (await client.query(tryLock(id))) as unknown as SqlResult[];
        if (results.at(-1)?.rowCount === 1) await new Promise<void>((unlock) => resolve(unlock));
        await client.query("ROLLBACK");
        resolve(null);
      });
      void holding.catch(ignore).then(() => resolve(ignore));
    });
  }

  /** Runs a statement that nothing depends on, once. Only `close` waits for it. */
  send(statement: SqlStatement, values: readonly unknown[]): void {
    const sending = this.#joined?.borrow((client) => runStatement(client, statement, values)).catch(ignore);
    if (sending === undefined) return;
    this.#pending.add(sending);
    void sending.then(() => this.#pending.delete(sending));
  }

  listen(onNotice: (payload: string | null) => void): () => void {
    return this.#pool.listen(onNotice);
  }

  async close(): Promise<void> {
    const pool = this.#joined;
    this.#closings++;
    this.#joined = undefined;
    await Promise.all(this.#pending);
    await pool?.leave();
  }

  /** The driver's error is not kept as the cause, since it can hold the connection string. */
  #failure(error: unknown): CairnError {
    const message = secretsOf(this.#server).reduce(
      (text, secret) => text.replaceAll(secret, "…"),
      `PostgreSQL failed: ${messageOf(error) || errnoOf(error)}.`,
    );
    if (errnoOf(error) === READ_ONLY)
      return new CairnError("LEDGER_READ_ONLY", message, "Connect to the primary server.");
    const hint =
      errnoOf(error) === NO_PRIVILEGE
        ? "Grant this role the use of Cairn's tables, or the right to create them."
        : "Check the connection string, and that the server is running.";
    return new CairnError("LEDGER_UNREACHABLE", message, hint);
  }
}

/** Empty for a pool that was set up without one. */
export function urlOf(server: Server): string {
  return typeof server === "string" ? server : ((server as pg.Pool).options.connectionString ?? "");
}

/** What must never be stored or shown: a connection string, and the password in it. Longest first. */
export function secretsOf(server: Server): string[] {
  const url = urlOf(server);
  const password = /:\/\/[^:/@]*:(.+)@|[?&]password=([^&]+)/.exec(url)?.slice(1).find(Boolean);
  return password === undefined ? [url].filter(Boolean) : [url, password, unescapeUrl(password)];
}

export function runStatement(
  client: pg.PoolClient,
  statement: SqlStatement,
  values: readonly unknown[],
): Promise<SqlResult> {
  const name = ownSessions.has(client) ? `cairn_${statement}` : undefined;
  return client.query({ ...(name && { name }), text: STATEMENTS[statement], values: [...values] });
}

/** Whether the server declined a statement, which therefore changed nothing. */
export function isRefusal(error: unknown): boolean {
  return [READ_ONLY, NO_PRIVILEGE].includes(errnoOf(error) ?? "");
}

/** The network's errors, the driver's own, and SQLSTATE classes for connections, shutdowns, limits and waits. */
function isTransient(error: unknown): boolean {
  const code = errnoOf(error);
  if (code === undefined) return /connection|timeout|terminated/i.test(messageOf(error));
  return /^(?:E(?:CONN|PIPE|TIMEDOUT|NOENT|HOST|NET)|08|57P0|53300|55P03|40001|40P01|25006)/.test(code);
}
