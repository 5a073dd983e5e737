import { LOG_NAMES } from "../../../projections/kernel/event.js";
import type { Journal } from "../../engine/replay/journal.js";

/** An erasure sets back the snapshots that held its words. Whoever applied it replays them, and not the next hook. */
export async function recoverSnapshots(journal: Journal): Promise<void> {
  await journal.corrected.chains(LOG_NAMES);
  if (LOG_NAMES.every((log) => journal.corrected.corrections(log).erasures.length === 0)) return;
  const { BUILT_IN_PROJECTIONS } = await import("../../../generated/projections.js");
  await journal.recover(BUILT_IN_PROJECTIONS);
}
