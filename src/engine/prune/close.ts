import { isKeptChain } from "../log/corrections.js";
import { EncodedEvent, encodeCommit } from "../log/encode.js";
import { encodeHeader } from "../log/header.js";
import { firstIdAfter, NO_ID } from "../log/ids.js";
import { headAt } from "../log/rewind.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import { type ChainInfo, logOf } from "../log/source.js";
import type { CorrectedStore } from "../replay/corrected.js";
import { durableChains } from "../replay/durable.js";

export const CLOSED_TYPE = "_chain.closed";

/**
 * Retires a chain, and ends it with a commit of its own. A write that was decided before then loses its race to that
 * commit, and is decided again for the next chain.
 */
export async function closeChain(store: CorrectedStore, { chain, repairedAt }: ChainInfo): Promise<void> {
  if (repairedAt !== undefined || isKeptChain(chain)) return;
  const { raw, host } = store;
  const tipNow = async (): Promise<Head> =>
    (await durableChains(store, [logOf(chain)], (info) => info.chain === chain))[0]?.witness ?? NO_HEAD;
  // Under the lock, so that no writer is between its append and its sync.
  const locked = await raw.openChain(chain);
  await raw.retire(chain).finally(() => locked.close());

  for (let tip = await tipNow(); !(await store.isPruned(chain)); ) {
    const at = new Date(host.now()).toISOString();
    const closing = new EncodedEvent({ type: CLOSED_TYPE, v: 1, at, actor: "cairn", facts: {}, words: {} });
    const event = tip.number < 0 ? encodeHeader(chain, host.now()) : closing;
    const { bytes, head } = encodeCommit(
      [event],
      tip,
      firstIdAfter(tip.number > 0 ? tip.lastId : NO_ID, host),
    );
    const open = await raw.openChain(chain);
    await open.append(bytes).finally(() => open.close());
    tip = await tipNow();
    if (head.number > 0 && (await headAt(store, chain, tip, head.number)).seal === head.seal) return;
  }
}
