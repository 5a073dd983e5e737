// The clock, timers and randomness that the engine runs on. A simulator passes its own, through the store.
import { randomInt } from "node:crypto";
import * as timers from "node:timers/promises";

export interface Host {
  /** Milliseconds since 1970. */
  now(): number;
  /** Milliseconds on a clock that never jumps. */
  steadyNow(): number;
  randomInt(limit: number): number;
  /** With no delay, it waits for one turn of the event loop. */
  sleep(delayMs?: number): Promise<void>;
  /** Runs `action` later, unless the process has ended. Returns a function that cancels it. */
  defer(delayMs: number, action: () => void): () => void;
  /** How much of a chain is scanned at a time. */
  readonly blockBytes: number;
  /** With this much of a chain left to read, a thread that checks its seals saves more than it costs to start. */
  readonly threadBytes: number;
  /** A chain this short is read whole: that costs about a millisecond, and finds damage before a write. */
  readonly shortChainBytes: number;
  /** A tail this long takes about as long to replay as a snapshot takes to write. */
  readonly snapshotEveryBytes: number;
  /** How long a writer waits for the lock before it goes ahead without it. */
  readonly lockWaitMs: number;
}

export const SYSTEM_HOST: Host = {
  now: () => Date.now(),
  // The first use of `performance` loads a dozen modules.
  steadyNow: () => process.uptime() * 1000,
  randomInt: (limit) => randomInt(limit),
  sleep: (delayMs) => (delayMs === undefined ? timers.setImmediate() : timers.setTimeout(delayMs)),
  defer: (delayMs, action) => {
    const timer = setTimeout(action, delayMs).unref();
    return () => clearTimeout(timer);
  },
  blockBytes: 96 * 1024,
  threadBytes: 32 * 1024 * 1024,
  shortChainBytes: 128 * 1024,
  snapshotEveryBytes: 48 * 1024,
  lockWaitMs: 250,
};
