import * as Schema from "effect/Schema";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { counted, minute } from "../../../projections/kernel/text.js";
import { DAY_MS } from "../../../projections/kernel/time.js";
import { noLedger } from "../../engine/audit/no-ledger.js";
import { lastIdAt } from "../../engine/log/ids.js";
import { replaceActivity, spacesOf } from "../../engine/prune/replace.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { Space, StoredBlob } from "../../engine/stores/store.js";
import { type OpGen, withJournal, workspace } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { recoverSnapshots } from "../../operation/recover.js";
import { listWorktrees } from "../team/checkouts.js";
import { oldActivity } from "./old-activity.js";
import { sortWorkBlobs } from "./old-blobs.js";
import { References } from "./references.js";
import { describeBytes, describeUsage, type SpaceUsage, usageOf } from "./usage.js";

interface Amount {
  readonly count: number;
  readonly bytes: number;
}

export interface Pruned {
  /** Whether this only shows what would be done. */
  readonly isPreview: boolean;
  /** What is removed was recorded before this time. */
  readonly before: string;
  /** The events of the activity log that are removed. */
  readonly activity: Amount;
  /** The outputs, listings and other blobs that are removed. */
  readonly blobs: Amount;
  /** The blobs that stay and are compressed, with their size before that. */
  readonly compressed: Amount;
  /** What the ledger took, and what it takes now. */
  readonly usage: { readonly before: SpaceUsage; readonly after: SpaceUsage };
}

interface PruneRequest {
  readonly olderThanDays?: number | undefined;
  readonly runs?: boolean | undefined;
  readonly yes?: boolean | undefined;
}

type PlacedBlob = StoredBlob & { readonly space: Space; readonly hash: string };

const DEFAULT_DAYS = 30;
/** A blob is stored before the event that names it. This is far longer than a writer takes between the two. */
const GRACE_MS = 60 * 60 * 1000;

export const prune = defineOperation({
  name: "prune",
  description: "Remove old activity, output and listings, and compress other blobs",
  example: "cairn prune --older-than-days 90",
  input: {
    olderThanDays: Schema.optional(
      Schema.Int.check(Schema.isGreaterThanOrEqualTo(0)).annotate({
        description: `only what is more than this many days old (default: ${DEFAULT_DAYS})`,
      }),
    ),
    runs: flag("also runtimes' finished sessions, whose steps could then run again"),
    yes: flag("remove it; without this, it is a preview"),
  },
  *run(input): OpGen<Pruned> {
    const here = yield* workspace;
    const worktrees = [here.worktree, ...(yield* listWorktrees(here)).keys()];
    return yield* withJournal((journal) => pruneLedger(journal, input, worktrees));
  },
  text: ({ isPreview, before, activity, blobs, compressed, usage }) => {
    const amount = ({ count, bytes }: Amount, noun: string): string =>
      `${counted(count, noun)} (${describeBytes(bytes)})`;
    const isEmpty = activity.count + blobs.count === 0;
    return [
      isEmpty
        ? `Nothing from before ${minute(before)} can be removed.`
        : `${isPreview ? "This would remove" : "Removed"}, from before ${minute(before)}:`,
      ...(activity.count === 0 ? [] : [`  activity: ${amount(activity, "event")}`]),
      ...(blobs.count === 0 ? [] : [`  output and listings: ${amount(blobs, "blob")}`]),
      ...(compressed.count === 0
        ? []
        : [`${isPreview ? "It would compress" : "Compressed"} ${amount(compressed, "blob")}.`]),
      ...(isPreview ? [] : [`Before: ${describeUsage(usage.before)}`]),
      `Now: ${describeUsage(usage.after)}`,
      ...(isPreview && !(isEmpty && compressed.count === 0) ? ["To do that for good, add --yes."] : []),
    ].join("\n");
  },
});

async function pruneLedger(
  journal: Journal,
  { olderThanDays = DEFAULT_DAYS, runs = false, yes = false }: PruneRequest,
  worktrees: readonly string[],
): Promise<Pruned> {
  const { store, corrected } = journal;
  const spaces = spacesOf(store);
  if ((await store.chains(LOG_NAMES)).length === 0) throw noLedger(journal);
  const nowMs = corrected.host.now();
  const beforeMs = Math.max(0, nowMs - olderThanDays * DAY_MS);
  const [before, storedBeforeMs] = [new Date(beforeMs).toISOString(), nowMs - GRACE_MS];
  const usage = await usageOf(store);

  const held = await Promise.all(spaces.map(async (space) => ({ space, blobs: await space.blobs() })));
  const isStored = (hash: string): boolean => held.some(({ blobs }) => blobs.has(hash));
  const sorting = {
    lastOldId: lastIdAt(beforeMs),
    old: new References(isStored),
    needed: new References(isStored),
  };
  await sortWorkBlobs(journal, sorting, worktrees);
  const activity = await oldActivity(journal, sorting, runs);
  const unneeded = await sorting.old.all(journal);
  for (const hash of await sorting.needed.all(journal)) unneeded.delete(hash);

  const settled = (hashes: Iterable<string>): PlacedBlob[] =>
    [...hashes].flatMap((hash) =>
      held.flatMap(({ space, blobs }) => {
        const blob = blobs.get(hash);
        return blob !== undefined && blob.storedAtMs < storedBeforeMs ? { space, hash, ...blob } : [];
      }),
    );
  const removed = settled(unneeded);
  const compressed = settled(new Set(held.flatMap(({ blobs }) => [...blobs.keys()]))).filter(
    ({ hash, isCompressible }) => isCompressible && !unneeded.has(hash),
  );
  const blobs = amountOf(removed);
  if (yes) {
    await replaceActivity(journal, { ...activity, before, blobs: blobs.count });
    await recoverSnapshots(journal);
    for (const { space, hash } of removed) await space.removeBlob(hash, storedBeforeMs);
    for (const { space, hash } of compressed) await space.compressBlob?.(hash, storedBeforeMs);
  }
  return {
    isPreview: !yes,
    before,
    activity: { count: activity.events, bytes: activity.bytes },
    blobs,
    compressed: amountOf(compressed),
    usage: { before: usage, after: yes ? await usageOf(store) : usage },
  };
}

/** A database's blob may have a copy in the folder. It counts once, with the bytes of both. */
function amountOf(blobs: readonly PlacedBlob[]): Amount {
  return {
    count: new Set(blobs.map(({ hash }) => hash)).size,
    bytes: blobs.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}
