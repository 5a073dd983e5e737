import { isKeptChain } from "../log/corrections.js";
import type { ChainInfo } from "../log/source.js";
import type { CorrectedStore } from "../replay/corrected.js";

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
