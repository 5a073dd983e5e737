// Sends what a remote lacks, and replaces any history there that still holds erased text.
import { ChainReader } from "../../engine/log/chain.js";
import { commitBytes } from "../../engine/log/copy.js";
import { correctionBytes } from "../../engine/log/corrections.js";
import { headAt } from "../../engine/log/rewind.js";
import { type Head, NO_HEAD } from "../../engine/log/seal.js";
import { type SignedHead, signHead } from "../../engine/log/signed-head.js";
import type { ChainInfo } from "../../engine/log/source.js";
import type { Journal } from "../../engine/replay/journal.js";
import { pack, unpack } from "../../engine/replay/segment.js";
import { exchangedHead } from "../../engine/stores/file/exchange.js";
import { signingKey } from "../audit/keys.js";
import type { SecretWatch } from "../audit/outgoing.js";
import type { RemoteChain } from "./git/fetch.js";
import type { ChainPack } from "./git/pack.js";

export interface Leaving {
  readonly id: string;
  readonly type: string;
}

export interface ChainPush {
  readonly info: ChainInfo;
  readonly head: Head;
  readonly remote: RemoteChain | undefined;
  /** The remote's history is replaced, not extended. */
  readonly isRewrite: boolean;
  /** The remote already has the commits up to this number. */
  readonly remoteNumber: number;
}

export interface Packing {
  readonly gitPack: ChainPack | null;
  readonly secrets: SecretWatch;
  /** The first of the events that are new to the remote. */
  readonly leaving: Leaving[];
  events: number;
}

const MAX_LISTED = 1000;

/** By chain: each erased event's id, and the number of its commit. */
type ErasedPlaces = ReadonlyMap<string, ReadonlyMap<string, number>>;

/** This needs a pass over the log, so the result is cached until the next erasure. */
export async function erasedPlaces(
  { corrected, store }: Journal,
  chains: readonly ChainInfo[],
): Promise<ErasedPlaces> {
  const places = new Map<string, Map<string, number>>();
  if (corrected.corrections("work").digests === undefined) return places;
  const name = `work.${correctionBytes(chains)}.erasures/places`;
  try {
    return unpack(name, store.cache.read(name)) as ErasedPlaces;
  } catch {
    for (const info of chains) {
      const found = new Map<string, number>();
      await new ChainReader(corrected, info, NO_HEAD).drain(({ number, lines }) => {
        for (const line of lines) if (line.erasedDigest !== undefined) found.set(line.id, number);
      });
      places.set(info.chain, found);
    }
    store.cache.write(name, pack(name, places));
    return places;
  }
}

export function holdsErasedText({ chain, signed, erased }: RemoteChain, places: ErasedPlaces): boolean {
  const leftOut = new Set(erased);
  return [...(places.get(chain) ?? [])].some(
    ([id, number]) => number <= (signed?.number ?? -1) && !leftOut.has(id),
  );
}

/** Returns the chain's signed head, or null in a dry run. */
export async function packPush(
  { corrected, store }: Journal,
  push: ChainPush,
  packing: Packing,
): Promise<SignedHead | null> {
  const { info, head, remote, isRewrite, remoteNumber } = push;
  const { gitPack, secrets, leaving } = packing;
  const exchanged = exchangedHead(store.location, info.chain);
  const from = isRewrite ? NO_HEAD : await headAt(corrected, info.chain, head, remoteNumber);
  const erased = isRewrite ? [] : [...(remote?.erased ?? [])];
  gitPack?.begin(info.chain, remote?.tip, isRewrite ? null : (remote?.tip ?? null));
  for await (const commits of new ChainReader(corrected, info, from, { yieldsHeader: true })) {
    for (const { number, lines } of commits.filter((commit) => commit.number > 0)) {
      for (const line of lines) {
        if (line.erasedDigest !== undefined) erased.push(line.id);
        // Commits that were exchanged before were checked for secrets by their first sender.
        if (number > (exchanged?.number ?? 0)) secrets.look(line);
        if (number > remoteNumber && packing.events++ < MAX_LISTED)
          leaving.push({ id: line.id, type: line.type });
      }
    }
    gitPack?.add(Buffer.concat(commits.map(commitBytes)));
  }
  if (gitPack === null) return null;
  // Another clone's chain is passed on under that clone's signature.
  const signed = exchanged?.seal === head.seal ? exchanged : signHead(info.chain, head, signingKey());
  gitPack.end(signed.text, erased);
  return signed;
}
