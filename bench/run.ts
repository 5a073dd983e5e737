// Prints a Markdown table of every row, or of the rows that are named: `npm run bench -- single verify`.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";
import { cold, start } from "./cold.ts";
import { SEED } from "./measure.ts";
import { postgres, sync } from "./sharing.ts";
import { batches, concurrent, memory, replay, single, verify } from "./throughput.ts";

/** A script that prints its own rows. */
const apart =
  (script: string, ...args: readonly string[]) =>
  (): unknown =>
    execFileSync(process.execPath, [...process.execArgv, join(import.meta.dirname, script), ...args], {
      env: { ...process.env, BENCH_SEED: String(SEED) },
      stdio: "inherit",
    });

const ROWS: Record<string, () => unknown> = {
  single,
  concurrent,
  batches,
  replay,
  verify,
  session: apart("streams.ts", "session"),
  subscribers: apart("streams.ts", "subscribers"),
  "slow-disk": apart("streams.ts", "slowDisk"),
  start,
  cold,
  chains: apart("chains.ts"),
  memory,
  sync,
  postgres,
  storm: apart("storm.ts"),
  hooks: apart("agents.ts", "hooks"),
  import: apart("agents.ts", "import"),
  recall: apart("recall.ts"),
  runtime: apart("runtime.ts"),
  steps: apart("steps.ts"),
  langgraph: apart("langgraph.ts"),
  graph: apart("graph.ts"),
  context: apart("context.ts"),
  viewer: apart("viewer.ts"),
  wide: apart("wide.ts"),
  year: apart("year.ts"),
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS);
const unknown = names.find((name) => !(name in ROWS));
if (unknown !== undefined)
  throw new Error(`There is no row "${unknown}". Rows: ${Object.keys(ROWS).join(", ")}.`);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, seed ${SEED}\n`);
console.log("| Work | Measured | Ratio and target |\n|---|---|---|");
for (const name of names) await ROWS[name]?.();
