// Replaces chains of activity with a copy of the commits that stay. One correction switches every reader over, so
// a process that dies before it has changed nothing, and one that dies after it has only left files to delete.

import { CairnError } from "../../../projections/kernel/errors.js";
import { draft } from "../../../projections/kernel/event.js";
import { engineEvent } from "../events.js";
import {
  CORRECTION_PREFIX,
  type Corrections,
  isCorrectionChain,
  isKeptChain,
  KEPT_PREFIX,
  PRUNED_TYPE,
  type Pruning,
  type Replacement,
} from "../log/corrections.js";
import { type Cursor, LogReader } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import type { ChainInfo } from "../log/source.js";
import { findTip } from "../log/tip.js";
import { clearErased } from "../replay/carry.js";
import { CLOSED_TYPE, closeChain } from "../replay/close.js";
import type { CorrectedStore } from "../replay/corrected.js";
import { durableChains } from "../replay/durable.js";
import type { Journal } from "../replay/journal.js";
import { prepareEvents } from "../replay/prepare.js";
import { writeNewChain } from "../replay/repair.js";
import { finishErasures } from "../replay/scrub.js";
import { Writer } from "../replay/writer.js";
import { onDisk } from "../stores/file/failures.js";
import { FAILED_SUFFIX, headsPath } from "../stores/file/layout.js";
import type { Space, Store } from "../stores/store.js";
import { deletePruned, leftovers } from "./leftovers.js";

/** What a look at the log found to remove. */
export interface Removal extends Omit<Pruning, "replaced"> {
  /** The corrections at that look, and how far it read. Later commits stay. */
  readonly corrections: Corrections;
  readonly cursor: Cursor;
  isRemoved(commit: Commit): boolean;
  /** Whether a later commit needs one that is to be removed. */
  isOvertakenBy(commit: Commit): boolean;
}

const PRUNED = engineEvent<Pruning>(PRUNED_TYPE, ["before", "events", "blobs", "replaced"], "activity");

export function spacesOf({ spaces, location }: Store): readonly Space[] {
  if (spaces !== undefined) return spaces;
  const hint = "Prune a ledger in a folder or in PostgreSQL.";
  throw new CairnError("INVALID_INPUT", `The ledger at ${location} cannot be pruned.`, hint);
}

export async function replaceActivity(journal: Journal, removal: Removal): Promise<void> {
  const { corrected: store } = journal;
  const spaces = spacesOf(store.raw);
  const { pruned } = removal.corrections;
  const abandoned = (await leftovers(store)).map(({ chain }) => chain).filter((chain) => !pruned.has(chain));
  const replaced: Replacement[] = abandoned.length === 0 ? [] : [{ chains: abandoned, kept: null }];

  const old = removal.events === 0 ? [] : await store.chains(["activity"]);
  const names = new Set(old.map(({ chain }) => chain).filter((chain) => !isCorrectionChain(chain)));
  for (const info of old) if (names.has(info.chain)) await stopWrites(store, info);
  const closed = await durableChains(store, ["activity"], ({ chain }) => names.has(chain));
  for (const space of spaces) {
    const own = closed.filter(({ chain }) => space.holds(chain));
    const chains = own.map(({ chain }) => chain);
    if (chains[0] === undefined) continue;
    const kept = await writeNewChain(store, chains[0], KEPT_PREFIX, staying(store, own, removal));
    replaced.push({ chains, kept });
  }

  // The copy leaves out erased words, and would read as damaged if a power cut lost their erasure.
  await durableChains(store, ["activity"], ({ chain }) => isCorrectionChain(chain));
  const { before, events, blobs } = removal;
  if (replaced.length + blobs > 0)
    await record(journal, { before, events, blobs, replaced }, () =>
      requireUnchanged(store, removal, closed),
    );
  await deletePruned(store);
  if (events > 0) await clearErased(store, "activity");
  // This reaches words that were erased while they were copied.
  await finishErasures(store, "activity", false);
}

async function stopWrites(store: CorrectedStore, { chain, repairedAt }: ChainInfo): Promise<void> {
  if (repairedAt !== undefined || isKeptChain(chain)) return;
  // Under the lock, so that no writer is between its append and its sync. With a second argument, the mark is durable.
  const locked = await store.raw.openChain(chain);
  const { disk, location } = store.raw;
  // As after a failed sync, a writer that gets to the next chain first must close this one before it decides.
  const marker = headsPath(location, chain + FAILED_SUFFIX);
  try {
    onDisk(location, "write", () => disk?.withFile(marker, "a", () => {}));
    await store.raw.retire(chain, "");
  } finally {
    locked.close();
  }
  await closeChain(store, chain);
  onDisk(location, "write", () => disk?.remove(marker));
}

async function* staying(
  store: CorrectedStore,
  chains: readonly ChainInfo[],
  { cursor, isRemoved }: Removal,
): AsyncGenerator<readonly Commit[]> {
  const stays = (commit: Commit): boolean =>
    commit.lines[0]?.type !== CLOSED_TYPE &&
    (commit.end > (cursor[commit.chain]?.end ?? 0) || !isRemoved(commit));
  for await (const commits of new LogReader(store, chains, {})) yield commits.filter(stays);
}

/** `check` runs on the state that the record follows, so of two prunes at once only one is recorded. */
async function record(
  { corrected, author }: Journal,
  pruning: Pruning,
  check: () => Promise<void>,
): Promise<void> {
  const events = await prepareEvents(
    [draft(PRUNED, pruning)],
    author,
    new Date(corrected.host.now()).toISOString(),
  );
  const writer = new Writer(corrected, "activity", CORRECTION_PREFIX);
  await writer
    .propose({ decide: () => check().then(() => ({ events, needsSync: false })), dependsOn: null })
    .finally(() => writer.close());
}

async function requireUnchanged(
  store: CorrectedStore,
  removal: Removal,
  closed: readonly ChainInfo[],
): Promise<void> {
  const chains = await store.chains(["activity"]);
  const countOf = ({ prunings, repairs }: Corrections): number => prunings.length + repairs.length;
  const tip = await findTip(store, chains);
  let isSame =
    countOf(store.corrections("activity")) === countOf(removal.corrections) &&
    closed.every(({ chain, witness }) => tip[chain]?.seal === witness?.seal);
  for await (const commits of isSame ? new LogReader(store, chains, removal.cursor) : [])
    isSame &&= !commits.some(removal.isOvertakenBy);
  if (!isSame)
    throw new CairnError(
      "LEDGER_BUSY",
      "What was to be pruned changed meanwhile. Nothing was removed.",
      "Try again.",
    );
}
