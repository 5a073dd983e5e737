// Decides which chains to push. Nothing goes that would make other clones refuse a chain which they accept now.
import { DAY_MS } from "../../../projections/kernel/time.js";
import { isCorrectionChain, readCorrections } from "../../engine/log/corrections.js";
import { lastIdAt } from "../../engine/log/ids.js";
import type { Head } from "../../engine/log/seal.js";
import type { ChainInfo } from "../../engine/log/source.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { SyncProblem } from "../../engine/replay/pull.js";
import { exchangedHead } from "../../engine/stores/file/exchange.js";
import { futureTimeOf } from "./clock.js";
import { type ErasedPlaces, holdsErasedText } from "./erased-places.js";
import type { RemoteChain } from "./git/fetch.js";
import type { ChainPush } from "./push.js";
import type { SyncRun } from "./run.js";

const MAX_QUIET_DAYS = 7;

interface Situation {
  /** Every chain that is here. */
  readonly listed: readonly ChainInfo[];
  /** Those that may need a push, each ending at a durable commit. */
  readonly candidates: readonly ChainInfo[];
  readonly remotes: ReadonlyMap<string, RemoteChain>;
  readonly places: ErasedPlaces;
}

interface Plan {
  readonly pushes: readonly ChainPush[];
  readonly heldBack: readonly SyncProblem[];
}

/** The events whose words the remote leaves out, although no erasure here says so. */
export function unexplainedGaps({ corrected }: Journal, remote: RemoteChain | undefined): string[] {
  const { digests } = corrected.corrections("work");
  return (remote?.erased ?? []).filter((id) => !digests?.has(id));
}

/** Whether this clone's copy is to replace the remote's, which was not accepted. */
export function isRestored(
  run: SyncRun,
  { chain, code }: SyncProblem,
  remote: RemoteChain | undefined,
): boolean {
  const { journal, options, counts } = run;
  const isOurs = code === "REFUSED" || remote?.signed?.signer === options.ownKey();
  const allowed = options.allowed?.map((id) => id.toUpperCase()) ?? [];
  // After a redating, the gaps are those of the old ids.
  if (counts.redated.includes(chain)) return isOurs;
  return options.restores && isOurs && unexplainedGaps(journal, remote).every((id) => allowed.includes(id));
}

export function refusalsIn({ counts }: SyncRun): SyncProblem[] {
  return counts.problems.filter(({ code }) => code === "REFUSED" || code === "SKIPPED");
}

export async function planPushes(run: SyncRun, situation: Situation): Promise<Plan> {
  const { listed, candidates, remotes, places } = situation;
  const refusals = new Map(refusalsIn(run).map((problem) => [problem.chain, problem]));
  const heldBack = new Map<string, string>();
  const wanted = candidates.flatMap((info): ChainPush[] => {
    const remote = remotes.get(info.chain);
    const push = pushOf(run, info, remote, refusals.get(info.chain), places);
    const objection =
      clockObjection(run, info, push !== null) ??
      (push && (keyObjection(run, push) ?? rewriteObjection(run, push, situation)));
    if (objection) heldBack.set(info.chain, objection);
    return push === null || objection ? [] : [push];
  });

  const going = new Set(wanted.map(({ info }) => info.chain));
  const corrections = listed.filter(({ chain }) => isCorrectionChain(chain));
  const shared = corrections.filter(
    ({ chain }) => going.has(chain) || !(heldBack.has(chain) || refusals.has(chain)),
  );
  if (shared.length < corrections.length) {
    const { digests } = await readCorrections(run.journal.store, shared);
    for (const { info, remote } of wanted) {
      const leftOut = new Set(remote?.erased);
      const id = [...(places.get(info.chain)?.keys() ?? [])].find(
        (one) => !digests?.has(one) && !leftOut.has(one),
      );
      if (id !== undefined) heldBack.set(info.chain, `The erasure of ${id} must reach the remote first.`);
    }
  }
  return {
    pushes: wanted.filter(({ info }) => !heldBack.has(info.chain)),
    heldBack: [...heldBack].map(([chain, message]) => ({ chain, code: "HELD_BACK", message })),
  };
}

function pushOf(
  run: SyncRun,
  info: ChainInfo,
  remote: RemoteChain | undefined,
  refusal: SyncProblem | undefined,
  places: ErasedPlaces,
): ChainPush | null {
  const { options, counts } = run;
  const head = info.witness as Head;
  if (refusal !== undefined)
    return isRestored(run, refusal, remote)
      ? { info, head, remote, isRewrite: true, remoteNumber: -1 }
      : null;
  const remoteNumber = remote?.signed?.number ?? -1;
  const isRewrite = remote !== undefined && holdsErasedText(remote, places);
  const isWanted = head.number > Math.max(remoteNumber, 0) || (isRewrite && head.number === remoteNumber);
  const isUnresolved = counts.forks.includes(info.chain) && (options.isDryRun || !options.pulls);
  return isWanted && !isUnresolved ? { info, head, remote, isRewrite, remoteNumber } : null;
}

/** A clone's own chain is reported even if it was pushed while the clock was wrong, since the others skip it. */
function clockObjection(
  { journal, options }: SyncRun,
  { chain, witness }: ChainInfo,
  isDue: boolean,
): string | null {
  const time = options.allowsFuture ? null : futureTimeOf(journal, witness);
  if (time === null || !(isDue || exchangedHead(journal.store, chain)?.signer === options.ownKey()))
    return null;
  return (
    `It has events dated ${time}, which other clones skip. Check this machine's clock. ` +
    "Once it is right, run: cairn sync --redate"
  );
}

/** Git does not tell the remote's time. An erasure dated in the future would cost its target's chain too. */
function rewriteObjection(
  { journal, options }: SyncRun,
  { remote, isRewrite, remoteNumber }: ChainPush,
  { listed, remotes }: Situation,
): string | null {
  const isOthers = (one: RemoteChain | undefined): boolean =>
    one?.signed != null && one.signed.signer !== options.ownKey();
  if (options.allowsFuture || !isRewrite || remoteNumber < 0 || !isOthers(remote)) return null;
  const now = journal.corrected.host.now();
  const recent = lastIdAt(now - MAX_QUIET_DAYS * DAY_MS);
  if (listed.some(({ chain, witness }) => (witness?.lastId ?? "") > recent && isOthers(remotes.get(chain))))
    return null;
  return (
    `The remote still has its erased words. This machine's clock says ${new Date(now).toISOString()}, ` +
    `over ${MAX_QUIET_DAYS} days after anyone else's last event. If that is right, add --allow-future.`
  );
}

function keyObjection({ journal, options }: SyncRun, { info, remote }: ChainPush): string | null {
  const own = options.ownKey();
  if (options.acceptedKeys?.includes(own ?? "") !== false) return null;
  const signed = remote?.signed ?? exchangedHead(journal.store, info.chain);
  if (signed === null || signed.signer === own) return null;
  return "Another key signed it, and this clone's key is not among the acceptedKeys of cairn.json.";
}
