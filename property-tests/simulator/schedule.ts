// One run: a seed picks the faults, the processes, their programs and the order of their steps.

import { entryAt } from "./fs.js";
import { judge, judgeWitness, judgeWrites } from "./judge.js";
import { excusing, openJournal, PROGRAMS, Record, readAll } from "./programs.js";
import { SABOTAGE } from "./sabotage.js";
import { simulateTeam } from "./team.js";
import { NO_FAULTS, newWorld } from "./world.js";

/** A run of several clones costs as much as fifteen others, so only this share of seeds give one. */
const SEEDS_PER_TEAM = 100;

/** Each run leaves some faults out, since one that always strikes would hide the others. */
function faultsFrom({ pick }) {
  return {
    switch: pick([0.1, 0.5, 1]),
    preempt: pick([0, 0.05, 0.3]),
    pause: pick([0, 0.02, 0.1]),
    kill: pick([0, 0, 0.002, 0.01]),
    powerCut: pick([0, 0, 0.001, 0.004]),
    diskFull: pick([0, 0, 0.02, 0.1]),
    failedSync: pick([0, 0, 0.02, 0.15]),
    clockJump: pick([0, 0.05]),
    lock: pick(["sound", "stolen", "absent", "ignored"]),
  };
}

/** Throws if a guarantee is broken. Returns how often each fault struck. */
export async function simulate(seed, sabotage) {
  const world = newWorld(seed);
  const faults = faultsFrom(world.random);
  if (seed % SEEDS_PER_TEAM > 0 && !SABOTAGE[sabotage]?.remote)
    await simulateFolder(world, faults, SABOTAGE[sabotage]);
  else
    await simulateTeam(
      { ...NO_FAULTS, switch: faults.switch / 10, kill: faults.kill / 10 },
      SABOTAGE[sabotage],
    );
  return world.struck;
}

/** A few processes that share one folder, and perhaps a copy of it. */
async function simulateFolder(world, faults, sabotage) {
  const { random } = world;
  const records = [new Record("/ledger")];
  world.log = random.chance(0.25) ? "activity" : "work";
  const programs = Object.values(PROGRAMS).filter((program) =>
    program === PROGRAMS.prune ? world.log === "activity" : program === PROGRAMS.append || random.chance(0.7),
  );
  let marks = 0;

  const start = (record, main) =>
    world.spawn((process) =>
      main({ journal: openJournal(record.folder, sabotage), record, process, nextMark: () => `m${++marks}` }),
    );
  const quietly = (record, main) => {
    start(record, main);
    return world.run();
  };
  const work = async (context) => {
    for (let steps = 1 + random.below(3); steps > 0 && context.process.isAlive; steps--)
      await excusing(random.pick(programs)(context));
  };

  world.faults = faults;
  for (let round = 0; round < 2; round++) {
    for (let count = 2 + random.below(2); count > 0; count--) start(random.pick(records), work);
    await world.run();
    if (round === 0 && entryAt("/ledger") && random.chance(0.15) && world.note("copiedFolder")) {
      world.root.seen.set("copy", entryAt("/ledger").copy());
      world.root.stored.set("copy", entryAt("/copy"));
      records.push(records[0].copyTo("/copy"));
    }
    if (random.chance(0.4) && world.note("powerCut")) world.cutPower();
  }

  world.faults = NO_FAULTS;
  for (const record of records) await quietly(record, judge);
  if (records.length > 1 && world.log === "work")
    await quietly(records[0], (context) => judgeMerged(context, records[1]));
  await quietly(records[0], judgeWitness);
}

/** The copy wrote chains of its own, so bringing them back loses nothing from either side. */
async function judgeMerged({ journal, record }, copy) {
  const work = entryAt("/ledger/work").seen;
  for (const [name, file] of entryAt("/copy/work").seen) if (!work.has(name)) work.set(name, file.copy());
  const events = await readAll(journal);
  for (const side of [record, copy]) judgeWrites(side, events, false);
}
