// Connections, and what to do when one is lost. Every statement can be run twice with the effect of once.
import { unescape as unescapeUrl } from "node:querystring";
import { setTimeout } from "node:timers/promises";
import type pg from "pg";
import { CairnError, messageOf } from "../../../../projections/kernel/errors.js";
import { errnoOf } from "../file/disk.js";
import { CHANNEL, CREATE_TABLES, type SqlStatement, STATEMENTS } from "./schema.js";

type SqlRow = Record<string, unknown>;

export const LOCK_TIMEOUT = "55P03";
const NO_TABLE = "42P01";
/** A server that has answered before may be restarting. One that never has is more likely a wrong address. */
const RETRY_FOR_MS = { known: 30_000, unknown: 2000 };
const RETRY_MS = 50;
/** A writer or a subscription holds one connection while it borrows another, so a small pool could deadlock. */
const MAX_CONNECTIONS = 32;
/** A commit must be durable whatever the server's default is. The lock may time out, since safety does not need it. */
const SESSION = `
  SET lock_timeout = 250;
  SET default_transaction_isolation = 'read committed';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

/** A name that bundlers cannot follow, since `pg` is optional. */
const DRIVER = ["p", "g"].join("");

export class Database {
  readonly #url: string;
  readonly #prepared = new WeakSet<pg.PoolClient>();
  readonly #closing = new AbortController();
  #pool: Promise<pg.Pool> | undefined;
  #hasAnswered = false;

  constructor(url: string) {
    this.#url = url;
  }

  /** Null if the tables are not there yet. */
  query(statement: SqlStatement, values: readonly unknown[]): Promise<pg.QueryResult<SqlRow> | null> {
    return this.withRetries(() =>
      this.#borrow((client) => runStatement(client, statement, values)).catch((error) => {
        if (errnoOf(error) === NO_TABLE) return null;
        throw error;
      }),
    );
  }

  async createTables(): Promise<void> {
    await this.withRetries(() => this.#borrow((client) => client.query(CREATE_TABLES)));
  }

  /** Retries transient failures, for a limited time. */
  async withRetries<Result>(action: () => Promise<Result>): Promise<Result> {
    const began = performance.now();
    for (;;) {
      try {
        return await action();
      } catch (error) {
        if (error instanceof CairnError) throw error;
        const limitMs = this.#hasAnswered ? RETRY_FOR_MS.known : RETRY_FOR_MS.unknown;
        const isOver = this.#closing.signal.aborted || performance.now() - began > limitMs;
        if (isOver || !isTransient(error)) throw this.#unreachable(error);
        await setTimeout(RETRY_MS * (1 + Math.random()));
      }
    }
  }

  /** The caller releases it. */
  async connect(): Promise<pg.PoolClient> {
    this.#pool ??= this.#openPool();
    const client = await (await this.#pool).connect();
    if (this.#prepared.has(client)) return client;
    // The next query reports a lost connection. With no listener, the error would end the process.
    client.on("error", () => {});
    await client.query(SESSION).catch((error) => {
      client.release(true);
      throw error;
    });
    this.#prepared.add(client);
    this.#hasAnswered = true;
    return client;
  }

  /** Calls back for each notification, and with null whenever some may have been missed. Returns what stops it. */
  listen(onNotice: (payload: string | null) => void): () => void {
    const stop = new AbortController();
    const closing = this.#closing.signal;
    const session = async (): Promise<void> => {
      const client = await this.connect();
      const isOver = AbortSignal.any([stop.signal, closing]);
      const lost = new Promise((resolve) => {
        client.once("error", resolve).once("end", resolve);
        isOver.addEventListener("abort", resolve);
      });
      try {
        await client
          .on("notification", ({ payload }) => onNotice(payload ?? null))
          .query(`LISTEN ${CHANNEL}`);
        onNotice(null);
        if (!isOver.aborted) await lost;
      } finally {
        client.release(true);
      }
    };
    void (async () => {
      while (!stop.signal.aborted && !closing.aborted) await session().catch(() => setTimeout(4 * RETRY_MS));
    })();
    return () => stop.abort();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const pool = await this.#pool?.catch(() => undefined);
    this.#pool = undefined;
    await pool?.end();
  }

  async #borrow<Result>(use: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await this.connect();
    try {
      const result = await use(client);
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  async #openPool(): Promise<pg.Pool> {
    const driver = await import(DRIVER).catch((cause) => {
      throw new CairnError(
        "LEDGER_UNREACHABLE",
        "PostgreSQL needs the package pg.",
        "Install it beside cairnlog: npm install pg",
        cause,
      );
    });
    const { Pool } = driver.default as typeof pg;
    return new Pool({
      connectionString: this.#url,
      max: MAX_CONNECTIONS,
      connectionTimeoutMillis: 5000,
      query_timeout: RETRY_FOR_MS.known / 2,
      keepAlive: true,
      allowExitOnIdle: true,
    }).on("error", () => {});
  }

  /** The driver's error is not kept as the cause, since it can hold the connection string. */
  #unreachable(error: unknown): CairnError {
    const message = secretsOfUrl(this.#url).reduce(
      (text, secret) => text.replaceAll(secret, "…"),
      messageOf(error) || `${errnoOf(error)}`,
    );
    return new CairnError(
      "LEDGER_UNREACHABLE",
      `PostgreSQL failed: ${message}.`,
      "Check the connection string, and that the server is running.",
    );
  }
}

/** What must never be stored or shown: a connection string, and the password in it. Longest first. */
export function secretsOfUrl(url: string): string[] {
  const password = /:\/\/[^:/@]*:(.+)@|[?&]password=([^&]+)/.exec(url)?.slice(1).find(Boolean);
  return password === undefined ? [url] : [url, password, unescapeUrl(password)];
}

export function runStatement(
  client: pg.PoolClient,
  statement: SqlStatement,
  values: readonly unknown[],
): Promise<pg.QueryResult<SqlRow>> {
  return client.query({ name: `cairn_${statement}`, text: STATEMENTS[statement], values: [...values] });
}

/** The network's errors, the driver's own, and SQLSTATE classes for connections, shutdowns, limits and waits. */
function isTransient(error: unknown): boolean {
  const code = errnoOf(error);
  if (code === undefined) return /connection|timeout|terminated/i.test(messageOf(error));
  return /^(?:E(?:CONN|PIPE|TIMEDOUT|NOENT|HOST|NET)|08|57P0|53300|55P03|40P01)/.test(code);
}
