import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { postgresStore } from "../../src/sdk/postgres.js";
import { storeContract } from "../../src/sdk/testing.js";
import { amounts, collect, deposit, open } from "../support/ledgers.js";
import { lacksPostgres, PASSWORD, startPostgres } from "../support/postgres.mjs";
import {
  CLI,
  chainFile,
  everythingUnder,
  PACKAGE_ROOT,
  Project,
  scratchFolder,
  startNode,
} from "../support/scratch.js";

describe.skipIf(lacksPostgres)("PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  let ledgers = 0;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.stop());

  const newName = () => `ledger ${++ledgers}`;
  const envOf = (ledger, url = server.url) => ({
    env: { ...process.env, CAIRN_URL: url, CAIRN_LEDGER: ledger },
  });

  function storeOf(ledger, url = server.url) {
    const store = postgresStore({ url, ledger, dir: scratchFolder() });
    onTestFinished(() => store.close());
    return store;
  }

  async function sql(text, values) {
    const client = new pg.Client(server.url);
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }

  test.each(storeContract(() => storeOf(newName())))("$name", ({ run }) => run());

  test("ledgers in one database are apart, and machines share both logs of each", async () => {
    const name = newName();
    const [here, there, other] = await Promise.all(
      [name, name, newName()].map((ledger) => open({ store: storeOf(ledger) })),
    );
    await here.append([deposit("a", 1)]);
    await here.append([{ type: "pinged", data: { amount: 2 } }]);
    expect(
      await Promise.all([here, there, other].map((ledger) => amounts(ledger.read({ log: "all" })))),
    ).toEqual([[1, 2], [1, 2], []]);
  });

  test("sixteen writer processes lose, double and refuse nothing while the server crashes", {
    timeout: 240_000,
  }, async () => {
    const name = newName();
    const writers = Array.from({ length: 16 }, (_, index) =>
      startNode([join(PACKAGE_ROOT, "test/support/writer.mjs"), scratchFolder(), `w${index}`], envOf(name)),
    );
    const allWrite = () =>
      Promise.all(writers.map(({ child, done }) => Promise.race([once(child.stdout, "data"), done])));
    for (const _ of [1, 2]) await allWrite().then(server.restart);
    await allWrite();
    for (const { child } of writers) child.stdin.end();
    const results = await Promise.all(writers.map(({ done }) => done));
    expect(results.map(({ status, stderr }) => [status, stderr])).toEqual(Array(16).fill([0, ""]));

    const ledger = await open({ store: storeOf(name) });
    const acknowledged = results.flatMap(({ stdout }) => stdout.match(/^\S+/gm));
    expect((await collect(ledger.read())).map(({ data }) => data.text).sort()).toEqual(acknowledged.sort());
    expect(await ledger.verify()).toMatchObject({ ok: true, chains: [{ voidBytes: 0 }] });
  });

  test.each(["request", "answer"])(
    "a commit whose %s is lost with the connection is stored once",
    async (lost) => {
      let cuts = 0;
      const relay = createServer((near) => {
        const far = connect(server.port, "127.0.0.1");
        for (const [one, other] of [
          [near, far],
          [far, near],
        ])
          one.on("error", () => {}).on("close", () => other.end());
        far.pipe(near);
        near.on("data", (bytes) => {
          const isCut = bytes.includes("doomed") && cuts++ === 0;
          if (isCut) near.destroy();
          if (!isCut || lost === "answer") far.write(bytes);
        });
      }).listen(0, "127.0.0.1");
      onTestFinished(() => void relay.close());
      await once(relay, "listening");
      const ledger = await open({ store: storeOf(newName(), server.urlAt(relay.address().port)) });
      const { events } = await ledger.append([deposit("doomed", 1)]);
      await ledger.append([deposit("a", 2)]);
      expect(cuts).toBeGreaterThan(1);
      expect(await collect(ledger.read())).toMatchObject([events[0], { data: { amount: 2 } }]);
    },
  );

  test("a subscriber listens, and misses nothing across a restart", async () => {
    const name = newName();
    const [writer, store] = [await open({ store: storeOf(name) }), storeOf(name)];
    const live = (await open({ store })).subscribe({ after: null });
    for (const amount of [1, 2, 3]) {
      const next = live.next();
      if (amount === 2) await server.restart();
      await writer.append([deposit("a", amount)]);
      expect((await next).value.data.amount).toBe(amount);
    }
    const listener = new pg.Client(server.url);
    await listener.connect();
    onTestFinished(() => listener.end());
    await listener.query("LISTEN cairn");
    await Promise.all([once(listener, "notification"), writer.append([deposit("a", 4)])]);
    await expect
      .poll(() => sql("SELECT FROM pg_stat_activity WHERE query = 'LISTEN cairn'"), { timeout: 20_000 })
      .toHaveLength(2);
  });

  test("of machines that claim one task, exactly one gets it", async () => {
    const env = envOf(newName());
    const { id } = JSON.parse(new Project().run(["task", "add", "Only one", "--json"], env).stdout);
    const claims = ["a", "b", "c", "d"].map(
      (actor) =>
        startNode([CLI, "task", "claim", id, "--actor", actor], { ...env, cwd: scratchFolder() }).done,
    );
    expect((await Promise.all(claims)).map(({ status }) => status).sort()).toEqual([0, 1, 1, 1]);
  });

  test("a move there and back keeps every byte, and a checkpoint holds in both places", () => {
    const [home, away, env] = [Project.repository(), Project.repository(), envOf(newName())];
    const checkpoint = join(scratchFolder(), "checkpoint");
    for (const text of ["kept", "private"]) home.ok("note", text);
    home.ok("audit", "checkpoint", checkpoint);
    const bytes = readFileSync(chainFile(home.ledger));
    expect(
      [
        ["move", "postgres"],
        ["move", "postgres"],
      ].map((args) => home.run(args, env).stdout),
    ).toEqual([expect.stringContaining("2 events"), expect.stringContaining("0 events")]);
    expect(away.run(["verify", "--checkpoint", checkpoint], env).status).toBe(0);
    expect(away.run(["move", "files"], env).status).toBe(0);
    expect(readFileSync(chainFile(away.ledger))).toEqual(bytes);

    expect(home.run(["erase", "--text", "private", "--yes", "--reason", "r"], env).status).toBe(0);
    expect(away.run(["status"], env).status).toBe(0);
    expect(everythingUnder(home.ledger) + everythingUnder(away.ledger)).not.toContain("private");
    expect(away.json("verify", "--checkpoint", checkpoint)).toMatchObject({ ok: true, erased: 1 });
  });

  test("a row that is changed or deleted is damage, and can be repaired", async () => {
    const name = newName();
    const writer = await open({ store: storeOf(name) });
    for (const amount of [1, 2, 3, 4]) await writer.append([deposit(`row-${amount}`, amount)]);
    await writer.close();
    const ofLedger = "chain IN (SELECT id FROM cairn_chains WHERE ledger = $1)";
    await expect
      .poll(() => sql("SELECT FROM cairn_chains WHERE ledger = $1 AND witness LIKE '%04 %'", [name]))
      .toHaveLength(1);
    const ledger = await open({ store: storeOf(name) });
    for (const text of ["row-4", "row-2"]) {
      await sql(`DELETE FROM cairn_writes WHERE ${ofLedger} AND position($2 IN bytes) > 0`, [
        name,
        Buffer.from(text),
      ]);
      expect((await ledger.verify()).problems).toMatchObject([{ code: "LEDGER_DAMAGED" }]);
    }
    await ledger.audit.repair();
    await ledger.append([deposit("a", 5)]);
    expect(await amounts(ledger.read({ types: ["deposited"] }))).toEqual([1, 3, 5]);
  });

  test("the connection string reaches no event and no message", () => {
    const [project, env] = [new Project(), envOf(newName())];
    project.run(["note", `Use ${server.url}, with ${PASSWORD}`], env);
    expect(JSON.parse(project.run(["log", "--json"], env).stdout).events[0].data.text).toBe(
      "Use [redacted:secret], with [redacted:secret]",
    );
    for (const url of [
      server.url.replace("only", "wrong"),
      `${server.url}?ssl=true`,
      `x${server.url}`,
      server.url.replace("127.0.0.1", "["),
    ]) {
      const { status, stdout, stderr } = project.run(["status", "--json"], envOf("any", url));
      expect(status).toBeGreaterThan(1);
      expect(stdout + stderr).not.toMatch(/scratch|INTERNAL/);
    }
  });

  test("closing a ledger ends its wait for a server that has gone", async () => {
    const sockets = [];
    let isAway = false;
    const relay = createServer((near) => {
      sockets.push(near.on("error", () => {}));
      if (isAway) near.destroy();
      else near.pipe(connect(server.port, "127.0.0.1").on("error", () => {})).pipe(near);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void [relay.close(), vi.unstubAllEnvs()]);
    await once(relay, "listening");
    vi.stubEnv("CAIRN_URL", server.urlAt(relay.address().port));
    const ledger = await open({ dir: scratchFolder() });
    await ledger.head();

    isAway = true;
    for (const socket of sockets) socket.destroy();
    const reading = ledger.head().catch(({ code }) => code);
    await expect.poll(() => sockets.length).toBeGreaterThan(3);
    await ledger.close();
    const attempts = sockets.length;
    expect(await reading).toBe("LEDGER_UNREACHABLE");
    expect(sockets.length).toBeLessThanOrEqual(attempts + 2);
  });

  test.each(["work", "activity"])(
    "an erasure in the %s log leaves no words, and the other snapshots of both stores",
    (log) => {
      const [project, env] = [Project.repository(), envOf(newName())];
      const run = (...args) => project.run(args, env).stdout;
      const hook = (fields) =>
        project.run(["hook", "claude"], {
          ...env,
          input: JSON.stringify({ session_id: "s", cwd: project.root, ...fields }),
        });
      run("start", "--goal", "Kept");
      hook({ hook_event_name: "UserPromptSubmit", prompt: "Private activity" });
      for (let count = 0; count < 30; count++)
        hook({ hook_event_name: "UserPromptSubmit", prompt: `${count} `.repeat(900) });
      run("note", "Long. ".repeat(9000));
      run("handoff", "--summary", "Private work", "--next", "Rest");
      run("note", "Longer. ".repeat(7000));
      run("resume");
      hook({ hook_event_name: "SessionStart" });
      const folds = () =>
        readdirSync(join(project.ledger, "cache"))
          .flatMap((name) => /^work\.\d+\.([0-9a-f]{16}.*)/.exec(name)?.[1] ?? [])
          .sort();
      const before = folds();
      expect(new Set(before.map((name) => name.includes(".")))).toEqual(new Set([true, false]));
      expect(everythingUnder(join(project.ledger, "cache"))).toContain(`Private ${log}`);

      const { events } = JSON.parse(run("erase", "--text", `Private ${log}`, "--json"));
      expect(run("erase", events[0].id, "--reason", "Asked to")).toMatch(/^Erased/);
      expect(everythingUnder(project.ledger)).not.toContain(`Private ${log}`);
      expect(folds()).toEqual(before);
      expect(JSON.parse(run("verify", "--json"))).toMatchObject({ ok: true, erased: 1 });
    },
  );

  test("a hook records and briefs with the server out of reach", () => {
    const [project, name] = [Project.repository(), newName()];
    project.run(["start", "--goal", "Kept in the database"], envOf(name));
    const payload = {
      hook_event_name: "SessionStart",
      session_id: "s",
      source: "compact",
      cwd: project.root,
    };
    const hook = project.run(["hook", "claude"], {
      ...envOf(name, server.url.replace("only", "wrong")),
      input: JSON.stringify(payload),
    });
    expect(hook).toMatchObject({
      status: 0,
      stderr: "",
      stdout: expect.stringContaining("Kept in the database"),
    });
    expect(existsSync(join(project.ledger, "activity"))).toBe(true);
  });
});
