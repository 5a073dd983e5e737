// Verifies a ledger's seals, erasures and snapshots.

import { CairnError } from "../../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import type { Projection } from "../../../projections/kernel/projection.js";
import { counted } from "../../../projections/kernel/text.js";
import type { Pruning, Repair } from "../log/corrections.js";
import { describeDamage } from "../log/damage.js";
import type { ChainsVerified, Problem } from "../log/verify.js";
import { leftovers } from "../prune/leftovers.js";
import { checkSnapshots, type SnapshotVerdict } from "../replay/check-snapshots.js";
import { type Fold, foldOf } from "../replay/folds.js";
import type { Journal } from "../replay/journal.js";
import { KEY_INDEXES } from "../replay/keys.js";
import { unfinishedErasures } from "../replay/scrub.js";
import { STREAM_INDEXES } from "../replay/streams.js";
import { TYPE_INDEXES } from "../replay/types.js";
import { noLedger } from "./no-ledger.js";

export interface Integrity extends ChainsVerified {
  /** How many events have been erased. */
  readonly erased: number;
  /** Damage that a repair has put on record. */
  readonly repairs: readonly Repair[];
  /** What `prune` has removed, on record. */
  readonly prunings: readonly Pruning[];
  /** The projections whose snapshots agree with a replay. */
  readonly snapshots: readonly string[];
}

export function describeProblem(problem: Problem): string {
  return problem.code === "LEDGER_DAMAGED" ? `Damage at ${describeDamage(problem)}` : problem.message;
}

export function describeRepair({ chain, damage, salvagedEvents }: Repair): string {
  return `${describeDamage({ chain, ...damage })} Salvaged ${counted(salvagedEvents, "later event")}.`;
}

/** How far a long call has got. */
export interface Progress {
  /** What it is doing, such as "Verifying". */
  readonly label: string;
  readonly done: number;
  readonly total: number;
}

export interface LongCallOptions {
  /** Stops the call. A command that it runs is then recorded as interrupted. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** The snapshots of `folds` are compared with a replay. */
export async function integrityOf(
  journal: Journal,
  call: LongCallOptions,
  folds: readonly Fold[],
): Promise<Integrity> {
  const reporter = (label: string) => (done: number, total: number) => {
    if (call.signal?.aborted)
      throw new CairnError("TIMED_OUT", "The verification was stopped.", "Run it again.");
    call.onProgress?.({ label, done, total });
  };
  const { corrected } = journal;
  const verified = await journal.verify(reporter("Verifying seals"));
  const [problems, warnings] = [[...verified.problems], [...verified.warnings]];
  const corrections = LOG_NAMES.map((log) => corrected.corrections(log));
  if (verified.chains.length === 0) {
    const { message, hint } = noLedger(journal);
    problems.push({ code: "NO_LEDGER", message: `${message} ${hint}` });
  }
  for (const log of LOG_NAMES) {
    for (const { event, chain, offset } of await unfinishedErasures(corrected, log))
      warnings.push(
        `The erased words of ${event} are not overwritten, at byte ${offset} of ${chain}.jsonl. Run: cairn audit repair`,
      );
  }
  for (const { chain } of await leftovers(corrected))
    warnings.push(
      `A prune that has not finished left ${chain}.jsonl, which does not count. Run: cairn prune --yes`,
    );

  const verdicts: SnapshotVerdict[] = [];
  if (problems.length === 0 && journal.store.cache.folders().length > 0) {
    for (const log of LOG_NAMES) {
      const own = folds.filter((fold) => fold.log === log);
      verdicts.push(...(await checkSnapshots(corrected, log, own, reporter("Replaying snapshots"))));
    }
  }
  for (const { name } of verdicts.filter(({ agrees }) => !agrees)) {
    const message = `The snapshot of "${name}" differed from a replay, so answers from it may have been wrong. It has been removed.`;
    problems.push({ code: "SNAPSHOT_WRONG", message });
  }
  return {
    ...verified,
    ok: problems.length === 0,
    problems,
    warnings,
    erased: corrections.reduce((sum, { digests }) => sum + (digests?.size ?? 0), 0),
    repairs: corrections.flatMap(({ repairs }) => repairs),
    prunings: corrections.flatMap(({ prunings }) => prunings),
    snapshots: verdicts.filter(({ agrees }) => agrees).map(({ name }) => name),
  };
}

/** The folds of these projections, the engine's own, and every fold that this process has read. */
export function everyFold(journal: Journal, projections: readonly Projection[] = []): Fold[] {
  const engine = [KEY_INDEXES, STREAM_INDEXES, TYPE_INDEXES].flatMap((byLog) => Object.values(byLog));
  return [...new Set([...projections.map(foldOf), ...engine, ...journal.folds()])];
}
