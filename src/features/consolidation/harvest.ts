// Runs the rules over what has been recorded since they last ran here.

import * as Effect from "effect/Effect";
import { decodeTime } from "ulid";
import { FIX_SOURCES, type Fix, FixFinder, withSymptom } from "../../../projections/consolidation/fixes.js";
import { novelAmong, proposeCandidates } from "../../../projections/consolidation/novelty.js";
import {
  type Candidate,
  candidatesIn,
  RULE_SOURCES,
  reasonedMessage,
} from "../../../projections/consolidation/rules.js";
import {
  type Draft,
  draft,
  type EventDefinition,
  type EventOf,
  type LogName,
} from "../../../projections/kernel/event.js";
import { CommitQuoted, SourcesRead } from "../../../projections/memory/events.js";
import { bookmarks } from "../../../projections/memory/state.js";
import { KNOWLEDGE, type Knowledge } from "../../../projections/memory/trust.js";
import { workIndex } from "../../../projections/recall/indexes.js";
import { isId, NO_ID } from "../../engine/log/ids.js";
import { Catalog } from "../../engine/replay/catalog.js";
import type { Journal } from "../../engine/replay/journal.js";
import { attempt, type Op, type OpGen, op, query, withJournal } from "../../operation/context.js";
import { pathToText } from "../../platform/entries.js";
import { git } from "../../platform/git.js";
import type { Workspace } from "../../platform/workspace.js";
import { ABSENT, digestsOf } from "../memory/digests.js";
import { amend, consult, erasures } from "../memory/knowledge.js";

interface Harvest {
  /** New, and not yet recorded. */
  readonly candidates: readonly Candidate[];
  /** How many older candidates were skipped, since nobody would review so many. */
  readonly skipped: number;
  /** Moves the bookmark past what was read. */
  readonly bookmark: readonly Draft[];
}

const MAX_FOUND = 200;
const NEWEST_COMMITS = 200;
const MAX_COMMIT_FILES = 20;
/** A failure from before the bookmark may be fixed after it. */
const LOOK_BACK_MS: Readonly<Record<LogName, number>> = { work: 6 * 3_600_000, activity: 1_800_000 };
/** With nothing found, the bookmark still moves once this many events would otherwise be read again. */
const MAX_READ_TWICE = 1000;

/** The newest commits that give a reason, oldest first. Outside git, or before its first commit, there are none. */
export function reasonedCommits({ root }: Workspace): Op<Draft[]> {
  const range = ["--no-merges", "--reverse", `-${NEWEST_COMMITS}`];
  const format = ["--format=%x01%H%x02%aI%x02%B%x02", "--no-show-signature", "--encoding=UTF-8"];
  return attempt(async () => {
    const output = await git(root, ["log", ...range, ...format, "--name-only", "--no-renames", "-z"]).catch(
      () => "",
    );
    return pathToText(output).split("\u0001").flatMap(quoteCommit);
  });
}

function quoteCommit(entry: string): Draft[] {
  const [commit = "", at = "", body = "", names = ""] = entry.split("\u0002");
  const message = /^[0-9a-f]{40,64}$/.test(commit) ? reasonedMessage(body) : null;
  if (message === null) return [];
  const paths = names.replace(/^\0\n/, "").split("\0");
  const files = paths.filter((name) => name.trim() !== "").slice(0, MAX_COMMIT_FILES);
  const quote = draft(
    CommitQuoted,
    { commit, message, files },
    { at, actor: "git", key: `commit:${commit}` },
  );
  return [{ ...quote, yieldsToFirst: true }];
}

interface Scan {
  readonly candidates: readonly Fix[];
  /** How many events after the bookmark were read, and where the next bookmark goes. */
  readonly count: number;
  readonly last: string | null;
}

async function scan(journal: Journal, log: LogName, bookmark: string | null = null): Promise<Scan> {
  const sources: readonly EventDefinition[] = [...RULE_SOURCES, ...FIX_SOURCES].filter(
    (source) => source.log === log,
  );
  const start = bookmark !== null && isId(bookmark) ? bookmark : NO_ID;
  const after = start === NO_ID ? undefined : new Date(Math.max(0, decodeTime(start) - LOOK_BACK_MS[log]));
  const types = sources.map(({ type }) => type);
  const finder = new FixFinder();
  const candidates: Fix[] = [];
  let [count, last] = [0, bookmark];
  for await (const batch of journal.reading(new Catalog(sources)).batches({ log, types, after })) {
    for (const event of batch) {
      const found = FIX_SOURCES.some(({ type }) => type === event.type)
        ? [finder.next(event as EventOf<(typeof FIX_SOURCES)[number]>) ?? []].flat()
        : candidatesIn(event as EventOf<(typeof RULE_SOURCES)[number]>);
      if (event.id <= start) continue;
      for (const candidate of found) candidates.push(candidate);
      [count, last] = [count + 1, event.id];
    }
  }
  return { candidates, count, last };
}

async function explained(journal: Journal, { failure, ...candidate }: Fix): Promise<Candidate> {
  const output = failure && (await journal.getBlob(failure.data.output.blob));
  return output ? withSymptom(candidate, new TextDecoder().decode(output)) : candidate;
}

/** Drops the candidates that Cairn knows already, or that may have come from its own recall. */
export function novel(candidates: readonly Candidate[]): Op<Candidate[]> {
  if (candidates.length === 0) return Effect.succeed([]);
  return Effect.flatMap(erasures, (isErased) =>
    query({ ...KNOWLEDGE, workIndex }, (states) =>
      novelAmong(candidates, { ...states, isErased }, states.workIndex),
    ),
  );
}

/** Writes nothing. */
export const harvest = op(function* ({ worktree }: Workspace): OpGen<Harvest> {
  const from = yield* consult((knowledge) => bookmarks.get(knowledge.memory, worktree));
  const work = yield* withJournal((journal) => scan(journal, "work", from?.work));
  const activity = yield* withJournal((journal) => scan(journal, "activity", from?.activity));
  // Written text is worth more than a failed command, so it goes last, where `MAX_FOUND` does not cut.
  const all = [...activity.candidates, ...work.candidates];
  const newest = yield* withJournal((journal) =>
    Promise.all(all.slice(-MAX_FOUND).map((candidate) => explained(journal, candidate))),
  );
  const hasMoved = all.length > 0 || work.count + activity.count > MAX_READ_TWICE;
  const bookmark = hasMoved
    ? [draft(SourcesRead, { worktree, work: work.last, activity: activity.last })]
    : [];
  return { candidates: yield* novel(newest), skipped: all.length - newest.length, bookmark };
});

/** Records the candidates, with `also` in the same commit, and gives their ids. */
export const recordCandidates = op(function* (
  here: Workspace,
  candidates: readonly Candidate[],
  also: (knowledge: Knowledge) => readonly Draft[],
): OpGen<string[]> {
  const digests = new Map([...digestsOf(here, candidates)].filter(([, digest]) => digest !== ABSENT));
  const { events } = yield* amend((knowledge) => [
    ...proposeCandidates(knowledge, candidates, digests),
    ...also(knowledge),
  ]);
  return events.filter(({ type }) => type === "memory.proposed").map(({ id }) => id);
});
