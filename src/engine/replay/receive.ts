// Receives a chain from elsewhere. A local chain is only ever extended, and none of its commits is dropped.
import { ChainReader } from "../log/chain.js";
import { commitBytes } from "../log/copy.js";
import { CORRECTION_PREFIX } from "../log/corrections.js";
import { headAt } from "../log/rewind.js";
import { type Commit, headOf } from "../log/scanner.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import type { ChainInfo } from "../log/source.js";
import { findTip } from "../log/tip.js";
import { cutBack, exchangedHead } from "../stores/file/exchange.js";
import type { CorrectedStore } from "./corrected.js";
import { type CheckOptions, type Incoming, inspect, type Offer, Refusal, readerOf } from "./incoming.js";
import { copyToNewChain } from "./repair.js";

export const FORK_PREFIX = "fork";

export interface ReceiveOptions extends CheckOptions {
  /** A recent listing. Making one for each of many chains would take quadratic time. */
  readonly listed: ReadonlyMap<string, ChainInfo> | null;
  /** Only find out what would happen. */
  readonly isDryRun: boolean;
  /** Whether an offer is this clone's own work, and so may extend the chain that this clone writes. */
  isOwn(offer: Offer): boolean;
}

interface Received {
  readonly events: number;
  /** Whether a copy of this folder had written other commits to the chain. Both sides are kept. */
  readonly isFork: boolean;
}

interface Held {
  readonly info: ChainInfo | undefined;
  readonly head: Head;
}

export async function receive(
  store: CorrectedStore,
  offer: Offer,
  options: ReceiveOptions,
): Promise<Received> {
  const { chain } = offer;
  const { info, head } = await heldOf(store, chain, options);
  const sealHere = async (number: number): Promise<string> => (await headAt(store, chain, head, number)).seal;
  let incoming = await offer.open(head);
  if ((await sealHere(incoming.from.number)) !== incoming.from.seal) incoming = await offer.open(NO_HEAD);
  const inspection = await inspect(offer, incoming, head, options);
  offer.onChecked?.(inspection.head);
  const agrees = (await sealHere(offer.head.number)) === inspection.sharedSeal;
  if (agrees && offer.head.number <= head.number) return { events: 0, isFork: false };

  const isWrittenHere = await writesTo(store, chain);
  const base = agrees ? head : await forkPoint(store, offer, head, options);
  const isUnsent = base.number >= Math.max(0, exchangedHead(store.raw, chain)?.number ?? 0);
  const mayFork =
    (isWrittenHere || info?.isRetired) && store.raw.isFolder && isUnsent && options.isOwn(offer);
  if (!agrees && !mayFork)
    throw new Refusal(`It was rewritten: its commit ${base.number + 1} is not the one that is here.`);
  if (isWrittenHere && !options.isOwn(offer))
    throw new Refusal("This clone writes it, and someone else has added to it under another key.");
  if (!agrees) incoming = await offer.open(NO_HEAD);
  const { events } = agrees ? inspection : await inspect(offer, incoming, base, options);
  if (options.isDryRun) return { events, isFork: !agrees };

  // Many commits are about to land at once, which is safe only where nobody else appends.
  if (isWrittenHere) {
    await store.raw.retire(chain);
    return receive(store, offer, { ...options, listed: null });
  }
  if (!agrees) await copyToNewChain(store, chain, [{ from: base, to: head }], FORK_PREFIX);
  if (!agrees || info?.repairedAt !== undefined) {
    if (!store.raw.isFolder) throw new Refusal("It was repaired here, and so cannot be extended.");
    await cutBack(store.raw, chain, base.end);
  }
  await extend(store, incoming, base, options);
  return { events, isFork: !agrees };
}

async function heldOf(store: CorrectedStore, chain: string, { listed }: ReceiveOptions): Promise<Held> {
  const isCurrent =
    listed !== null && (await store.read(chain, listed.get(chain)?.size ?? 0, 1)).length === 0;
  // A salvage chain can arrive before the repair that makes it visible.
  const named = (infos: readonly ChainInfo[]): ChainInfo | undefined =>
    infos.find((info) => info.chain === chain);
  const info = isCurrent
    ? listed.get(chain)
    : (named(await store.chains(["work"])) ?? named(await store.raw.chains(["work"])));
  return { info, head: (info && (await findTip(store, [info]))[chain]) ?? NO_HEAD };
}

async function writesTo({ raw }: CorrectedStore, chain: string): Promise<boolean> {
  return [await raw.ownChain("work", ""), await raw.ownChain("work", CORRECTION_PREFIX)].includes(chain);
}

/** The last commit that both sides have. */
async function forkPoint(
  store: CorrectedStore,
  offer: Offer,
  head: Head,
  { erased }: CheckOptions,
): Promise<Head> {
  const info = { chain: offer.chain, size: head.end, witness: null };
  const theirs = oneByOne(readerOf(await offer.open(NO_HEAD), erased));
  let shared = NO_HEAD;
  for await (const commit of oneByOne(new ChainReader(store, info, NO_HEAD, { yieldsHeader: true }))) {
    if ((await theirs.next()).value?.seal !== commit.seal) break;
    shared = headOf(commit);
  }
  return shared;
}

async function* oneByOne(reader: ChainReader): AsyncGenerator<Commit, undefined> {
  for await (const commits of reader) yield* commits;
}

async function extend(
  store: CorrectedStore,
  incoming: Incoming,
  after: Head,
  { erased }: CheckOptions,
): Promise<void> {
  const { chain } = incoming.info;
  const open = await store.raw.openChain(chain);
  try {
    let size = after.end;
    for await (const commits of readerOf(incoming, erased)) {
      const added = commits.filter(({ number }) => number > after.number);
      if (added.length > 0) size = await open.append(Buffer.concat(added.map(commitBytes)));
    }
    // An empty overwrite is the only way to sync a retired chain.
    await store.raw.overwrite(chain, []);
    const reader = readerOf({ source: store, info: { chain, size, witness: null }, from: after }, erased);
    while ((await reader.next()) !== null);
    await open.witness(reader.head);
  } finally {
    open.close();
  }
}
