import { homedir } from "node:os";
import { join } from "node:path";

/** A place for what decides which code runs. An agent's sandbox may write to the ledger and the temporary folder. */
export function userCache(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cairn", name);
}
