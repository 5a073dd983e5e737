import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { collect } from "../support/ledgers.js";
import { lacksPostgres, startPostgres } from "../support/postgres.mjs";
import { everythingUnder } from "../support/scratch.js";
import { OUTPUT, oneTurn, TEN, Worker } from "./support.js";

describe.skipIf(lacksPostgres)("pruning PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.stop());

  async function rowsHolding(text) {
    const client = new pg.Client(server.url);
    await client.connect();
    const sql = `SELECT FROM (SELECT bytes FROM cairn_writes UNION ALL SELECT bytes FROM cairn_blobs) rows
      WHERE position($1 IN bytes) > 0`;
    return (await client.query(sql, [Buffer.from(text)]).finally(() => client.end())).rowCount;
  }
  const sessionsOf = async (worker) =>
    (await worker.use((ledger) => ledger.session.list())).sessions.map(({ id }) => id).sort();

  test("the database and this machine's folder are pruned, and another machine goes on", async () => {
    const options = { url: server.url, ledger: "shared" };
    const [here, there] = [new Worker(options), new Worker(options)];
    await there.prompt("theirs", "<on the other machine>");
    await oneTurn(there, "done");
    await oneTurn(there, "running", { ends: false });
    const ids = await here.checkAll(TEN);
    await here.prompt("old", "<old prompt>");
    here.daysAhead = there.daysAhead = 31;
    await here.prompt("new", "<new prompt>");
    expect([await rowsHolding("for done"), await rowsHolding("word0 passed")]).toEqual([1, 1]);

    await here.prune({ runs: true });
    for (const gone of ["for done", "donedone", "word0 passed", "prompt>"])
      expect(await rowsHolding(gone)).toBe(0);
    expect(everythingUnder(here.project.ledger)).not.toMatch(/<old prompt>|word0 passed/);
    await expect(there.output(ids[0])).rejects.toThrow(/was pruned/);
    expect(await there.output(ids[9])).toBe(OUTPUT("word9"));
    await oneTurn(there, "later");
    expect([await here.prompts(), await there.prompts()]).toEqual([
      ["<new prompt>"],
      ["<on the other machine>"],
    ]);
    for (const worker of [here, there]) {
      expect(await sessionsOf(worker)).toEqual(["later", "running"]);
      expect(await worker.verify()).toMatchObject({ ok: true, warnings: [], prunings: [{}] });
    }
    expect(here.project.cairn("verify").status).toBe(0);
  });

  test("what a folder held before it moved is pruned on both sides, and what it adds later is still copied", async () => {
    const worker = new Worker();
    const moved = Object.assign(new Worker({ url: server.url, ledger: "moved" }), {
      project: worker.project,
    });
    await oneTurn(worker, "early");
    await oneTurn(worker, "unfinished", { ends: false });
    expect(await sessionsOf(moved)).toEqual(["early", "unfinished"]);
    worker.daysAhead = moved.daysAhead = 31;
    await moved.prune({ runs: true });
    await oneTurn(worker, "late");
    expect(await sessionsOf(moved)).toEqual(["late", "unfinished"]);
    expect(await sessionsOf(new Worker(moved.options))).toEqual(["late", "unfinished"]);
    expect(await rowsHolding("for early")).toBe(0);
  });

  test("writers that keep going lose nothing, and no write fails", async () => {
    const options = { url: server.url, ledger: "busy" };
    const [pruner, writer] = [new Worker(options), new Worker(options)];
    await writer.use(
      async (ledger) => {
        let [steps, isPruning] = [0, true];
        const stepping = (async () => {
          while (isPruning) await ledger.step(`step ${steps}`, () => steps++);
        })();
        for (const session of ["a", "b", "c"]) {
          await oneTurn(pruner, session);
          expect((await pruner.prune({ olderThanDays: 0, runs: true })).activity.count).toBeGreaterThan(0);
        }
        isPruning = false;
        await stepping;
        expect(await collect(ledger.read({ types: ["step.completed"] }))).toHaveLength(steps);
      },
      { session: "steps" },
    );
  });
});
