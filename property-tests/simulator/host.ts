// Stands in for the clock, the timers, randomness and the lock.
import { world } from "./world.js";

export { hash, randomBytes } from "node:crypto";

const EPOCH_MS = Date.UTC(2027, 0, 2);

export const randomInt = (limit) => world.random.below(limit);
export const hostname = () => "simulated";
export const setTimeout = (delayMs = 0) => new Promise((resolve) => world.later(delayMs, resolve));
export const setImmediate = () => setTimeout();

export const simulated = {
  wallClock: () => Math.floor(EPOCH_MS + world.now + world.current.clockError),
  steadyClock: () => world.now,
  random: () => world.random.next(),
  setTimeout: (run, delayMs) => ({ unref: () => world.later(delayMs, run) }),
  clearTimeout: (cancel) => cancel?.(),
};

/** As `proper-lockfile`, but it may grant a lock that is held, or not work at all. */
export default {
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
