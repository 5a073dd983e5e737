import type { Machine } from "./disk.js";

const MAX_POLL_MS = 10;
const STALE_MS = 2000;

/** Written out, since users do not have the library's types. */
export interface Locker {
  lockSync(path: string, options: object): () => void;
}

let locker: Locker | undefined;

export async function loadLocker(): Promise<Locker> {
  if (locker !== undefined) return locker;
  locker = (await import("proper-lockfile")).default;
  // Its exit hook would end the process on SIGXFSZ. Node ignores that signal, so that the write fails instead.
  process.on("SIGXFSZ", () => {});
  return locker;
}

/** Returns a function that releases the lock, or null after waiting long enough to go ahead without it. */
export async function lock({ host, loadLocker }: Machine, path: string): Promise<(() => void) | null> {
  const { lockSync } = await loadLocker();
  const options = { lockfilePath: path, realpath: false, stale: STALE_MS, onCompromised: (): void => {} };
  const deadline = host.steadyNow() + host.lockWaitMs;
  do {
    try {
      return releaseQuietly(lockSync(path, options));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") return null;
    }
    await host.sleep(1 + host.randomInt(MAX_POLL_MS));
  } while (host.steadyNow() < deadline);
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
