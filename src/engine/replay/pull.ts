// Accepts every valid offer, and reports why the others were refused.

import { append } from "../../../projections/kernel/lists.js";
import { isCorrectionChain } from "../log/corrections.js";
import type { ChainInfo, ErasedDigests } from "../log/source.js";
import type { CorrectedStore } from "./corrected.js";
import { MAX_FUTURE_MS, type Offer, offeredErasures, Refusal } from "./incoming.js";
import { digestsHere, digestsOffered } from "./misstated.js";
import { type ReceiveOptions, receive } from "./receive.js";

export interface SyncProblem {
  readonly chain: string;
  /** `SKIPPED` is no sign of tampering. `HELD_BACK` is a chain that other clones would not accept from this one. */
  readonly code: "REFUSED" | "SKIPPED" | "ROLLED_BACK" | "HELD_BACK";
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

type Checks = Omit<ReceiveOptions, "erased">;

export async function pull(
  store: CorrectedStore,
  offers: readonly Offer[],
  options: PullOptions,
): Promise<Pulled> {
  const list = async (): Promise<Map<string, ChainInfo>> =>
    new Map((await store.chains(["work"])).map((info) => [info.chain, info]));
  const latestMs = options.allowsFuture ? Number.POSITIVE_INFINITY : store.host.now() + MAX_FUTURE_MS;
  const checks: Checks = { ...options, latestMs, listed: await list() };
  const forks: string[] = [];
  const problems: SyncProblem[] = [];
  let events = 0;
  const take = (offer: Offer, given: ReceiveOptions): Promise<unknown> =>
    unlessRefused(offer, problems, async () => {
      const received = await receive(store, offer, given);
      events += received.events;
      if (received.isFork) forks.push(offer.chain);
    });

  // Erased fields look like damage without their erasure. So corrections are stored first, and only stored ones apply.
  const { accepted, digests } = await acceptable(store, offers, checks, problems);
  for (const offer of accepted) await take(offer, { ...checks, erased: digests });
  const listed = accepted.length > 0 ? await list() : checks.listed;
  const erased = options.isDryRun ? digests : store.corrections("work").digests;
  for (const offer of offers.filter(({ chain }) => !isCorrectionChain(chain)))
    await take(offer, { ...checks, listed, erased });
  return { events, forks, problems };
}

/** False if `action` refuses the offer, which is then added to `problems`. */
async function unlessRefused(
  { chain }: Offer,
  problems: SyncProblem[],
  action: () => Promise<unknown>,
): Promise<boolean> {
  try {
    await action();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problems.push({ chain, code: error.code, message: error.message });
    return false;
  }
}

/** The chains of corrections that can be stored, and all erasures once they are. Each stands or falls alone. */
async function acceptable(
  store: CorrectedStore,
  offers: readonly Offer[],
  checks: Checks,
  problems: SyncProblem[],
): Promise<{ readonly accepted: readonly Offer[]; readonly digests: ErasedDigests }> {
  const known = store.corrections("work").digests ?? new Map<string, string>();
  const claims = new Map<Offer, ErasedDigests>();
  for (const offer of offers.filter(({ chain }) => isCorrectionChain(chain)))
    await unlessRefused(offer, problems, async () => claims.set(offer, await offeredErasures(offer)));
  const actual = await digestsHere(store, known, [...claims.values()]);
  const unconfirmed = new Map<string, string[]>();
  for (const claimed of claims.values())
    for (const [id, digest] of claimed) if (!actual.has(id)) append(unconfirmed, id, digest);
  // A fresh clone gets an erasure together with its target. A chain that cannot be opened is reported in its turn.
  for (const offer of unconfirmed.size === 0 ? [] : offers) {
    await unlessRefused(offer, [], async () => {
      const held = checks.listed?.get(offer.chain)?.witness ?? null;
      for (const [id, digest] of await digestsOffered(offer, held, unconfirmed)) actual.set(id, digest);
    });
  }

  // One chain may erase the reason in another, so the rest are checked again after a refusal.
  for (;;) {
    const digests = new Map([...[...claims.values()].flatMap((claimed) => [...claimed]), ...known]);
    const before = claims.size;
    for (const [offer, claimed] of claims) {
      const isAccepted = await unlessRefused(offer, problems, () => {
        const [misstated] = [...claimed].find(([id, digest]) => (actual.get(id) ?? digest) !== digest) ?? [];
        if (misstated !== undefined)
          throw new Refusal(`An erasure in it misstates the words of ${misstated}.`);
        return receive(store, offer, { ...checks, erased: digests, isDryRun: true });
      });
      if (!isAccepted) claims.delete(offer);
    }
    if (before === claims.size) return { accepted: [...claims.keys()], digests };
  }
}
