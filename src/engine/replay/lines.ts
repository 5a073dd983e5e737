import type { LogName } from "../../../projections/kernel/event.js";
import type { Line } from "../log/line.js";
import { LogReader } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import { cursorBefore } from "../log/tip.js";
import type { CorrectedStore } from "./corrected.js";

/**
 * Shows `visit` every event's line, straight from the logs, or only those from the commit of the id `from` on.
 * It must keep no line, since their bytes are reused.
 */
export async function visitLines(
  store: CorrectedStore,
  logs: readonly LogName[],
  visit: (line: Line, commit: Commit) => void,
  from?: string,
): Promise<void> {
  const chains = await store.chains(logs);
  const start = from === undefined ? {} : await cursorBefore(store, chains, from);
  for await (const batch of new LogReader(store, chains, start)) {
    for (const commit of batch) for (const line of commit.lines) visit(line, commit);
  }
}
