// `postgres-trial.ts URL CONTENDER LEDGER CALLERS BATCH SECONDS SEED` prints events a second, after a warm-up.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openLedger } from "../dist/lib/index.js";
import { postgresStore } from "../dist/lib/postgres.js";
import pg from "../node_modules/pg/esm/index.mjs";
import { batchesOf, notes } from "./data.ts";

const [url = "", contender, ledger, ...numbers] = process.argv.slice(2);
const [callers = 1, batch = 1, seconds = 1, seed = 1] = numbers.map(Number);
const batches = batchesOf(notes(20_000, seed), batch);
const dir = mkdtempSync(join(tmpdir(), "cairn-bench-"));

type Append = (events: ReturnType<typeof notes>) => Promise<unknown>;

async function plainInsert(): Promise<Append> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query("CREATE TABLE IF NOT EXISTS plain (id bigserial PRIMARY KEY, event text)");
  return ([event]) =>
    client.query({
      name: "insert",
      text: "INSERT INTO plain (event) VALUES ($1)",
      values: [JSON.stringify(event)],
    });
}

const append: Append =
  contender === "insert"
    ? await plainInsert()
    : (await openLedger({ store: postgresStore({ url, ledger, dir }) })).append;

/** Processes that run side by side are timed over the same span of the clock. */
async function countUntil(end: number): Promise<number> {
  let count = 0;
  const caller = async (): Promise<void> => {
    while (Date.now() < end) await append(batches[count++ % batches.length] ?? []);
  };
  await Promise.all(Array.from({ length: callers }, caller));
  return count * batch;
}

const start = Number(process.env.BENCH_START ?? Date.now() + 1000);
await countUntil(start);
console.log((await countUntil(start + seconds * 1000)) / seconds);
rmSync(dir, { recursive: true });
process.exit();
