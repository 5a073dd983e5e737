// Finds the activity that may go. A commit is never split, so the units that share one stay or go together.
import { builtInNamed } from "../../../projections/catalog.js";
import { decodeEvent } from "../../../projections/kernel/event.js";
import { cached } from "../../../projections/kernel/lists.js";
import { ALONE, isFinished, runIn, unitsOf } from "../../../projections/prune/rules.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { isCorrectionChain } from "../../engine/log/corrections.js";
import { firstIdOf, LogReader } from "../../engine/log/merge.js";
import type { Commit } from "../../engine/log/scanner.js";
import type { Removal } from "../../engine/prune/replace.js";
import { storedEvent } from "../../engine/replay/decode.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { Sorting } from "./old-blobs.js";

export interface OldActivity extends Omit<Removal, "before" | "blobs"> {
  readonly bytes: number;
}

/** Every commit that must stay has this unit. */
const STAYS = "stays";

export async function oldActivity(
  journal: Journal,
  { lastOldId, old, needed }: Sorting,
  takesRuns: boolean,
): Promise<OldActivity> {
  const { corrected } = journal;
  const chains = (await corrected.chains(["activity"])).filter(({ chain }) => !isCorrectionChain(chain));
  const corrections = corrected.corrections("activity");
  const unitsIn = (commit: Commit): string[] => unitsOfCommit(commit, firstIdOf(commit) > lastOldId);

  const linked = new Map<string, Set<string>>();
  const link = (one: string, other: string): void => {
    cached(linked, one, () => new Set()).add(other);
    cached(linked, other, () => new Set()).add(one);
  };
  const reader = new LogReader(corrected, chains, {});
  for await (const commits of reader) {
    for (const units of commits.map(unitsIn)) for (const unit of units) link(unit, units[0] as string);
  }
  const runs = [...linked.keys()].filter((unit) => runIn(unit) !== null);
  const unfinished = takesRuns
    ? await journal.query({ sessions }, (states) =>
        runs.filter((unit) => !isFinished(states.sessions, runIn(unit) as string)),
      )
    : runs;
  const staying = new Set([STAYS, ...unfinished]);
  for (const unit of staying) for (const other of linked.get(unit) ?? []) staying.add(other);
  const isRemoved = (commit: Commit): boolean => !unitsIn(commit).some((unit) => staying.has(unit));

  let [events, bytes] = [0, 0];
  for await (const commits of new LogReader(corrected, chains, {})) {
    for (const commit of commits) {
      const goes = isRemoved(commit);
      for (const { bytes: block, start, end } of commit.lines)
        (goes ? old : needed).add(block.toString("latin1", start, end));
      events += goes ? commit.lines.length : 0;
      bytes += goes ? bytesIn(commit) : 0;
    }
  }
  const isOvertakenBy = (commit: Commit): boolean =>
    unitsIn(commit).some((unit) => runIn(unit) !== null && linked.has(unit) && !staying.has(unit));
  return { events, bytes, corrections, cursor: reader.cursor, isRemoved, isOvertakenBy };
}

function unitsOfCommit(commit: Commit, isRecent: boolean): string[] {
  const units = commit.lines.flatMap((line) => {
    const stored = storedEvent(commit, line);
    const definition = builtInNamed(stored.type);
    // Another program's event may have one of Cairn's names.
    return (definition && decodeEvent(definition, stored) && unitsOf(stored)) || [STAYS];
  });
  return [...new Set(isRecent ? [STAYS, ...units] : units)].filter((unit) => unit !== ALONE);
}

function bytesIn({ lines: [first], end }: Commit): number {
  return first === undefined ? 0 : end - first.block.offset - first.start;
}
