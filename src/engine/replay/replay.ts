// Runs folds to the end of their log. Folds at the same position share one pass.
import type { Rows } from "../../../projections/kernel/projection.js";
import { ID_LENGTH } from "../log/ids.js";
import { advanced, firstIdOf, LogReader, orderOf } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import type { ChainSource } from "../log/source.js";
import type { Fold } from "./folds.js";
import type { FoldProgress, Listing, LogPosition } from "./position.js";
import type { Table } from "./table.js";

/** One fold's way through the log. */
export interface FoldRun {
  readonly fold: Fold;
  readonly from: FoldProgress;
  /** A run that starts further back, because a late commit with this id sorts among those in `from`. */
  before(id: string): Promise<FoldRun>;
  /** Sees the rows after each batch, and gives the rows to go on with. */
  passed?(progress: FoldProgress): Table | Promise<Table>;
  /** Likewise, at the end of the log. */
  ended?(progress: FoldProgress): Promise<Table>;
}

interface Stretch {
  readonly source: ChainSource;
  readonly listing: Listing;
  /** No commit that began after this id is folded. */
  readonly at: string | null;
}

export async function replay(stretch: Stretch, runs: readonly FoldRun[]): Promise<Map<Fold, Table>> {
  const tables = new Map<Fold, Table>();
  for (let waiting = runs; waiting.length > 0; ) {
    const { from } = waiting[0] as FoldRun;
    const together = waiting.filter((run) => isSamePlace(run.from, from));
    const lateId = await pass(stretch, together, tables);
    const again = lateId === null ? [] : await Promise.all(together.map((run) => run.before(lateId)));
    waiting = [...waiting.filter((run) => !together.includes(run)), ...again];
  }
  return tables;
}

/** Whether a commit belongs among those already folded, as when another clone's chain arrives. */
export function isLate(id: string, { order }: LogPosition): boolean {
  return id <= order.slice(0, ID_LENGTH);
}

function isSamePlace(one: LogPosition, other: LogPosition): boolean {
  return (
    one.order === other.order &&
    one.rest?.name === other.rest?.name &&
    JSON.stringify(one.cursor) === JSON.stringify(other.cursor)
  );
}

/** If a commit is late, returns its id and folds nothing. */
async function pass(
  { source, listing, at }: Stretch,
  runs: readonly FoldRun[],
  tables: Map<Fold, Table>,
): Promise<string | null> {
  const { from } = runs[0] as FoldRun;
  let place: LogPosition = from;
  for (const run of runs) tables.set(run.fold, run.from.table);
  const reader = new LogReader(source, listing.chainsAfter(from), from.cursor);
  for await (const batch of reader) {
    const firstId = firstIdOf(batch[0] as Commit);
    if (isLate(firstId, from)) return firstId;
    const beyond = at === null ? -1 : batch.findIndex((commit) => firstIdOf(commit) > at);
    place = {
      cursor: advanced(place.cursor, batch),
      rest: from.rest,
      order: orderOf(batch.at(-1) as Commit),
    };
    for (const { fold, passed } of runs) {
      const table = tables.get(fold) as Table;
      await foldCommits(fold, table, beyond === -1 ? batch : batch.slice(0, beyond));
      if (beyond === -1 && passed) tables.set(fold, await passed({ ...place, table }));
    }
    if (beyond !== -1) return null;
  }
  for (const { fold, ended } of runs) {
    const table = tables.get(fold) as Table;
    if (ended) tables.set(fold, await ended({ ...place, cursor: reader.cursor, table }));
  }
  return null;
}

async function foldCommits(fold: Fold, rows: Rows<unknown>, commits: readonly Commit[]): Promise<void> {
  for (const commit of commits) {
    for (const line of commit.lines) {
      const waiting = fold.step(rows, commit, line);
      if (waiting !== undefined) await waiting;
    }
  }
}
