import { headAt } from "../log/rewind.js";
import { NO_HEAD } from "../log/seal.js";
import type { CorrectedStore } from "./corrected.js";
import { durableChains } from "./durable.js";
import type { Offer } from "./incoming.js";

/** The work chains of a bundle or of another store. */
export async function offersOf(store: CorrectedStore, signer: string | null): Promise<Offer[]> {
  return (await durableChains(store, ["work"])).map((info) => {
    const head = info.witness ?? NO_HEAD;
    return {
      chain: info.chain,
      head,
      signer,
      open: async (held) => ({
        source: store,
        info,
        from: await headAt(store, info.chain, head, held.number),
      }),
    };
  });
}
