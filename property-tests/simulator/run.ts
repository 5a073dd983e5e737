import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";

const [count = "1000000", firstSeed = "1", sabotage] = process.argv.slice(2);
const threads = Number(process.env.CAIRN_TEST_THREADS ?? availableParallelism());

const THREAD = `
  const { parentPort, workerData: { url, from, to, step, sabotage } } = require("node:worker_threads");
  import("tsx/esm/api").then(({ register }) => register() && import(url)).then(async ({ simulate }) => {
    // The traces of expected errors cost a tenth of the time. A run of one seed has them.
    if (to - from > 1) Error.stackTraceLimit = 0;
    for (let seed = from; seed < to; seed += step)
      parentPort.postMessage(await simulate(seed, sabotage).then((struck) => ({ struck }), ({ stack }) => ({ seed, stack })));
  });`;

const url = new URL("schedule.ts", import.meta.url).href;
const faults = {};
let passed = 0;

process.on("exit", (status) => {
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
    sabotage,
  };
  new Worker(THREAD, { eval: true, workerData, execArgv: [] }).on("message", receive);
}
