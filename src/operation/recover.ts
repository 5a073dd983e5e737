import { LOG_NAMES } from "../../projections/kernel/event.js";
import { correctionBytes } from "../engine/log/corrections.js";
import { copyWorkLog } from "../engine/replay/copy.js";
import { Journal } from "../engine/replay/journal.js";
import type { Store } from "../engine/stores/store.js";

/** An erasure or a pruning sets back the snapshots that held what it removed. Whoever applied it replays them, and not the next hook. */
export async function recoverSnapshots(journal: Journal): Promise<void> {
  if (correctionBytes(await journal.corrected.chains(LOG_NAMES)) === 0) return;
  const { BUILT_IN_PROJECTIONS } = await import("../../generated/projections.js");
  await journal.recover(BUILT_IN_PROJECTIONS);
}

/** Gives the folder, which hooks read, what the database's work log has gained. */
export async function refreshCopy(journal: Journal, local: Store): Promise<void> {
  const corrected = async (): Promise<number> => correctionBytes(await local.chains(["work"]));
  const before = await corrected();
  await copyWorkLog(journal.store, local);
  if ((await corrected()) === before) return;
  const folder = new Journal(local, journal.author);
  await recoverSnapshots(folder).finally(() => folder.close());
}
