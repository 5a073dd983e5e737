// `run.ts COUNT [FIRST_SEED] [SABOTAGE]` runs schedules on every core, and stops at the first that fails.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { buildSimulator } from "./build.js";

const [count = "1000000", firstSeed = "1", sabotage] = process.argv.slice(2);
const threads = Number(process.env.CAIRN_TEST_THREADS ?? availableParallelism());

const THREAD = `
  const { parentPort, workerData: { url, from, to, step } } = require("node:worker_threads");
  import(url).then(async ({ simulate }) => {
    for (let seed = from; seed < to; seed += step)
      parentPort.postMessage(await simulate(seed).then((struck) => ({ struck }), ({ stack }) => ({ seed, stack })));
  });`;

const folder = mkdtempSync(join(tmpdir(), "cairn-simulator-"));
const url = await buildSimulator(folder, sabotage);
const faults = {};
let passed = 0;

process.on("exit", (status) => {
  rmSync(folder, { recursive: true });
  if (status === 0) console.log(JSON.stringify({ passed, faults }));
});

function receive({ struck, seed, stack }) {
  if (struck === undefined) {
    console.error(`Seed ${seed} fails. To repeat it: npm run simulate -- 1 ${seed}\n${stack}`);
    process.exit(1);
  }
  for (const [fault, times] of Object.entries(struck)) faults[fault] = (faults[fault] ?? 0) + times;
  if (++passed % 50_000 === 0) console.error(`${passed} schedules have passed.`);
}

for (let thread = 0; thread < threads; thread++) {
  const workerData = {
    url,
    from: Number(firstSeed) + thread,
    to: Number(firstSeed) + Number(count),
    step: threads,
  };
  new Worker(THREAD, { eval: true, workerData, execArgv: [] }).on("message", receive);
}
