import type { Journal } from "../../engine/replay/journal.js";

/** An erasure sets back the snapshots that held its words. Whoever applied it replays them, and not the next hook. */
export async function recoverSnapshots(journal: Journal): Promise<void> {
  const { BUILT_IN_PROJECTIONS } = await import("../../../generated/projections.js");
  await journal.recover(BUILT_IN_PROJECTIONS);
}
