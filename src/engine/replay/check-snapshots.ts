// A checksum shows that a snapshot is as it was written. Only a replay shows that it is what the log says.
import type { LogName } from "../../../projections/kernel/event.js";
import { bytesUnder, firstIdOf, LogReader } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import { bytesOf } from "../log/source.js";
import { BySum, type Comparison, RowByRow } from "./comparison.js";
import type { CorrectedStore } from "./corrected.js";
import type { Fold } from "./folds.js";
import { foldCommits, isLate } from "./replay.js";
import { CacheLost, isCacheLost } from "./segment.js";
import { type FoldProgress, Snapshots } from "./snapshot.js";
import { View } from "./view.js";

export interface SnapshotVerdict {
  readonly name: string;
  readonly agrees: boolean;
}

interface Trial {
  readonly fold: Fold;
  readonly snapshot: FoldProgress;
  readonly rows: Comparison;
  verdict?: "agrees" | "differs" | "corrupt";
}

/** Checks the snapshots of these folds, and removes each that is corrupt or differs. A corrupt one has no verdict. */
export async function checkSnapshots(
  store: CorrectedStore,
  log: LogName,
  folds: readonly Fold[],
  onProgress: (done: number, total: number) => void,
): Promise<SnapshotVerdict[]> {
  const chains = await store.chains([log]);
  const corrections = store.corrections(log);
  const trials: Trial[] = [];
  for (const fold of folds) {
    const snapshot = await new View(store, fold).snapshot(chains);
    const Kind = fold.isWriteOnce ? BySum : RowByRow;
    // Each earlier snapshot would need a replay of its own, so they are removed. One that stays is checked.
    const snapshots = new Snapshots(store.raw, fold, chains);
    snapshots.discardEarlier();
    for (const one of snapshot === null ? [] : [snapshot, ...snapshots.earlier()])
      trials.push({ fold, snapshot: one, rows: new Kind(one.table.segments) });
  }
  await run(store, log, trials, onProgress);
  // Two clones may have used one key, which a sum cannot tell from a difference.
  const doubtful = trials.filter(({ fold, verdict }) => fold.isWriteOnce && verdict === "differs");
  const retrials = doubtful.map(
    ({ fold, snapshot }): Trial => ({ fold, snapshot, rows: new RowByRow(snapshot.table.segments) }),
  );
  await run(store, log, retrials, onProgress);
  if (store.corrections(log) !== corrections) return [];

  const final = [...trials.filter((trial) => !doubtful.includes(trial)), ...retrials];
  for (const { fold, verdict } of final)
    if (verdict !== "agrees") new Snapshots(store.raw, fold, chains).discard();
  return final.flatMap(({ fold, verdict }) =>
    verdict === "corrupt" ? [] : { name: fold.name, agrees: verdict === "agrees" },
  );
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
      await unlessCorrupt(trial, async ({ fold, snapshot, rows }) => {
        const isHeld = ({ chain, number }: Commit): boolean =>
          number <= (snapshot.cursor[chain]?.number ?? -1);
        const first = batch.find((commit) => !isHeld(commit));
        if (first !== undefined && isLate(firstIdOf(first), snapshot)) throw new CacheLost();
        await foldCommits(fold, rows, batch.filter(isHeld));
      });
    }
    onProgress(bytesUnder(reader.cursor), total);
  }
  for (const trial of trials) {
    await unlessCorrupt(trial, async ({ rows }) => {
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
