// One exchange with a git remote: fetch, pull, apply erasures, push.
import { CairnError } from "../../../projections/kernel/errors.js";
import { firstFew } from "../../../projections/kernel/text.js";
import { isCorrectionChain } from "../../engine/log/corrections.js";
import type { ChainInfo } from "../../engine/log/source.js";
import { pull, type SyncProblem } from "../../engine/replay/pull.js";
import { finishReceivedErasures } from "../../engine/replay/scrub.js";
import { exchangedHead, keepExchangedHead, keepSeenOn, seenOn } from "../../engine/stores/file/exchange.js";
import { type RemoteChain, refOf, type SignedChain } from "./git/fetch.js";
import { unexplainedGaps } from "./plan.js";
import { notAccepted, type SyncRun } from "./run.js";
import { send } from "./send.js";
import { removeStrayCopies } from "./strays.js";
import type { Fetched, Transport } from "./transport.js";

const MAX_ROUNDS = 6;
/** Git's messages when the remote changed during a push, when the cached repository is damaged, and for a host's no. */
const RACED = /stale info|cannot lock ref|failed to update ref/;
const BROKEN =
  /\.lock'|corrupt|bad object|is empty|not a git repository|did not send all necessary|not a valid object/i;
const REJECTED = /\[remote rejected\]/;

export async function exchange(run: SyncRun, link: Transport): Promise<void> {
  for (let round = 1; ; round++) {
    try {
      if (await exchangeOnce(run, link)) return;
    } catch (error) {
      const said = error instanceof CairnError && error.code === "REMOTE_UNREACHABLE" ? error.message : "";
      const isBroken = BROKEN.test(said) && round === 1;
      if (round >= MAX_ROUNDS || !(isBroken || RACED.test(said)))
        throw REJECTED.test(said) ? rejected(said) : error;
      if (isBroken) link.discard();
    } finally {
      link.handOver();
    }
  }
}

function rejected(message: string): CairnError {
  return new CairnError(
    "REMOTE_UNREACHABLE",
    message,
    "Ask the host to allow pushes to refs/cairn/*, forced ones too. Or use another repository (cairn sync URL), " +
      "or a file (cairn audit export FILE, then cairn sync FILE).",
  );
}

/** False if an erasure arrived and another round is needed: applying it clears the cache, and so the fetched data. */
async function exchangeOnce(run: SyncRun, link: Transport): Promise<boolean> {
  const { journal, options, counts } = run;
  const { corrected, store } = journal;
  if (!options.isDryRun) await finishReceivedErasures(corrected);
  const fetched = await link.fetch();
  const held = new Map((await corrected.chains(["work"])).map((info) => [info.chain, info]));
  const erasures = corrected.corrections("work").erasures.length;
  const seen = seenOn(store, link.key);
  try {
    // Most chains are the same on both sides, and must cost next to nothing.
    const changed = [...fetched.chains.values()].filter(
      (remote) =>
        !(fetched.isChecked(remote) && isHeld(remote, held.get(remote.chain))) ||
        seen.get(remote.chain) !== remote.signed?.number ||
        !isAccepted(run, remote),
    );
    const problems = await receive(run, fetched, changed, held);
    const refused = new Set(problems.map(({ chain }) => chain));
    const rolledBack = [...seen].flatMap(([chain, number]): SyncProblem[] => {
      const there = fetched.chains.get(chain)?.signed?.number;
      // A redating can leave a chain with only its header, which is never pushed again.
      const isEmpty = number === 0 || held.get(chain)?.witness?.number === 0;
      if (refused.has(chain) || isEmpty || (there ?? -1) >= number) return [];
      const message = `It was rolled back: the remote had ${number} commits of it, and now has ${there ?? "none"}.`;
      return [{ chain, code: "ROLLED_BACK", message }];
    });
    counts.problems = [...problems, ...rolledBack];
    const isTaken = options.pulls && !options.isDryRun;
    for (const { chain, signed } of isTaken ? changed : []) {
      if (signed === null || refused.has(chain)) continue;
      await keepExchangedHead(store, signed);
      seen.set(chain, Math.max(signed.number, seen.get(chain) ?? 0));
    }
    if (isTaken && corrected.corrections("work").erasures.length > erasures) return false;
    await send(run, link, fetched, seen);
    await removeStrayCopies(run, link, fetched);
    return true;
  } finally {
    if (!options.isDryRun) await keepSeenOn(store, link.key, seen);
    fetched.close();
  }
}

function isHeld({ signed }: RemoteChain, info: ChainInfo | undefined): boolean {
  return info !== undefined && info.witness?.seal === signed?.seal && info.witness?.end === info.size;
}

function isAccepted({ options }: SyncRun, { signed }: RemoteChain): boolean {
  return (
    options.acceptedKeys?.includes(signed?.signer ?? "") !== false || signed?.signer === options.ownKey()
  );
}

async function receive(
  run: SyncRun,
  fetched: Fetched,
  remotes: readonly RemoteChain[],
  held: ReadonlyMap<string, ChainInfo>,
): Promise<SyncProblem[]> {
  const { journal, options, counts } = run;
  const refused: SyncProblem[] = [];
  const signedChains: SignedChain[] = [];
  for (const remote of remotes) {
    const { chain, signed } = remote;
    if (remote.isStray && !held.has(chain)) {
      const message = `Its ref holds no such chain. To remove it: git push REMOTE :${refOf(chain)}`;
      refused.push({ chain, code: "SKIPPED", message });
    } else if (signed === null) {
      refused.push({ chain, code: "REFUSED", message: "It was changed: its head has no good signature." });
    } else if (isAccepted(run, remote)) {
      signedChains.push({ ...remote, signed });
    } else {
      const before = exchangedHead(journal.store, chain)?.signer ?? signed.signer;
      refused.push(notAccepted(chain, signed.signer, before === signed.signer ? "SKIPPED" : "REFUSED"));
    }
  }
  if (signedChains.length === 0) return refused;
  const isDryRun = options.isDryRun || !options.pulls;
  const offers = await fetched.offersOf(signedChains);
  const { events, forks, problems } = await pull(journal.corrected, offers, { ...options, isDryRun });
  if (options.pulls) counts.received += events;
  counts.forks.push(...forks);
  const all = [...refused, ...problems];
  const isEraserSkipped = all.some(({ chain, code }) => code === "SKIPPED" && isCorrectionChain(chain));
  return all.map((problem) => {
    const gaps =
      problem.code === "REFUSED" ? unexplainedGaps(journal, fetched.chains.get(problem.chain)) : [];
    if (gaps.length === 0) return problem;
    const message =
      `It lacks the words of ${firstFew(gaps, 10)}, whose erasure was not accepted here. ` +
      `To agree, run this in a clone that has the event: cairn erase ${gaps[0]} --reason "…"`;
    return { ...problem, message, code: isEraserSkipped ? "SKIPPED" : "REFUSED" };
  });
}
