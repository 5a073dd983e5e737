// Accepts every valid offer, and reports why the others were refused.

import { DAY_MS } from "../../../projections/kernel/time.js";
import { isCorrectionChain } from "../log/corrections.js";
import type { ErasedDigests } from "../log/source.js";
import type { CorrectedStore } from "./corrected.js";
import { type Offer, offeredErasures, Refusal } from "./incoming.js";
import { visitLines } from "./lines.js";
import { type ReceiveOptions, receive } from "./receive.js";

export interface SyncProblem {
  readonly chain: string;
  readonly code: "REFUSED" | "ROLLED_BACK";
  readonly message: string;
}

export interface Pulled {
  readonly events: number;
  readonly forks: readonly string[];
  readonly problems: readonly SyncProblem[];
}

export interface PullOptions extends Pick<ReceiveOptions, "isDryRun" | "isOwn" | "catalog"> {
  readonly allowsFuture: boolean;
}

const MAX_FUTURE_MS = DAY_MS;

export async function pull(
  store: CorrectedStore,
  offers: readonly Offer[],
  options: PullOptions,
): Promise<Pulled> {
  const held = await store.chains(["work"]);
  const known = store.corrections("work").digests ?? new Map<string, string>();
  const isNew = ({ chain, head }: Offer): boolean =>
    held.every((info) => info.chain !== chain || info.witness?.seal !== head.seal);
  const claimed = await offeredErasures(offers, isNew).catch(unlessRefused);
  const misstated = await firstMisstated(store, known, claimed);
  const latestMs = options.allowsFuture ? Number.POSITIVE_INFINITY : store.host.now() + MAX_FUTURE_MS;
  const checks = { ...options, latestMs };

  let events = 0;
  const forks: string[] = [];
  const problems: SyncProblem[] = [];
  const take = async (offer: Offer, erased: ErasedDigests | undefined): Promise<void> => {
    try {
      if (misstated !== null && isCorrectionChain(offer.chain) && isNew(offer))
        throw new Refusal(`An erasure that came with it misstates the words of ${misstated}.`);
      const received = await receive(store, offer, { ...checks, erased });
      events += received.events;
      if (received.isFork) forks.push(offer.chain);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push({ chain: offer.chain, code: "REFUSED", message: error.message });
    }
  };
  // Erased fields look like damage without their erasure. So corrections are stored first, and only stored ones apply.
  const all = new Map([...claimed, ...known]);
  for (const offer of offers.filter(({ chain }) => isCorrectionChain(chain))) await take(offer, all);
  await store.chains(["work"]);
  const erased = options.isDryRun ? all : store.corrections("work").digests;
  for (const offer of offers.filter(({ chain }) => !isCorrectionChain(chain))) await take(offer, erased);
  return { events, forks, problems };
}

/** The refusal is raised again, and reported, when its chain is received. */
function unlessRefused(error: unknown): ErasedDigests {
  if (error instanceof Refusal) return new Map();
  throw error;
}

/** An erasure with the wrong digest would break the seal of an event that is here. */
async function firstMisstated(
  store: CorrectedStore,
  known: ErasedDigests,
  claimed: ErasedDigests,
): Promise<string | null> {
  let misstated: string | null = null;
  if ([...claimed].every(([id, digest]) => known.get(id) === digest)) return misstated;
  await visitLines(store, ["work"], (line) => {
    const digest = claimed.get(line.id);
    if (digest !== undefined && digest !== line.digest) misstated ??= line.id;
  });
  return misstated;
}
