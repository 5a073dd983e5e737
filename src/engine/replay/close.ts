// Ends a retired chain with a commit of its own. A write that was decided before then loses its race to that commit,
// and is decided again for the next chain. Without it, the write could land after a writer there had decided.
import { EncodedEvent, encodeCommit } from "../log/encode.js";
import { encodeHeader } from "../log/header.js";
import { firstIdAfter, NO_ID } from "../log/ids.js";
import { headAt } from "../log/rewind.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import { type ChainInfo, logOf } from "../log/source.js";
import { onDisk } from "../stores/file/failures.js";
import { FAILED_SUFFIX, headsPath } from "../stores/file/layout.js";
import { chainNamedBy } from "../stores/naming.js";
import type { CorrectedStore } from "./corrected.js";
import { durableChains } from "./durable.js";

export const CLOSED_TYPE = "_chain.closed";

export async function closeChain(store: CorrectedStore, chain: string): Promise<void> {
  const { raw, host } = store;
  const tipNow = async (): Promise<Head> =>
    (await durableChains(store, [logOf(chain)], (info) => info.chain === chain))[0]?.witness ?? NO_HEAD;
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

/** Closes a chain that this clone wrote before `own`, if a failed sync retired it. Says whether there was one. */
export async function closeFailed(
  store: CorrectedStore,
  own: string,
  chains: readonly ChainInfo[],
): Promise<boolean> {
  const { disk, location } = store.raw;
  const retired = new Map(chains.filter(({ isRetired }) => isRetired).map((info) => [info.chain, info]));
  for (const [chain, { repairedAt }] of retired) {
    const marker = headsPath(location, chain + FAILED_SUFFIX);
    if (repairedAt !== undefined || !disk?.fs.existsSync(marker)) continue;
    if (chainNamedBy(chain, logOf(chain), "", (next) => retired.has(next)) !== own) continue;
    await closeChain(store, chain);
    onDisk(location, "write", () => disk.remove(marker));
    return true;
  }
  return false;
}
