import { isCorrectionChain, isKeptChain } from "../log/corrections.js";
import type { ChainInfo } from "../log/source.js";
import type { CorrectedStore } from "../replay/corrected.js";
import { durableChains } from "../replay/durable.js";

/** The chains that a pruning has replaced and not yet deleted, and kept chains that no pruning names. */
export async function leftovers(store: CorrectedStore): Promise<ChainInfo[]> {
  const stored = await store.raw.chains(["activity"]);
  const shown = new Set((await store.chains(["activity"])).map(({ chain }) => chain));
  const { pruned } = store.corrections("activity");
  return stored.filter(
    ({ chain, size, witness }) =>
      (size > 0 || witness !== null) && !shown.has(chain) && (pruned.has(chain) || isKeptChain(chain)),
  );
}

/** Deletes what prunings have replaced. The last one's chains may be gone, and yet come back after a power cut. */
export async function deletePruned(store: CorrectedStore): Promise<void> {
  const left = (await leftovers(store)).map(({ chain }) => chain);
  const { prunings, pruned } = store.corrections("activity");
  const last = prunings.at(-1)?.replaced.flatMap(({ chains }) => chains) ?? [];
  // Another process's record may not be on disk yet.
  await durableChains(store, ["activity"], ({ chain }) => isCorrectionChain(chain));
  for (const chain of new Set([...left.filter((one) => pruned.has(one)), ...last]))
    await store.raw.spaces?.find((space) => space.holds(chain))?.removeChain(chain);
}
