import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { CairnSession } from "../../src/adapters/openai-agents/index.js";
import { postgresStore } from "../../src/sdk/postgres.js";
import { amounts, collect, deposit, open } from "../support/ledgers.js";
import { lacksPostgres, startPostgres } from "../support/postgres.mjs";
import { everythingUnder, PACKAGE_ROOT, Project, scratchFolder } from "../support/scratch.js";
import { refusal } from "../team/support.js";
import { ENDLESS_BURST, never } from "./support.js";

describe.skipIf(lacksPostgres)("a service on PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  let ledgers = 0;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.stop());

  const newName = () => `tenant ${++ledgers}`;
  const envOf = (ledger) => ({ env: { ...process.env, CAIRN_URL: server.url, CAIRN_LEDGER: ledger } });
  const large = "x".repeat(100_000);

  function replica(ledger, options = {}) {
    const place = options.pool ? {} : { url: server.url };
    const store = postgresStore({ ...place, ledger, dir: scratchFolder(), ...options });
    onTestFinished(() => store.close());
    return open({ store });
  }

  async function sql(text, values, url = server.url) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }

  const ofLedger = "IN (SELECT id FROM cairn_chains WHERE ledger = $1)";
  const storedText = async (ledger) =>
    Buffer.concat(
      (await sql(`SELECT bytes FROM cairn_writes WHERE chain ${ofLedger}`, [ledger])).map(
        ({ bytes }) => bytes,
      ),
    ).toString();

  /** Returns what puts a ledger's rows back as they are now. */
  async function backUp(ledger) {
    const copy = `backup_${ledgers}`;
    await sql(`CREATE TABLE ${copy} AS SELECT chain, start FROM cairn_writes`);
    return async () => {
      await sql(
        `DELETE FROM cairn_writes WHERE chain ${ofLedger} AND (chain, start) NOT IN (TABLE ${copy})`,
        [ledger],
      );
      await sql("UPDATE cairn_chains SET witness = NULL WHERE ledger = $1", [ledger]);
    };
  }

  const brief = (project, env) =>
    project.run(["hook", "claude"], {
      ...env,
      input: JSON.stringify({
        hook_event_name: "SessionStart",
        session_id: "s",
        source: "startup",
        cwd: project.root,
      }),
    }).stdout;

  test("replicas share steps, blobs, conversations and positions, write no file, and tenants share nothing", async () => {
    const [name, dir] = [newName(), scratchFolder()];
    vi.stubEnv("CAIRN_DIR", dir);
    onTestFinished(() => vi.unstubAllEnvs());
    const [one, two, other] = await Promise.all(
      [name, name, newName()].map((at) => replica(at, { dir: undefined })),
    );
    await one.step("k", () => large, { session: "chat" });
    await one.checkpoint.save({ state: { n: 1 }, session: "chat" });
    await new CairnSession(one, { sessionId: "c" }).addItems([{ role: "user", content: "Hi" }]);
    await one.append([deposit("a", 1)]);
    await one.consume("mailer", () => {}, { follow: false });

    expect(await two.step("k", never, { session: "chat" })).toBe(large);
    expect((await two.checkpoint.show({ session: "chat" })).state).toEqual({ n: 1 });
    expect(await new CairnSession(two, { sessionId: "c" }).getItems()).toHaveLength(1);
    await two.consume("mailer", never, { follow: false });
    expect(await collect(other.read({ log: "all" }))).toEqual([]);
    expect(await other.step("k", () => "its own", { session: "chat" })).toBe("its own");

    await two.erase({ session: "chat", reason: "asked" });
    expect(await sql("SELECT FROM cairn_blobs WHERE ledger = $1", [name])).toEqual([]);
    expect(readdirSync(dir)).toEqual([]);
  });

  test("a folder's steps reach the database, its agents' activity does not, and erasures reach both", async () => {
    const [project, name] = [Project.repository(), newName()];
    const prompt = {
      hook_event_name: "UserPromptSubmit",
      session_id: "s",
      prompt: "my prompt",
      cwd: project.root,
    };
    project.run(["hook", "claude"], { input: JSON.stringify(prompt) });
    const before = await open({ dir: project.ledger });
    for (const [key, result] of Object.entries({ large, gone: "first secret", later: "second secret" }))
      await before.step(key, () => result);
    await before.erase({ text: "first secret", reason: "asked", yes: true });

    const upgraded = await Promise.all([1, 2].map(() => replica(name, { dir: project.ledger })));
    for (const steps of await Promise.all(
      upgraded.map((one) => collect(one.read({ types: ["step.completed"] }))),
    ))
      expect(steps).toHaveLength(3);
    const diskless = await replica(name);
    expect(await diskless.step("large", never)).toBe(large);
    await expect(diskless.step("gone", never)).rejects.toMatchObject(refusal("NOT_FOUND"));
    expect(await storedText(name)).not.toContain("my prompt");
    expect(JSON.stringify(await collect(upgraded[0].read({ log: "activity" })))).toContain("my prompt");

    await diskless.erase({ text: "second secret", reason: "asked", yes: true });
    await (await replica(name, { dir: project.ledger })).erase({
      text: "my prompt",
      reason: "asked",
      yes: true,
    });
    expect(everythingUnder(project.ledger) + (await storedText(name))).not.toMatch(/ secret|my prompt/);
    for (const ledger of [before, diskless, upgraded[0]])
      expect(await ledger.verify()).toMatchObject({ ok: true, erased: 3 });
  });

  // The release wrote this folder, and was killed inside the step "refund". Never regenerate it.
  test.each(["is opened on", "runs cairn move in"])(
    "the release's steps are found once a program %s their folder",
    async (how) => {
      const [project, name] = [Project.repository(), newName()];
      cpSync(join(PACKAGE_ROOT, "test/fixtures/format-1/steps"), project.ledger, { recursive: true });
      if (how === "is opened on") await (await replica(name, { dir: project.ledger })).session.list();
      else expect(project.run(["move", "postgres"], envOf(name)).status).toBe(0);

      const diskless = await replica(name);
      const charge = (amount) => diskless.step("charge", never, { input: { amount } });
      expect(await charge(5)).toEqual({ receipt: 7, on: new Date(0) });
      await expect(charge(6)).rejects.toMatchObject(refusal("RUN_DIVERGED"));
      await diskless.session.run("order-1", async (run) => {
        expect(await run.turn.retry()).toMatchObject({ number: 1, attempt: 2 });
        expect(await run.step("notify", ({ attempt }) => attempt)).toBe(2);
        expect(await run.step("model", never, { idempotent: true })).toBe("x".repeat(66_000));
        for (const key of ["outer", "inner"]) expect(await run.step(key, never)).toBeUndefined();
        await expect(run.step("refund", never)).rejects.toMatchObject(refusal("STEP_UNKNOWN"));
        expect((await run.checkpoint.show()).state).toEqual({ cursor: 3 });
      });
      expect(await diskless.verify()).toMatchObject({ ok: true });
    },
  );

  test("a series of steps takes one statement for each commit", async () => {
    const pool = new pg.Pool({ connectionString: server.url });
    onTestFinished(() => pool.end());
    const statements = [];
    pool.on("connect", (client) => statements.push(vi.spyOn(client, "query").mock.calls));
    const store = postgresStore({ pool, ledger: newName(), dir: scratchFolder() });
    onTestFinished(() => store.close());
    const ledger = await open({ store: { ...store, host: ENDLESS_BURST } });
    await ledger.session.run("s", async (run) => {
      await run.step("first", () => 1);
      const before = statements.flat().length;
      for (let key = 0; key < 20; key++) await run.step(`${key}`, () => key);
      expect(statements.flat().length - before).toBe(40);
    });
  });

  test("a move to files takes the steps and their blobs along", async () => {
    const [project, name] = [Project.repository(), newName()];
    await (await replica(name)).step("k", () => large);
    expect(project.run(["move", "files"], envOf(name)).status).toBe(0);
    expect(await (await open({ dir: project.ledger })).step("k", never)).toBe(large);
    const both = await replica(name, { dir: project.ledger });
    expect(await collect(both.read({ types: ["step.completed"] }))).toHaveLength(1);
    expect(project.run(["move", "files"], envOf(newName())).stderr).toContain("another ledger");
  });

  test("a step in a folder that tenants shared is neither given to a second tenant nor run again", async () => {
    const dir = scratchFolder();
    await (await open({ dir })).step("k", () => "someone's");
    const [first, second] = [await replica(newName(), { dir }), await replica(newName(), { dir })];
    expect(await first.step("k", never)).toBe("someone's");
    await expect(second.step("k", never)).rejects.toMatchObject(refusal("STEP_UNKNOWN", /several ledgers/));
    await second.step.resolve({ key: "k", rerun: true });
    expect(await second.step("k", () => "its own")).toBe("its own");
  });

  test("a running replica notices a restore, even after another has written on", async () => {
    const name = newName();
    const ledger = await replica(name);
    await ledger.step("first", () => 1);
    const restore = await backUp(name);
    await ledger.step("refund", () => 2);
    await expect
      .poll(() => sql("SELECT FROM cairn_chains WHERE ledger = $1 AND witness LIKE '%05 %'", [name]))
      .toHaveLength(1);
    await restore();
    await expect(ledger.step("refund", never)).rejects.toMatchObject(refusal("LEDGER_DAMAGED"));
    const fresh = await replica(name);
    for (const key of ["a", "b"]) await fresh.step(key, () => 3);
    await expect(ledger.step("refund", never)).rejects.toMatchObject(refusal("LEDGER_DAMAGED"));
  });

  test("a command notices a restore, and after a repair hooks follow the database again", async () => {
    const [project, name] = [Project.repository(), newName()];
    const run = (...args) => project.run(args, envOf(name));
    run("note", "one");
    const restore = await backUp(name);
    run("note", "two");
    await restore();
    expect([run("note", "three").status, run("verify").stdout]).toEqual([
      3,
      expect.stringContaining("acknowledged"),
    ]);
    expect([run("audit", "repair"), run("note", "three"), run("verify")].map(({ status }) => status)).toEqual(
      [0, 0, 0],
    );
    expect(brief(project, envOf(name))).toContain("three");
  });

  test("each ledger has a local copy of its own, and erasing by text searches it", () => {
    const [project, one, other] = [Project.repository(), envOf(newName()), envOf(newName())];
    project.ok("note", "Private Words");
    project.run(["note", "Private Words again"], one);
    const erased = project.run(["erase", "--text", "Private Words", "--yes", "--reason", "r", "--json"], one);
    expect(JSON.parse(erased.stdout).events).toHaveLength(2);
    expect(everythingUnder(project.ledger)).not.toContain("Private Words");

    project.run(["note", "client X"], one);
    project.run(["note", "client Y"], other);
    project.run(["move", "postgres"], other);
    expect(brief(project, other)).toContain("client Y");
    expect(brief(project, other) + project.run(["log"], other).stdout).not.toContain("client X");
  });

  test.each([1, 4])("twenty ledgers share a caller's pool of %i, and leave no state on it", async (max) => {
    const pool = new pg.Pool({ connectionString: server.url, max });
    onTestFinished(() => pool.end());
    const names = Array.from({ length: 10 }, newName);
    const all = await Promise.all([...names, ...names].map((name) => replica(name, { pool })));
    const heard = all.map((ledger) => ledger.subscribe({ after: null }).next());
    await Promise.all(
      all.map(async (ledger) => {
        for (const amount of [1, 2, 3]) await ledger.append([deposit("a", amount)]);
      }),
    );
    await Promise.all(heard);
    expect((await amounts(all[0].read())).sort()).toEqual([1, 1, 2, 2, 3, 3]);
    const { rows } = await pool.query(
      "SELECT current_setting('lock_timeout') AS timeout, (SELECT count(*) FROM pg_prepared_statements) AS prepared",
    );
    expect(rows).toEqual([{ timeout: "0", prepared: "0" }]);
  });

  test("roles: the web's see no row, one without USAGE is told so, and a read-only one records nothing", async () => {
    const name = newName();
    await sql(
      `CREATE SCHEMA kept; CREATE ROLE anon LOGIN PASSWORD 'made-up'; CREATE ROLE app LOGIN PASSWORD 'made-up'`,
    );
    const urlOf = (role, more = "") =>
      `${role ? server.url.replace(/\/\/.*@/, `//${role}:made-up@`) : server.url}?options=-csearch_path%3Dkept${more}`;
    await (await replica(name, { url: urlOf() })).append([deposit("a", 1)]);
    const app = await replica(name, { url: urlOf("app") });
    await expect(app.head()).rejects.toMatchObject(refusal("LEDGER_UNREACHABLE", /schema kept/));

    await sql("GRANT USAGE ON SCHEMA kept TO anon, app; GRANT ALL ON ALL TABLES IN SCHEMA kept TO anon, app");
    await app.append([deposit("a", 2)]);
    expect(await sql("TABLE cairn_writes", [], urlOf("anon"))).toEqual([]);
    const reader = await replica(name, { url: urlOf("app", "%20-cdefault_transaction_read_only%3Don") });
    await expect(reader.append([deposit("a", 3)])).rejects.toMatchObject(refusal("LEDGER_READ_ONLY"));
    expect(await amounts(reader.read())).toEqual([1, 2]);
  });
});
