import { isKeptChain } from "../log/corrections.js";
import { NO_ID } from "../log/ids.js";
import type { Cursor } from "../log/merge.js";
import { rewind } from "../log/rewind.js";
import type { Head } from "../log/seal.js";
import type { ChainInfo } from "../log/source.js";
import { findTip } from "../log/tip.js";
import type { CorrectedStore } from "../replay/corrected.js";

/** Carries a reader's place over from pruned chains, so that it is not given their kept commits again. */
export async function pastKept(
  store: CorrectedStore,
  chains: readonly ChainInfo[],
  cursor: Cursor,
  read: Readonly<Record<string, Omit<Head, "end">>> = cursor,
): Promise<Cursor> {
  const unread = chains.filter(({ chain }) => isKeptChain(chain) && cursor[chain] === undefined);
  if (unread.length === 0) return cursor;
  const replacements = store.corrections("activity").prunings.flatMap(({ replaced }) => replaced);
  const sources = new Map(replacements.map(({ kept, chains }) => [kept, chains]));
  const moved: Record<string, Head> = { ...cursor };
  for (const [chain, tip] of Object.entries(await findTip(store, unread))) {
    const ancestors = new Set([chain]);
    let reached = NO_ID;
    for (const ancestor of ancestors) {
      const { number = 0, lastId = NO_ID } = read[ancestor] ?? {};
      if (number > 0 && lastId > reached) reached = lastId;
      for (const source of sources.get(ancestor) ?? []) ancestors.add(source);
    }
    moved[chain] = await rewind(store, chain, tip, ({ lastId }) => lastId <= reached);
  }
  return moved;
}
