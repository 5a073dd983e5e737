// A courtesy between writers. A lock can be stolen or left behind, so the fence is what keeps a log safe.
import { setTimeout } from "node:timers/promises";
import { errnoOf } from "./disk.js";

const PATIENCE_MS = 250;
const LONGEST_POLL_MS = 10;
const STALE_MS = 2000;

type Locker = typeof import("proper-lockfile");
let loading: Promise<Locker> | undefined;

async function loadLocker(): Promise<Locker> {
  const { default: locker } = await import("proper-lockfile");
  // Its exit hook would end the process on SIGXFSZ. Node ignores that signal, so that the write fails instead.
  process.on("SIGXFSZ", () => {});
  return locker;
}

/** Returns a function that releases the lock, or null after waiting long enough to go ahead without it. */
export async function lock(path: string): Promise<(() => void) | null> {
  loading ??= loadLocker();
  const { lockSync } = await loading;
  const options = { lockfilePath: path, realpath: false, stale: STALE_MS, onCompromised: (): void => {} };
  const deadline = performance.now() + PATIENCE_MS;
  do {
    try {
      return releaseQuietly(lockSync(path, options));
    } catch (error) {
      if (errnoOf(error) !== "ELOCKED") return null;
    }
    await setTimeout(1 + Math.random() * LONGEST_POLL_MS);
  } while (performance.now() < deadline);
  return null;
}

function releaseQuietly(release: () => void): () => void {
  return () => {
    try {
      release();
    } catch {
      // Another writer took it over as stale, so it is no longer ours to release.
    }
  };
}
