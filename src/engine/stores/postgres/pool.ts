// The connections to one database, which all of its ledgers in this process share.
import { setTimeout } from "node:timers/promises";
import type pg from "pg";
import { CairnError } from "../../../../projections/kernel/errors.js";
import { CHANNEL } from "./schema.js";

/** A `Pool` of the package `pg`. */
export interface PostgresPool {
  connect(): Promise<unknown>;
  readonly totalCount: number;
}

/** A connection string, or a pool that its owner closes. */
export type Server = string | PostgresPool;

/** Null says that some notifications may have been missed. */
type Listener = (payload: string | null) => void;

export const QUERY_TIMEOUT_MS = 15_000;
const MAX_CONNECTIONS = 10;
const RELISTEN_MS = 200;
/** A name that bundlers cannot follow, since `pg` is optional. */
const DRIVER = ["p", "g"].join("");

const shared = new Map<Server, SharedPool>();

/** Connections whose session on the server is Cairn's alone, and so can keep prepared statements. */
export const ownSessions: WeakSet<pg.PoolClient> = new WeakSet();

export class SharedPool {
  hasAnswered = false;
  readonly #server: Server;
  readonly #listeners = new Set<Listener>();
  #listening = new AbortController();
  #pool: Promise<pg.Pool> | undefined;
  #users = 0;
  #held = 0;

  private constructor(server: Server) {
    this.#server = server;
  }

  /** The caller must `leave` it. */
  static join(server: Server): SharedPool {
    const pool = shared.get(server) ?? new SharedPool(server);
    shared.set(server, pool);
    pool.#users++;
    return pool;
  }

  async leave(): Promise<void> {
    if (--this.#users > 0) return;
    shared.delete(this.#server);
    this.#listening.abort();
    if (typeof this.#server === "string") await (await this.#pool?.catch(() => undefined))?.end();
  }

  /** Lends a connection. One that has failed is not used again. */
  async borrow<Result>(use: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await (await this.#opened()).connect();
    this.hasAnswered = true;
    // The next query reports a lost connection. With no listener, the error would end the process.
    const isNew = client.listenerCount("error", ignore) === 0;
    if (isNew) client.on("error", ignore);
    try {
      if (isNew && typeof this.#server === "string" && (await isDirect(client))) ownSessions.add(client);
      const result = await use(client);
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  /** Like `borrow`, for long. It does nothing if half of the pool is held already, since holders also make queries. */
  async hold(use: (client: pg.PoolClient) => Promise<unknown>): Promise<void> {
    const { max = MAX_CONNECTIONS } = (await this.#opened()).options;
    if (2 * (this.#held + 1) > max) return;
    this.#held++;
    await this.borrow(use).finally(() => this.#held--);
  }

  /** All listeners share one connection. Returns what stops this one. */
  listen(listener: Listener): () => void {
    if (this.#listeners.add(listener).size === 1) {
      this.#listening = new AbortController();
      void this.#keepListening(this.#listening.signal);
    }
    return () => {
      if (this.#listeners.delete(listener) && this.#listeners.size === 0) this.#listening.abort();
    };
  }

  async #keepListening(signal: AbortSignal): Promise<void> {
    const tell: Listener = (payload) => {
      for (const listener of this.#listeners) listener(payload);
    };
    let isPooled = false;
    while (!signal.aborted && !isPooled) {
      await this.hold(async (client) => {
        // A pooler would lend the listening session to its other clients.
        isPooled = !(await isDirect(client));
        if (isPooled) return;
        await client.on("notification", ({ payload }) => tell(payload ?? null)).query(`LISTEN ${CHANNEL}`);
        tell(null);
        // It ends by failing, so that the pool drops a connection that still listens.
        signal.throwIfAborted();
        await new Promise((_, reject) => {
          client.once("error", reject).once("end", reject);
          signal.onabort = reject;
        });
      }).catch(ignore);
      await setTimeout(RELISTEN_MS, undefined, { signal }).catch(ignore);
    }
  }

  #opened(): Promise<pg.Pool> {
    const server = this.#server;
    this.#pool ??= typeof server === "string" ? openPool(server) : Promise.resolve(server as pg.Pool);
    return this.#pool;
  }
}

export function ignore(): void {}

/** A pooler greets its client with a process id of its own making. */
async function isDirect(client: pg.PoolClient & { readonly processID?: number }): Promise<boolean> {
  return (await client.query("SELECT pg_backend_pid() AS id")).rows[0].id === client.processID;
}

async function openPool(url: string): Promise<pg.Pool> {
  const driver = await import(DRIVER).catch((cause) => {
    throw new CairnError(
      "LEDGER_UNREACHABLE",
      "PostgreSQL needs the package pg.",
      "Install it beside cairnlog: npm install pg",
      cause,
    );
  });
  const { Pool } = driver.default as typeof pg;
  // For psql, `require` encrypts and checks no certificate. The driver agrees only when it is asked to.
  const isLikePsql = /[?&]sslmode=require\b/.test(url) && !url.includes("uselibpqcompat=");
  return new Pool({
    connectionString: isLikePsql ? `${url}&uselibpqcompat=true` : url,
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: 5000,
    query_timeout: QUERY_TIMEOUT_MS,
    keepAlive: true,
    allowExitOnIdle: true,
  }).on("error", ignore);
}
