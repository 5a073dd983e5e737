// The simulated machine that the engine is given: its disk, clock, timers, randomness and lock.
import * as fs from "./fs.js";
import { world } from "./world.js";

const EPOCH_MS = Date.UTC(2027, 0, 2);

const host = {
  now: () => Math.floor(EPOCH_MS + world.now + world.current.clockError),
  steadyNow: () => world.now,
  randomInt: (limit) => world.random.below(limit),
  sleep: (delayMs = 0) => new Promise((resolve) => world.later(delayMs, resolve)),
  defer: (delayMs, action) => world.later(delayMs, action),
  // These are low, so that a ledger of a few events takes the paths of a large one.
  blockBytes: 2048,
  shortChainBytes: 1024,
  snapshotEveryBytes: 1024,
  lockWaitMs: 60,
  // A thread would read the real disk.
  threadBytes: Number.POSITIVE_INFINITY,
};

/** As `proper-lockfile`, but it may grant a lock that is held, or not work at all. */
const locker = {
  lockSync(path, { stale }) {
    const { faults, locks, random, now } = world;
    if (faults.lock === "absent" && world.note("absentLock")) throw new Error("There is no lock.");
    if (locks.has(path) && now - locks.get(path) < stale) {
      const isStolen = faults.lock === "ignored" || (faults.lock === "stolen" && random.chance(0.3));
      if (!isStolen) throw Object.assign(new Error("It is held."), { code: "ELOCKED" });
      world.note("stolenLock");
    }
    locks.set(path, now);
    return () => world.current.isAlive && locks.delete(path);
  },
};

/** Each process has a host name of its own, as containers on one volume do. */
export const machine = {
  fs,
  host,
  hostname: () => `host-${world.processes.indexOf(world.current)}`,
  loadLocker: async () => locker,
};
