import type { LogName } from "../../../projections/kernel/event.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import type { Corrections } from "../log/corrections.js";
import { NO_CORRECTIONS } from "../log/corrections.js";
import { DamageError, PrunedMeanwhile } from "../log/damage.js";
import { logOf } from "../log/source.js";
import { carrySnapshots } from "./carry.js";
import type { CorrectedStore } from "./corrected.js";
import type { Fold } from "./folds.js";
import { Listing } from "./position.js";
import { type FoldRun, replay } from "./replay.js";
import { isCacheLost } from "./segment.js";
import { Snapshots } from "./snapshot.js";
import type { Table } from "./table.js";
import { type StartingPoint, View } from "./view.js";

/** The live views of one ledger. Reads take turns, since a view's rows change as it catches up. */
export class Views {
  readonly #store: CorrectedStore;
  readonly #past: "past" | "revisit";
  readonly #views = new WeakMap<Fold, View>();
  readonly #snapshotted = new Map<string, Fold>();
  readonly #carried = new WeakSet<Corrections>([NO_CORRECTIONS]);
  #isClosing = false;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(store: CorrectedStore, revisitsPast: boolean) {
    this.#store = store;
    this.#past = revisitsPast ? "revisit" : "past";
  }

  /** Runs `use` on the folds' rows, now or at an id. It must be pure: it runs again if the cache is lost. */
  read<Result>(
    folds: readonly Fold[],
    at: string | null,
    use: (tables: readonly Table[]) => Result,
  ): Promise<Result> {
    const result = this.#turn.then(() => this.#readTrusting("memory", folds, at, use));
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Replays what an erasure took from these folds' snapshots, so that no later read has to. */
  async recover(folds: readonly Fold[]): Promise<void> {
    for (const log of LOG_NAMES) {
      const listing = new Listing(await this.#store.chains([log]));
      const setBack = folds.filter(
        (fold) => fold.log === log && new Snapshots(this.#store.raw, fold, listing).isSetBack,
      );
      await this.read(setBack, null, () => {});
    }
  }

  /** Makes the saves that were put off. They only spare the next process work, so a failure is no error. */
  async close(): Promise<void> {
    this.#isClosing = true;
    const unsaved = this.folds().filter((fold) => this.#viewOf(fold).isUnsaved);
    if (unsaved.length > 0) await this.read(unsaved, null, () => {}).catch(() => {});
  }

  folds(): readonly Fold[] {
    return [...this.#snapshotted.values()];
  }

  async #readTrusting<Result>(
    trust: StartingPoint,
    folds: readonly Fold[],
    at: string | null,
    use: (tables: readonly Table[]) => Result,
  ): Promise<Result> {
    try {
      // One listing serves all the folds, so that they answer for the same moment.
      const logs = [...new Set(folds.map(({ log }) => log))];
      const listed = await this.#store.chains(logs);
      const tables = new Map<Fold, Table>();
      for (const log of logs) {
        const listing = new Listing(
          logs.length === 1 ? listed : listed.filter(({ chain }) => logOf(chain) === log),
        );
        await this.#carryIfErased(log);
        const runs: FoldRun[] = [];
        for (const fold of new Set(folds.filter((one) => one.log === log))) {
          const view = this.#viewOf(fold);
          runs.push(
            await (at === null
              ? view.current(listing, trust, this.#isClosing)
              : view[this.#past](listing, at, trust)),
          );
        }
        for (const [fold, table] of await replay({ source: this.#store, listing, at }, runs))
          tables.set(fold, table);
      }
      return use(folds.map((fold) => tables.get(fold) as Table));
    } catch (error) {
      if (error instanceof PrunedMeanwhile) return this.#readTrusting(trust, folds, at, use);
      // Damage is reported only after a replay from the start, since the cached starting point could be wrong.
      if (!(isCacheLost(error) || error instanceof DamageError) || trust === "log") throw error;
      return this.#readTrusting(trust === "memory" ? "snapshot" : "log", folds, at, use);
    }
  }

  /** The erasure may have been made on another machine, or by a process that is still at it. */
  async #carryIfErased(log: LogName): Promise<void> {
    const corrections = this.#store.corrections(log);
    if (this.#carried.has(corrections)) return;
    this.#carried.add(corrections);
    await carrySnapshots(this.#store, log);
  }

  #viewOf(fold: Fold): View {
    const view = this.#views.get(fold) ?? new View(this.#store, fold);
    this.#views.set(fold, view);
    if (fold.revision !== null) this.#snapshotted.set(fold.name, fold);
    return view;
  }
}
