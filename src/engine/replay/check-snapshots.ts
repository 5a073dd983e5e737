// A checksum shows that a snapshot is as it was written. Only a replay shows that it is what the log says.

import type { LogName } from "../../../projections/kernel/event.js";
import { bytesUnder, firstIdOf, LogReader } from "../log/merge.js";
import { bytesOf } from "../log/source.js";
import { carrySnapshots } from "./carry.js";
import { EarlierCheck, holdsCommit } from "./check-earlier.js";
import { BySum, type Comparison, RowByRow } from "./comparison.js";
import type { CorrectedStore } from "./corrected.js";
import type { Fold } from "./folds.js";
import type { FoldProgress } from "./position.js";
import { Listing, spelledOut } from "./position.js";
import { isLate } from "./replay.js";
import { CacheLost, isCacheLost } from "./segment.js";
import { Snapshots } from "./snapshot.js";
import { View } from "./view.js";

export interface SnapshotVerdict {
  readonly name: string;
  readonly agrees: boolean;
}

interface Trial {
  readonly fold: Fold;
  readonly snapshot: FoldProgress;
  readonly rows: Comparison;
  readonly earlier: EarlierCheck;
  verdict?: "agrees" | "differs" | "corrupt";
}

/** Checks the snapshots of these folds, and removes each that is corrupt or differs. A corrupt one has no verdict. */
export async function checkSnapshots(
  store: CorrectedStore,
  log: LogName,
  folds: readonly Fold[],
  onProgress: (done: number, total: number) => void,
): Promise<SnapshotVerdict[]> {
  await carrySnapshots(store, log);
  const listing = new Listing(await store.chains([log]));
  const corrections = store.corrections(log);
  const snapshotsOf = (fold: Fold): Snapshots => new Snapshots(store.raw, fold, listing);
  const trials: Trial[] = [];
  for (const fold of folds) {
    const snapshot = await new View(store, fold).snapshot(listing);
    // Checking a large index's earlier snapshots would hold all its keys in memory.
    if (snapshot && fold.isWriteOnce) trials.push(...trialOf(fold, snapshot, BySum));
    else if (snapshot) trials.push(...trialOf(fold, snapshot, RowByRow, snapshotsOf(fold).earlier()));
  }
  await run(store, log, trials, onProgress);

  // Two clones may have used one key, which a sum cannot tell from a difference.
  const doubtful = trials.filter(({ fold, verdict }) => fold.isWriteOnce && verdict === "differs");
  const retrials = doubtful.flatMap(({ fold, snapshot }) => trialOf(fold, snapshot, RowByRow));
  for (const { fold } of trials.filter((trial) => trial.fold.isWriteOnce || !trial.earlier.agrees())) {
    snapshotsOf(fold).discardEarlier();
    // Those that cannot be removed get a replay each.
    for (const snapshot of snapshotsOf(fold).earlier()) retrials.push(...trialOf(fold, snapshot, RowByRow));
  }
  await run(store, log, retrials, onProgress);
  if (store.corrections(log) !== corrections) return [];

  const final = [...trials.filter((trial) => !doubtful.includes(trial)), ...retrials];
  for (const { fold, verdict } of final) if (verdict !== "agrees") snapshotsOf(fold).discard();
  return final.flatMap(({ fold, verdict }) =>
    verdict === "corrupt" ? [] : { name: fold.name, agrees: verdict === "agrees" },
  );
}

function trialOf(
  fold: Fold,
  stored: FoldProgress,
  Kind: typeof BySum | typeof RowByRow,
  earlier: readonly FoldProgress[] = [],
): Trial[] {
  const snapshot = spelledOut(stored);
  const rows = new Kind(stored.table.segments);
  return snapshot ? [{ fold, snapshot, rows, earlier: new EarlierCheck(rows, earlier) }] : [];
}

async function run(
  store: CorrectedStore,
  log: LogName,
  trials: readonly Trial[],
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  if (trials.length === 0) return;
  const chains = await store.chains([log]);
  const total = bytesOf(chains);
  const reader = new LogReader(store, chains, {});
  for await (const batch of reader) {
    for (const trial of trials) {
      await unlessCorrupt(trial, async ({ fold, snapshot, earlier }) => {
        for (const commit of batch) {
          if (holdsCommit(snapshot, commit)) {
            earlier.meet(commit);
            for (const line of commit.lines) {
              const waiting = fold.step(earlier, commit, line);
              if (waiting !== undefined) await waiting;
            }
          } else if (isLate(firstIdOf(commit), snapshot)) throw new CacheLost();
        }
      });
    }
    onProgress(bytesUnder(reader.cursor), total);
  }
  for (const trial of trials) {
    await unlessCorrupt(trial, async ({ rows, earlier }) => {
      // This comes first, since comparing the newest rows gives them up.
      earlier.agrees();
      trial.verdict = rows.agrees() ? "agrees" : "differs";
    });
  }
}

async function unlessCorrupt(trial: Trial, step: (trial: Trial) => Promise<void>): Promise<void> {
  try {
    if (trial.verdict === undefined) await step(trial);
  } catch (error) {
    if (!isCacheLost(error)) throw error;
    trial.verdict = "corrupt";
  }
}
