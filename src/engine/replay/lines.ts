import type { LogName } from "../../../projections/kernel/event.js";
import type { Line } from "../log/line.js";
import { LogReader } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import type { CorrectedStore } from "./corrected.js";

/** Shows `visit` every event's line, straight from the logs. It must keep no line, since their bytes are reused. */
export async function visitLines(
  store: CorrectedStore,
  logs: readonly LogName[],
  visit: (line: Line, commit: Commit) => void,
): Promise<void> {
  for await (const batch of new LogReader(store, await store.chains(logs), {})) {
    for (const commit of batch) for (const line of commit.lines) visit(line, commit);
  }
}
