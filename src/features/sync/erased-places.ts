// Where the erased events are in their chains, which tells whether a remote still holds their words.
import { ChainReader } from "../../engine/log/chain.js";
import { correctionBytes } from "../../engine/log/corrections.js";
import { holdsHead } from "../../engine/log/rewind.js";
import { type Head, NO_HEAD } from "../../engine/log/seal.js";
import type { ChainInfo } from "../../engine/log/source.js";
import type { Journal } from "../../engine/replay/journal.js";
import { pack, unpack } from "../../engine/replay/segment.js";
import type { Cache } from "../../engine/stores/store.js";
import type { RemoteChain } from "./git/fetch.js";

/** By chain: each erased event's id, and the number of its commit. */
export type ErasedPlaces = ReadonlyMap<string, ReadonlyMap<string, number>>;

type Searched = Map<string, { readonly head: Head; readonly found: Map<string, number> }>;

/** Each erasure needs a pass over the log. After that only new commits are read: an event can follow its erasure. */
export async function erasedPlaces(
  { corrected, store }: Journal,
  chains: readonly ChainInfo[],
): Promise<ErasedPlaces> {
  if (corrected.corrections("work").digests === undefined) return new Map();
  const name = `work.${correctionBytes(chains)}.erasures/positions`;
  const searched = searchedBefore(store.cache, name);
  const grown = chains.filter(({ chain, size, witness }) => {
    const head = searched.get(chain)?.head;
    return head?.end !== size || head.seal !== witness?.seal;
  });
  for (const info of grown) {
    const known = searched.get(info.chain);
    const resumes = known !== undefined && (await holdsHead(corrected, info.chain, known.head));
    const { head, found } = resumes ? known : { head: NO_HEAD, found: new Map<string, number>() };
    const reader = new ChainReader(corrected, info, head);
    await reader.drain(({ number, lines }) => {
      for (const line of lines) if (line.erasedDigest !== undefined) found.set(line.id, number);
    });
    searched.set(info.chain, { head: reader.head, found });
  }
  if (grown.length > 0) store.cache.write(name, pack(name, searched));
  return new Map([...searched].map(([chain, { found }]) => [chain, found]));
}

function searchedBefore(cache: Cache, name: string): Searched {
  try {
    return unpack(name, cache.read(name)) as Searched;
  } catch {
    return new Map();
  }
}

export function holdsErasedText({ chain, signed, erased }: RemoteChain, places: ErasedPlaces): boolean {
  const leftOut = new Set(erased);
  return [...(places.get(chain) ?? [])].some(
    ([id, number]) => number <= (signed?.number ?? Number.POSITIVE_INFINITY) && !leftOut.has(id),
  );
}
