// A ref that someone made as a copy of a chain keeps the history that an erasure replaces.
import { objectOf } from "../../../projections/kernel/json.js";
import { headAt } from "../../engine/log/rewind.js";
import { parseSeal, type Seal } from "../../engine/log/seal.js";
import type { ErasedDigests } from "../../engine/log/source.js";
import { findTip } from "../../engine/log/tip.js";
import { digestLeftIn, unsealedLines } from "../../engine/log/unsealed.js";
import type { CorrectedStore } from "../../engine/replay/corrected.js";
import { refusalsIn } from "./plan.js";
import type { SyncRun } from "./run.js";
import type { Fetched, Transport } from "./transport.js";

interface StrayCopy {
  /** As its header says. */
  readonly chain: string;
  readonly last: Seal | null;
  readonly holdsErasedText: boolean;
}

/** Deletes such a ref if it holds erased words and no commit that this clone lacks. Otherwise it says so. */
export async function removeStrayCopies(run: SyncRun, transport: Transport, fetched: Fetched): Promise<void> {
  const { journal, options, counts } = run;
  const { corrected } = journal;
  const { digests } = corrected.corrections("work");
  for (const stray of digests === undefined ? [] : fetched.strays) {
    if (counts.replaced.includes(stray.name)) continue;
    const copy = await copyIn(fetched.runsOf(stray), digests as ErasedDigests);
    if (!copy.holdsErasedText) continue;
    fetched.hasOrphans = true;
    counts.problems = counts.problems.filter(({ chain }) => chain !== stray.name);
    const isBlocked = refusalsIn(run).some(({ chain }) => chain === copy.chain);
    if (options.pushes && !isBlocked && (await isHeld(corrected, copy))) {
      if (!options.isDryRun) await transport.remove(stray);
      counts.removed.push(stray.ref);
    } else {
      const message = `Its ref is a copy of a chain, with words that were erased. To remove it: git push REMOTE :${stray.ref}`;
      counts.problems = [...counts.problems, { chain: stray.name, code: "SKIPPED", message }];
    }
  }
}

async function copyIn(runs: AsyncIterable<Buffer>, digests: ErasedDigests): Promise<StrayCopy> {
  let chain: string | undefined;
  let last: Seal | null = null;
  let holdsErasedText = false;
  // A redating changes an event's id, and not its words.
  const erased = new Set(digests.values());
  for await (const bytes of runs) {
    for (const line of unsealedLines(bytes)) {
      chain ??= `work/${objectOf(line.parse()?.data).chain}`;
      holdsErasedText ||=
        (digests.has(line.id) || erased.has(line.digest)) && digestLeftIn(line) === undefined;
    }
    last = parseSeal(bytes.toString("latin1", bytes.lastIndexOf("\n", -2) + 1).trimEnd());
  }
  return { chain: chain ?? "", last, holdsErasedText };
}

async function isHeld(store: CorrectedStore, { chain, last }: StrayCopy): Promise<boolean> {
  const infos = (await store.chains(["work"])).filter((info) => info.chain === chain);
  const tip = (await findTip(store, infos))[chain];
  return (
    tip !== undefined && last !== null && (await headAt(store, chain, tip, last.number)).seal === last.seal
  );
}
