// PostgreSQL as hosting providers set it up.
import { setTimeout } from "node:timers/promises";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { postgresStore } from "../../src/sdk/postgres.js";
import { never } from "../runtime/support.js";
import { amounts, deposit, open } from "../support/ledgers.js";
import { lacksPgBouncer, lacksPostgres, startPgBouncer, startPostgres } from "../support/postgres.mjs";
import { Project, scratchFolder } from "../support/scratch.js";
import { refusal } from "../team/support.js";

describe.skipIf(lacksPostgres)("a hosted database", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    server = await startPostgres({ tls: true });
  });
  afterAll(() => server.stop());

  function replica(url, ledger) {
    const store = postgresStore({ url, ledger, dir: scratchFolder() });
    onTestFinished(() => store.close());
    return open({ store });
  }

  async function sql(text, url = server.url) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  /** The address of a new database, which has no tables yet. */
  async function database(name) {
    await sql(`CREATE DATABASE ${name}`);
    return server.url.replace(/postgres$/, name);
  }

  const cairn = (url, ...args) => Project.repository().run(args, { env: { ...process.env, CAIRN_URL: url } });

  test.skipIf(lacksPgBouncer)(
    "behind PgBouncer, replicas run each step once, hear events, and leave no state",
    async () => {
      const { url, stop } = await startPgBouncer(server.port);
      onTestFinished(stop);
      const replicas = await Promise.all([1, 2, 3].map(() => replica(url, "pooled")));
      const heard = replicas[0].session.run("waiter", (run) => run.waitFor("paid", { types: ["deposited"] }));
      const ran = [];
      const race = async (ledger) => {
        for (let key = 0; key < 20; key++)
          await ledger
            .step(`${key}`, () => ran.push(key))
            .catch(({ code }) => expect(code).toBe("STEP_UNKNOWN"));
      };
      await Promise.all(replicas.map(race));
      expect(ran.sort((one, other) => one - other)).toEqual([...Array(20).keys()]);
      await replicas[1].step("large", () => "x".repeat(100_000));
      expect(await replicas[2].step("large", never)).toHaveLength(100_000);
      await replicas[1].append([deposit("a", 7)]);
      expect((await heard).data.amount).toBe(7);
      expect(cairn(url, "note", "Through the pooler")).toMatchObject({ status: 0, stderr: "" });
      expect(await replicas[2].verify()).toMatchObject({ ok: true });

      const state = `SELECT pg_sleep(0.1)::text AS slept,
      array(SELECT name FROM pg_settings WHERE source = 'session' AND name ~ 'timeout|commit') AS settings,
      array(SELECT name FROM pg_prepared_statements) AS prepared, array(SELECT pg_listening_channels()) AS channels`;
      const clean = [{ slept: "", settings: [], prepared: [], channels: [] }];
      expect(await Promise.all([sql(state, url), sql(state, url)])).toEqual([clean, clean]);
    },
  );

  test("sslmode=require encrypts, takes a self-signed certificate and prints nothing, and verify-full refuses it", async () => {
    const url = `${await database("secure")}?sslmode=require`;
    expect(cairn(url, "note", "Over TLS")).toMatchObject({ status: 0, stderr: "" });
    expect(await (await replica(url)).head()).not.toBeNull();
    const connections =
      "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE datname = 'secure'";
    expect(await sql(connections)).toEqual([{ ssl: true }]);
    const strict = await replica(url.replace("require", "verify-full"));
    await expect(strict.head()).rejects.toMatchObject(refusal("LEDGER_UNREACHABLE", /self.signed/));
  });

  test("a write waits out a server that is read-only for a moment, and is stored once", async () => {
    const url = await database("failover");
    await (await replica(url)).append([deposit("a", 1)]);
    await sql("ALTER DATABASE failover SET default_transaction_read_only = on");
    const ledger = await replica(`${url}?application_name=late`);
    expect(await ledger.head()).not.toBeNull();
    const writing = ledger.append([deposit("a", 2)]);
    expect(await Promise.race([writing, setTimeout(300, "waiting")])).toBe("waiting");
    await sql("ALTER DATABASE failover RESET default_transaction_read_only");
    await writing;
    expect(await amounts(ledger.read())).toEqual([1, 2]);
  });

  test("the release's tables get row-level security and a table of blobs at the next write", async () => {
    const url = await database("older");
    await (await replica(url)).append([deposit("a", 1)]);
    await sql("DROP TABLE cairn_blobs", url);
    for (const table of ["cairn_ledgers", "cairn_chains", "cairn_writes"])
      await sql(`DROP POLICY cairn ON ${table}; ALTER TABLE ${table} DISABLE ROW LEVEL SECURITY`, url);
    await (await replica(url)).append([deposit("a", 2)]);
    expect(
      await sql("SELECT FROM pg_tables WHERE tablename LIKE 'cairn%' AND rowsecurity", url),
    ).toHaveLength(4);
  });
});
