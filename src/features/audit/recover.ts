import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { correctionBytes } from "../../engine/log/corrections.js";
import type { Journal } from "../../engine/replay/journal.js";

/** An erasure or a pruning sets back the snapshots that held what it removed. Whoever applied it replays them, and not the next hook. */
export async function recoverSnapshots(journal: Journal): Promise<void> {
  if (correctionBytes(await journal.corrected.chains(LOG_NAMES)) === 0) return;
  const { BUILT_IN_PROJECTIONS } = await import("../../../generated/projections.js");
  await journal.recover(BUILT_IN_PROJECTIONS);
}
