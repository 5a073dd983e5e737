import { DamageError, PrunedMeanwhile } from "../log/damage.js";
import { logOf } from "../log/source.js";
import type { CorrectedStore } from "./corrected.js";
import type { Fold } from "./folds.js";
import { type FoldRun, replay } from "./replay.js";
import { isCacheLost } from "./segment.js";
import type { Table } from "./table.js";
import { type StartingPoint, View } from "./view.js";

/** The live views of one ledger. Reads take turns, since a view's rows change as it catches up. */
export class Views {
  readonly #store: CorrectedStore;
  readonly #past: "past" | "revisit";
  readonly #views = new WeakMap<Fold, View>();
  readonly #snapshotted = new Map<string, Fold>();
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
        const chains = listed.filter(({ chain }) => logOf(chain) === log);
        const runs: FoldRun[] = [];
        for (const fold of new Set(folds.filter((one) => one.log === log))) {
          const view = this.#viewOf(fold);
          runs.push(await (at === null ? view.current(chains, trust) : view[this.#past](chains, at, trust)));
        }
        for (const [fold, table] of await replay({ source: this.#store, chains, at }, runs))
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

  #viewOf(fold: Fold): View {
    const view = this.#views.get(fold) ?? new View(this.#store, fold);
    this.#views.set(fold, view);
    if (fold.revision !== null) this.#snapshotted.set(fold.name, fold);
    return view;
  }
}
