// The second half of an exchange with a git remote.
import { CORRECTION_PREFIX } from "../../engine/log/corrections.js";
import { headAt } from "../../engine/log/rewind.js";
import { type Head, NO_HEAD } from "../../engine/log/seal.js";
import type { ChainInfo } from "../../engine/log/source.js";
import { durableChains } from "../../engine/replay/durable.js";
import type { Journal } from "../../engine/replay/journal.js";
import { FORK_PREFIX } from "../../engine/replay/receive.js";
import { copyToNewChain } from "../../engine/replay/repair.js";
import { exchangedHead, keepExchangedHead } from "../../engine/stores/file/exchange.js";
import { requireSameCorrections, SecretWatch } from "../audit/outgoing.js";
import { futureTimeOf } from "./clock.js";
import { erasedPlaces, holdsErasedText } from "./erased-places.js";
import { isRestored, planPushes, refusalsIn } from "./plan.js";
import { type ChainPush, type Packing, packPush } from "./push.js";
import type { SyncRun } from "./run.js";
import type { Fetched, Transport } from "./transport.js";

export async function send(
  run: SyncRun,
  link: Transport,
  fetched: Fetched,
  seen: Map<string, number>,
): Promise<void> {
  const { journal, options, counts } = run;
  const remotes = fetched.chains;
  const refusals = refusalsIn(run);
  if (options.pushes && !options.isDryRun) {
    const blocked = refusals.filter((problem) => !isRestored(run, problem, remotes.get(problem.chain)));
    await leaveBlockedChains(journal, new Set(blocked.map(({ chain }) => chain)));
  }
  const listed = await journal.corrected.chains(["work"]);
  const places = await erasedPlaces(journal, listed);
  const leaking = [...remotes.values()].filter((remote) => holdsErasedText(remote, places));
  fetched.hasOrphans ||= leaking.length > 0;
  if (!options.pushes) return;

  const troubled = new Set([...refusals, ...leaking].map(({ chain }) => chain));
  const isCandidate = ({ chain, size, witness }: ChainInfo): boolean =>
    troubled.has(chain) ||
    witness?.end !== size ||
    witness.seal !== remotes.get(chain)?.signed?.seal ||
    futureTimeOf(journal, witness) !== null;
  const candidates = listed.some(isCandidate)
    ? await durableChains(journal.corrected, ["work"], isCandidate)
    : [];
  const plan = await planPushes(run, { listed, candidates, remotes, places });
  counts.problems = [...counts.problems, ...plan.heldBack];
  if (plan.pushes.length === 0) return;

  const { pushes } = plan;
  const gitPack = options.isDryRun ? null : link.pack();
  const secrets = new SecretWatch(journal.author.surroundings, options.allowed);
  const packing: Packing = { gitPack, secrets, leaving: [], events: 0 };
  try {
    const heads = [];
    for (const push of pushes) heads.push(await packPush(run, push, packing));
    secrets.refuseIfFound();
    await requireSameCorrections(journal, ["work"], listed);
    const tips = (await gitPack?.send()) ?? [];
    for (const [index, sent] of heads.entries()) {
      if (sent === null) continue;
      const { info, head } = pushes[index] as ChainPush;
      await keepExchangedHead(journal.store, sent.signed);
      seen.set(info.chain, head.number);
      fetched.markChecked({ chain: info.chain, tip: tips[index] as string, ...sent }, head);
    }
  } finally {
    gitPack?.discard();
  }
  const packed = new Set(pushes.map(({ info }) => info.chain));
  counts.sent = packing.events;
  counts.leaving = packing.leaving;
  counts.problems = counts.problems.filter(({ chain, code }) => !(code === "SKIPPED" && packed.has(chain)));
  counts.replaced = pushes.filter(({ isRewrite }) => isRewrite).map(({ info }) => info.chain);
  fetched.hasOrphans ||= counts.replaced.length > 0 && !options.isDryRun;
}

/** If someone has spoilt the ref of a chain that this clone writes, its unsent commits go on in a new chain. */
async function leaveBlockedChains(
  { corrected, store }: Journal,
  blocked: ReadonlySet<string>,
): Promise<void> {
  for (const prefix of blocked.size === 0 ? [] : ["", CORRECTION_PREFIX]) {
    const chain = await store.ownChain("work", prefix);
    if (!blocked.has(chain)) continue;
    const copyAfter = async (number: number): Promise<number> => {
      const [info] = await durableChains(corrected, ["work"], (one) => one.chain === chain);
      const to: Head = info?.witness ?? NO_HEAD;
      if (to.number <= number) return number;
      await copyToNewChain(
        corrected,
        chain,
        [{ from: await headAt(corrected, chain, to, number), to }],
        FORK_PREFIX,
      );
      return to.number;
    };
    const sent = exchangedHead(store, chain)?.number ?? 0;
    const copied = await copyAfter(sent);
    if (copied === sent) continue;
    // Copies count once. So the chain is retired last, and a sync that dies before that can simply copy again.
    await store.retire(chain);
    await copyAfter(copied);
  }
}
