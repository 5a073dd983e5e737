// Packs what a remote lacks of a chain, or a whole history to replace the one there.
import { ChainReader } from "../../engine/log/chain.js";
import { commitBytes } from "../../engine/log/copy.js";
import { headAt } from "../../engine/log/rewind.js";
import { type Head, NO_HEAD } from "../../engine/log/seal.js";
import { signHead } from "../../engine/log/signed-head.js";
import type { SigningKey } from "../../engine/log/signed-note.js";
import type { ChainInfo } from "../../engine/log/source.js";
import { exchangedHead } from "../../engine/stores/file/exchange.js";
import type { SecretWatch } from "../audit/outgoing.js";
import type { RemoteChain, SignedChain } from "./git/fetch.js";
import type { SyncRun } from "./run.js";
import type { Outgoing } from "./transport.js";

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
  readonly gitPack: Outgoing | null;
  readonly secrets: SecretWatch;
  /** The first of the events that are new to the remote. */
  readonly leaving: Leaving[];
  events: number;
  key?: SigningKey;
}

const MAX_LISTED = 1000;

/** Returns what the chain's newest git commit says, or null in a dry run. */
export async function packPush(
  { journal: { corrected, store }, options }: SyncRun,
  push: ChainPush,
  packing: Packing,
): Promise<Pick<SignedChain, "signed" | "erased"> | null> {
  const { info, head, remote, isRewrite, remoteNumber } = push;
  const { gitPack, secrets, leaving } = packing;
  const exchanged = exchangedHead(store, info.chain);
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
  let signed = exchanged;
  if (signed?.seal !== head.seal) {
    packing.key ??= options.signingKey();
    signed = signHead(info.chain, head, packing.key);
  }
  gitPack.end(signed.text, erased);
  return { signed, erased };
}
