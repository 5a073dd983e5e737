import * as Effect from "effect/Effect";
import { counted } from "../../../projections/kernel/text.js";
import { daysBefore } from "../../../projections/kernel/time.js";
import {
  hasExpired,
  keptPacks,
  type Pack,
  packNamed,
  packs,
  removePacks,
} from "../../../projections/packs/state.js";
import { describePack } from "../../../projections/packs/views.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import { timeAt } from "../../operation/clock.js";
import { type Op, type OpGen, op, query, transact, withJournal } from "../../operation/context.js";
import { count, flag, list } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";

export function packsWhere(keep: (pack: Pack) => boolean, at?: Point): Op<Pack[]> {
  return query({ packs }, (states) => keptPacks(states.packs).filter(keep), at);
}

/** Returns false, and puts the content back, if it was packed again meanwhile. */
async function deleteContent(journal: Journal, { id, blob, eventId }: Pack): Promise<boolean> {
  const content = await journal.getBlob(blob);
  await journal.removeBlob(blob);
  const isWanted = await journal.query({ packs }, (states) => {
    const now = packNamed(states.packs, id);
    return now.eventId !== eventId && !now.isRemoved;
  });
  if (isWanted && content !== null) await journal.putBlob(content);
  return !isWanted;
}

/** Deletes the content before recording it. A crash then leaves a pack to clean again, never an orphaned blob. */
const remove = op(function* (some: readonly Pack[]): OpGen<readonly Pack[]> {
  const deleted: Pack[] = [];
  for (const pack of some)
    if (yield* withJournal((journal) => deleteContent(journal, pack))) deleted.push(pack);
  if (deleted.length > 0) yield* transact({ packs }, (states) => removePacks(states.packs, deleted));
  return deleted;
});

export const removeExpired: Op<readonly Pack[]> = Effect.flatMap(
  packsWhere((pack) => hasExpired(pack, timeAt())),
  remove,
);

export const clean = defineOperation({
  name: "pack clean",
  description: "Delete the packs that have expired, or others",
  example: "cairn pack clean --older-than-days 3 --dry-run",
  input: {
    ids: list("only this pack"),
    olderThanDays: count("also those stored more than this many days ago"),
    all: flag("every pack"),
    dryRun: flag("only list them"),
  },
  cli: { positional: ["ids"] },
  *run({ ids = [], olderThanDays, all = false, dryRun }): OpGen<{ readonly removed: readonly Pack[] }> {
    const now = timeAt();
    const named = yield* query({ packs }, (states) => ids.map((id) => packNamed(states.packs, id).id));
    const oldest = olderThanDays === undefined ? "" : daysBefore(now, Math.min(olderThanDays, 10_000));
    const isDue = (pack: Pack): boolean =>
      ids.length > 0 ? named.includes(pack.id) : all || hasExpired(pack, now) || pack.at < oldest;
    const due = yield* packsWhere(isDue);
    return { removed: dryRun ? due : yield* remove(due) };
  },
  text: ({ removed }, { dryRun }) =>
    [
      `${dryRun ? "Would delete" : "Deleted"} ${counted(removed.length, "pack")}.`,
      ...removed.map((pack) => `  ${describePack(pack)}`),
    ].join("\n"),
});
