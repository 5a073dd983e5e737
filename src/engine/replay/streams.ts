// An index from each session to the stretches of the log that hold its events. They are verified when they are read.
import { REVISIONS } from "../../../generated/revisions.js";
import type { LogName } from "../../../projections/kernel/event.js";
import type { Lookup } from "../../../projections/kernel/projection.js";
import { NO_ID } from "../log/ids.js";
import type { Line } from "../log/line.js";
import { firstIdOf } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import type { Head } from "../log/seal.js";
import { storedEvent } from "./decode.js";
import type { Fold } from "./folds.js";

/** The commits of a chain after `from`, up to `to`. */
export interface Stretch {
  readonly chain: string;
  readonly from: Head;
  readonly to: Head;
  readonly firstId: string;
}

/** A session's newest stretches, after `earlier` full pages of them. */
interface Page {
  readonly earlier: number;
  readonly stretches: readonly Stretch[];
}

const SESSION_FIELD = Buffer.from('"session":');
const PAGE_LENGTH = 64;
/** Reading this much costs about as much as a second read. */
const MAX_STRETCH_BYTES = 32 * 1024;

function streamIndex(log: LogName): Fold {
  return {
    name: `cairn.streams.${log}`,
    log,
    revision: REVISIONS.engine ?? null,
    step: (rows, commit, line) => {
      const session = line.facts.includes(SESSION_FIELD) ? storedEvent(commit, line).session : undefined;
      if (session === undefined) return undefined;
      const page = (rows.get(`:${session}`) as Page | undefined) ?? { earlier: 0, stretches: [] };
      const stretches = extended(page.stretches, commit);
      const isFull = stretches.length > PAGE_LENGTH;
      if (isFull) rows.set(`${page.earlier}:${session}`, stretches.splice(0, PAGE_LENGTH));
      rows.set(`:${session}`, { earlier: page.earlier + Number(isFull), stretches });
      return undefined;
    },
  };
}

export const STREAM_INDEXES: Readonly<Record<LogName, Fold>> = {
  work: streamIndex("work"),
  activity: streamIndex("activity"),
};

function extended(stretches: readonly Stretch[], commit: Commit): Stretch[] {
  const { chain, number, seal, prev, end, lines } = commit;
  const to = { number, seal, end, lastId: (lines.at(-1) as Line).id };
  const last = stretches.at(-1);
  if (last?.chain === chain && (last.to.end === end || end - last.from.end <= MAX_STRETCH_BYTES))
    return stretches.with(-1, { ...last, to });
  const { block, start } = lines[0] as Line;
  // A commit begins with a line feed.
  const from = { number: number - 1, seal: prev, end: block.offset + start - 1, lastId: NO_ID };
  return [...stretches, { chain, from, to, firstId: firstIdOf(commit) }];
}

/** Oldest first. */
export function stretchesOf(rows: Lookup<unknown>, session: string): Stretch[] {
  const { earlier = 0, stretches = [] } = (rows.get(`:${session}`) as Page | undefined) ?? {};
  const pages = Array.from({ length: earlier }, (_, page) => rows.get(`${page}:${session}`) as Stretch[]);
  return [...pages.flat(), ...stretches];
}
