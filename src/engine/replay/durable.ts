// A readable commit may not be on disk yet. It must be synced before it is confirmed, signed or sent.

import type { LogName } from "../../../projections/kernel/event.js";
import { PrunedMeanwhile } from "../log/damage.js";
import type { Cursor } from "../log/merge.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import { type ChainInfo, logOf } from "../log/source.js";
import { findTip } from "../log/tip.js";
import type { Store } from "../stores/store.js";
import type { CorrectedStore } from "./corrected.js";

/** The chains of these logs, each ending at a commit that is now durable. */
export async function durableChains(
  store: CorrectedStore,
  logs: readonly LogName[],
  isWanted: (info: ChainInfo) => boolean = () => true,
): Promise<ChainInfo[]> {
  const chains = (await store.chains(logs)).filter(isWanted);
  const tip = await findTip(store, chains);
  await makeDurable(store.raw, chains, tip);
  return chains.flatMap((info) => {
    const head = tip[info.chain] ?? NO_HEAD;
    return head.number < 0 ? [] : { ...info, size: head.end, witness: head };
  });
}

export async function makeDurable(store: Store, chains: readonly ChainInfo[], tip: Cursor): Promise<void> {
  for (const info of chains) {
    const head = tip[info.chain];
    if (head === undefined || head.number <= (info.witness?.number ?? -1)) continue;
    await unlessDeleted(
      store,
      info.chain,
      info.isRetired ? writeAgain(store, info, head) : store.sync(info.chain),
    );
  }
}

/** Only a prune deletes a chain, and that is no failure of the disk. */
export async function unlessDeleted(store: Store, chain: string, syncing: Promise<void>): Promise<void> {
  try {
    await syncing;
  } catch (error) {
    const isDeleted = logOf(chain) === "activity" && (await store.read(chain, 0, 1)).length === 0;
    throw isDeleted ? new PrunedMeanwhile() : error;
  }
}

const PIECE_BYTES = 4 * 1024 * 1024;

/** After a failed sync the kernel may hold pages that it will never write, unless they are written to again. */
async function writeAgain(store: Store, { chain, witness }: ChainInfo, head: Head): Promise<void> {
  for (let offset = witness?.end ?? 0; offset < head.end; offset += PIECE_BYTES) {
    const bytes = await store.read(chain, offset, Math.min(PIECE_BYTES, head.end - offset));
    await store.overwrite(chain, [{ offset, bytes }]);
  }
  const open = await store.openChain(chain);
  await open.witness(head).finally(() => open.close());
}
