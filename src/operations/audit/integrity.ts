// Whether a ledger is whole: its seals, its erasures and its snapshots.
import { CairnError } from "../../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { counted } from "../../../projections/kernel/text.js";
import { type Damage, describeDamage } from "../../log/damage.js";
import type { Repair } from "../../log/mends.js";
import { type ChainSummary, verifyChain } from "../../log/verify.js";
import { checkSnapshots } from "../../replay/check-snapshots.js";
import { foldOf } from "../../replay/folds.js";
import type { Journal } from "../../replay/journal.js";
import { KEY_INDEXES } from "../../replay/keys.js";
import { isUnfinished } from "../../replay/scrub.js";
import { TYPE_INDEXES } from "../../replay/types.js";
import type { CallOptions, Progress } from "../session.js";

export type Problem =
  | ({ readonly code: "LEDGER_DAMAGED" } & Damage)
  | {
      readonly code:
        | "NO_LEDGER"
        | "SNAPSHOT_WRONG"
        | "CHECKPOINT_MISMATCH"
        | "UNTRUSTED_SIGNATURE"
        | "PROOF_INVALID";
      readonly message: string;
    };

export interface Integrity {
  /** How many events are intact. */
  readonly events: number;
  readonly problems: readonly Problem[];
  readonly warnings: readonly string[];
  readonly chains: readonly ChainSummary[];
  /** How many events have had their words erased. */
  readonly erased: number;
  /** Damage that a repair has put on record. */
  readonly repairs: readonly Repair[];
  /** The projections whose snapshots agree with a replay. */
  readonly snapshots: readonly string[];
}

export function describeProblem(problem: Problem): string {
  return problem.code === "LEDGER_DAMAGED" ? `Damage at ${describeDamage(problem)}` : problem.message;
}

export function describeRepair({ chain, damage, salvagedEvents }: Repair): string {
  return `${describeDamage({ chain, ...damage })} Salvaged ${counted(salvagedEvents, "later event")}.`;
}

export async function integrityOf(journal: Journal, call: CallOptions): Promise<Integrity> {
  const onProgress = (progress: Progress): void => {
    if (call.signal?.aborted)
      throw new CairnError("TIMED_OUT", "The verification was stopped.", "Run it again.");
    call.onProgress?.(progress);
  };
  const { mended } = journal;
  const infos = await mended.chains(LOG_NAMES);
  const mends = LOG_NAMES.map((log) => mended.mends(log));
  const total = infos.reduce((sum, { size }) => sum + size, 0);
  const problems: Problem[] = [];
  const warnings: string[] = [];
  const chains: ChainSummary[] = [];
  let earlier = 0;
  for (const info of infos) {
    const { summary, damage } = await verifyChain(mended, info, (offset) =>
      onProgress({ label: "Verifying seals", done: earlier + offset, total }),
    );
    earlier += info.size;
    chains.push(summary);
    if (damage !== null) problems.push({ code: "LEDGER_DAMAGED", ...damage });
    if (summary.commits > (info.witness?.number ?? 0)) {
      const state = info.witness === null ? "missing or torn" : "behind";
      warnings.push(`The witness of ${info.chain} is ${state}, so a cut tail would not be noticed.`);
    }
  }
  if (infos.length === 0) {
    const message = `There is no ledger at ${journal.store.location}. Run this where the work was recorded, or pass --dir.`;
    problems.push({ code: "NO_LEDGER", message });
  }
  for (const erasure of mends.flatMap(({ erasures }) => erasures)) {
    const { event, chain, offset } = erasure;
    if (await isUnfinished(mended, erasure))
      warnings.push(
        `The erased words of ${event} are not overwritten, at byte ${offset} of ${chain}.jsonl. Run: cairn audit repair`,
      );
  }

  const verdicts = problems.length === 0 ? await snapshotVerdicts(journal, onProgress) : [];
  for (const { name } of verdicts.filter(({ agrees }) => !agrees)) {
    const message = `The snapshot of "${name}" differed from a replay, so answers from it may have been wrong. It has been removed.`;
    problems.push({ code: "SNAPSHOT_WRONG", message });
  }
  return {
    events: chains.reduce((sum, { events }) => sum + events, 0),
    problems,
    warnings,
    chains,
    erased: mends.reduce((sum, { digests }) => sum + (digests?.size ?? 0), 0),
    repairs: mends.flatMap(({ repairs }) => repairs),
    snapshots: verdicts.filter(({ agrees }) => agrees).map(({ name }) => name),
  };
}

async function snapshotVerdicts(
  journal: Journal,
  onProgress: (progress: Progress) => void,
): ReturnType<typeof checkSnapshots> {
  const { BUILT_IN_PROJECTIONS } = await import("../../../projections/catalog.js");
  const engine = [KEY_INDEXES, TYPE_INDEXES].flatMap((byLog) => Object.values(byLog));
  const folds = [...new Set([...BUILT_IN_PROJECTIONS.map(foldOf), ...engine, ...journal.folds()])];
  const report = (done: number, total: number): void =>
    onProgress({ label: "Replaying snapshots", done, total });
  const verdicts = [];
  for (const log of LOG_NAMES) {
    const own = folds.filter((fold) => fold.log === log);
    verdicts.push(...(await checkSnapshots(journal.mended, log, own, report)));
  }
  return verdicts;
}
