// One measurement in a process of its own: `trial.ts KIND CONTENDER DIR EVENTS BATCH SEED`. It prints one number.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { CONTENDERS, type ContenderName } from "./contenders.ts";
import { batchesOf, notes } from "./data.ts";

const [kind = "", name = "", dir = "", ...numbers] = process.argv.slice(2);
const [events = 0, batch = 1, seed = 1] = numbers.map(Number);

async function perSecond(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return events / ((performance.now() - began) / 1000);
}

async function append(callers: number): Promise<number> {
  const contender = await CONTENDERS[name as ContenderName](dir);
  const write = (batches: ReturnType<typeof notes>[]): Promise<unknown> =>
    Promise.all(
      Array.from({ length: callers }, async () => {
        for (let next = batches.pop(); next !== undefined; next = batches.pop()) await contender.append(next);
      }),
    );
  await write(batchesOf(notes(events / 5, seed + 1), batch));
  const batches = batchesOf(notes(events, seed), batch);
  const rate = await perSecond(() => write(batches));
  await contender.close();
  return rate;
}

async function fill(): Promise<number> {
  const contender = await CONTENDERS[name as ContenderName](dir);
  const pool = batchesOf(notes(Math.min(events, 100_000), seed), batch);
  for (let index = 0; index < events / batch; index++)
    await contender.append(pool[index % pool.length] ?? []);
  await contender.close();
  return events;
}

async function replay(): Promise<number> {
  const contender = await CONTENDERS[name as ContenderName](dir);
  const rate = await perSecond(async () => assert(((await contender.replay?.()) ?? 0) > events * 180));
  await contender.close();
  return rate;
}

async function verify(): Promise<number> {
  const ledger = await (await import("../dist/lib/index.js")).openLedger({ dir });
  return perSecond(async () => assert.equal((await ledger.verify()).events, events));
}

function parse(): Promise<number> {
  return perSecond(async () => {
    const path = join(dir, "work", fs.readdirSync(join(dir, "work"))[0] as string);
    let parsed = 0;
    for (const line of fs.readFileSync(path, "utf8").split("\n"))
      if (line !== "" && JSON.parse(line)) parsed++;
    assert(parsed > events);
  });
}

async function peakMegabytes(work: () => Promise<unknown>): Promise<number> {
  await work();
  return process.resourceUsage().maxRSS / 1024;
}

const TRIALS: Record<string, () => Promise<number>> = {
  append: () => append(1),
  concurrent: () => append(64),
  fill,
  replay,
  verify,
  parse,
  "replay-memory": () => peakMegabytes(replay),
  "verify-memory": () => peakMegabytes(verify),
};

console.log(await TRIALS[kind]?.());
