// Prints a Markdown table of every row, or of the rows that are named: `npm run bench -- single verify`.
import { cpus } from "node:os";
import { cold } from "./cold.ts";
import { SEED } from "./measure.ts";
import { postgres, sync } from "./sharing.ts";
import { batches, concurrent, memory, replay, single, verify } from "./throughput.ts";

const ROWS: Record<string, () => unknown> = {
  single,
  concurrent,
  batches,
  replay,
  verify,
  cold,
  memory,
  sync,
  postgres,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS);
const unknown = names.find((name) => !(name in ROWS));
if (unknown !== undefined)
  throw new Error(`There is no row "${unknown}". Rows: ${Object.keys(ROWS).join(", ")}.`);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}, seed ${SEED}\n`);
console.log("| Work | Measured | Ratio and target |\n|---|---|---|");
for (const name of names) await ROWS[name]?.();
