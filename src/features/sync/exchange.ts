// One exchange with a git remote: fetch, pull, apply erasures, push.
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Head } from "../../engine/log/seal.js";
import { durableChains } from "../../engine/replay/durable.js";
import type { Offer } from "../../engine/replay/incoming.js";
import type { Journal } from "../../engine/replay/journal.js";
import { type PullOptions, pull, type SyncProblem } from "../../engine/replay/pull.js";
import { finishErasures } from "../../engine/replay/scrub.js";
import { keepExchangedHead, keepSeenOn, seenOn } from "../../engine/stores/file/exchange.js";
import { requireSameCorrections, SecretWatch } from "../audit/outgoing.js";
import { FetchedRefs } from "./git/fetch.js";
import type { RemoteLink } from "./git/link.js";
import { ChainPack } from "./git/pack.js";
import {
  type ChainPush,
  erasedPlaces,
  holdsErasedText,
  type Leaving,
  type Packing,
  packPush,
} from "./push.js";

export interface SyncOptions extends PullOptions {
  readonly pulls: boolean;
  readonly pushes: boolean;
  /** Whether to put this clone's copy in place of one that is refused. */
  readonly restores: boolean;
  /** Null accepts any key. */
  readonly acceptedKeys: readonly string[] | null;
  readonly allowed: readonly string[] | undefined;
}

export interface SyncCounts {
  received: number;
  sent: number;
  leaving: readonly Leaving[];
  readonly forks: string[];
  /** The chains whose history on the remote was replaced. */
  replaced: readonly string[];
  problems: readonly SyncProblem[];
}

export interface SyncRun {
  readonly journal: Journal;
  readonly options: SyncOptions;
  readonly counts: SyncCounts;
}

const MAX_ROUNDS = 6;
/** Git's messages when the remote changed during a push, and when the cached repository is damaged. */
const RACED = /stale info|cannot lock ref|failed to update ref|atomic transaction failed/;
const BROKEN =
  /\.lock'|corrupt|bad object|is empty|not a git repository|did not send all necessary|not a valid object/i;

export function notAccepted(chain: string, signer: string | null): SyncProblem {
  return {
    chain,
    code: "REFUSED",
    message: `It is signed by ${signer ?? "another key"}, which is not among the acceptedKeys of cairn.json.`,
  };
}

export async function exchange(run: SyncRun, link: RemoteLink): Promise<void> {
  for (let round = 1; ; round++) {
    try {
      if (await exchangeOnce(run, link)) return;
    } catch (error) {
      const said = error instanceof CairnError && error.code === "REMOTE_UNREACHABLE" ? error.message : "";
      const isBroken = BROKEN.test(said) && round === 1;
      if (round >= MAX_ROUNDS || !(isBroken || RACED.test(said))) throw error;
      if (isBroken) link.discard();
    }
  }
}

/** False if an erasure arrived and another round is needed: applying it clears the cache, and so the fetched data. */
async function exchangeOnce(run: SyncRun, link: RemoteLink): Promise<boolean> {
  const { journal, options, counts } = run;
  const { corrected, store } = journal;
  if (!options.isDryRun) await finishErasures(corrected, "work", true);
  const corrections = corrected.corrections("work");
  const fetched = await FetchedRefs.from(link);
  const seen = seenOn(store.location, link.key);
  try {
    const refused = await receive(run, fetched);
    const rolledBack = [...seen].flatMap(([chain, number]): SyncProblem[] => {
      const there = fetched.chains.get(chain)?.signed?.number;
      if (refused.some((problem) => problem.chain === chain) || (there ?? -1) >= number) return [];
      const message = `It was rolled back: the remote had ${number} commits of it, and now has ${there ?? "none"}.`;
      return [{ chain, code: "ROLLED_BACK", message }];
    });
    counts.problems = [...refused, ...rolledBack];
    const isTaken = options.pulls && !options.isDryRun;
    for (const { chain, signed } of fetched.chains.values()) {
      if (signed === null || !isTaken || refused.some((problem) => problem.chain === chain)) continue;
      keepExchangedHead(store.location, signed);
      seen.set(chain, Math.max(signed.number, seen.get(chain) ?? 0));
    }
    if (isTaken && (corrected.corrections("work").digests?.size ?? 0) > (corrections.digests?.size ?? 0))
      return false;
    await send(run, link, fetched, seen);
    return true;
  } finally {
    if (!options.isDryRun) keepSeenOn(store.location, link.key, seen);
    fetched.close();
  }
}

async function receive({ journal, options, counts }: SyncRun, fetched: FetchedRefs): Promise<SyncProblem[]> {
  const refused: SyncProblem[] = [];
  const offers: Offer[] = [];
  for (const remote of fetched.chains.values()) {
    const { chain, signed } = remote;
    const offer = signed && fetched.offerOf(remote, signed);
    if (offer === null)
      refused.push({ chain, code: "REFUSED", message: "It was changed: its head has no good signature." });
    else if (options.acceptedKeys?.includes(offer.signer ?? "") === false && !options.isOwn(offer))
      refused.push(notAccepted(chain, offer.signer));
    else offers.push(offer);
  }
  const isDryRun = options.isDryRun || !options.pulls;
  const { events, forks, problems } = await pull(journal.corrected, offers, { ...options, isDryRun });
  if (options.pulls) counts.received += events;
  counts.forks.push(...forks);
  return [...refused, ...problems];
}

async function send(
  { journal, options, counts }: SyncRun,
  link: RemoteLink,
  fetched: FetchedRefs,
  seen: Map<string, number>,
): Promise<void> {
  const chains = await durableChains(journal.corrected, ["work"]);
  const places = await erasedPlaces(journal, chains);
  const isUnresolved = (chain: string): boolean =>
    counts.forks.includes(chain) && (options.isDryRun || !options.pulls);
  const pushes = chains.flatMap((info): ChainPush[] => {
    const [head, remote] = [info.witness as Head, fetched.chains.get(info.chain)];
    const isRefused = counts.problems.some(({ chain, code }) => chain === info.chain && code === "REFUSED");
    if (isRefused) return options.restores ? [{ info, head, remote, isRewrite: true, remoteNumber: -1 }] : [];
    const remoteNumber = remote?.signed?.number ?? -1;
    const isRewrite = remote !== undefined && holdsErasedText(remote, places);
    fetched.hasOrphans ||= isRewrite;
    const isWanted = head.number > Math.max(remoteNumber, 0) || (isRewrite && head.number === remoteNumber);
    return isWanted && !isUnresolved(info.chain) ? [{ info, head, remote, isRewrite, remoteNumber }] : [];
  });
  if (!options.pushes || pushes.length === 0) return;

  const gitPack = options.isDryRun ? null : new ChainPack(link);
  const secrets = new SecretWatch(journal.author.surroundings, options.allowed);
  const packing: Packing = { gitPack, secrets, leaving: [], events: 0 };
  try {
    const heads = [];
    for (const push of pushes) heads.push(await packPush(journal, push, packing));
    secrets.refuseIfFound();
    await requireSameCorrections(journal, ["work"], chains);
    const tips = (await gitPack?.send()) ?? [];
    for (const [index, signed] of heads.entries()) {
      if (signed === null) continue;
      keepExchangedHead(journal.store.location, signed);
      seen.set(signed.chain, signed.number);
      fetched.markChecked(signed.chain, tips[index] as string, (pushes[index] as ChainPush).head);
    }
  } finally {
    gitPack?.discard();
  }
  counts.sent = packing.events;
  counts.leaving = packing.leaving;
  counts.replaced = pushes.filter(({ isRewrite }) => isRewrite).map(({ info }) => info.chain);
}
