import * as Effect from "effect/Effect";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { expiriesFor, retire } from "../../../projections/memory/health.js";
import { candidateCount } from "../../../projections/memory/state.js";
import { timeAt } from "../../operation/clock.js";
import { type OpGen, setting, withJournal, workspace } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { claude, codex } from "../agents/import.js";
import { consult, memoriesWithStatus, memoryReviewer } from "../memory/knowledge.js";
import { memorySettings } from "../memory/settings.js";
import { removeExpired } from "../packs/clean.js";
import { harvest, reasonedCommits, recordCandidates } from "./harvest.js";

export interface Maintained {
  /** How many events came from transcripts, and how many commit messages from git. */
  readonly imported: number;
  readonly commits: number;
  /** Transcripts that could not be read. The rest of the pass went ahead. */
  readonly problems: readonly string[];
  /** The ids of the new candidates, and of those that nobody reviewed in time. */
  readonly proposed: readonly string[];
  readonly expired: readonly string[];
  /** How many older candidates the rules passed over. */
  readonly skipped: number;
  readonly packsRemoved: number;
  /** How many candidates await review. */
  readonly backlog: number;
}

export const maintain = defineOperation({
  name: "memory maintain",
  description: "Import, propose by rule and expire, in one pass that is safe to repeat",
  example: "cairn memory maintain",
  input: { skipTranscripts: flag("do not import agents' transcripts") },
  *run(input): OpGen<Maintained> {
    const here = yield* workspace;
    const { candidateDays } = yield* setting(memorySettings);
    const imports = yield* Effect.forEach(input.skipTranscripts ? [] : [claude, codex], (transcripts) =>
      transcripts.run({}),
    );
    const quotes = yield* reasonedCommits(here);
    const quoted = yield* withJournal((journal) => journal.append(quotes));

    const overdue = expiriesFor(yield* memoriesWithStatus(here, ["candidate"]), candidateDays, timeAt());
    const reviewer = yield* memoryReviewer();
    const { candidates, skipped, bookmark } = yield* harvest(here);
    const isIdle = bookmark.length + overdue.length === 0;
    const proposed = isIdle
      ? []
      : yield* recordCandidates(here, candidates, (knowledge) => [
          ...retire(knowledge, overdue, reviewer),
          ...bookmark,
        ]);
    return {
      imported: imports.reduce((sum, { appended }) => sum + appended, 0),
      problems: imports.flatMap(({ problems }) => problems),
      commits: quoted.events.length - quoted.duplicates,
      proposed,
      expired: overdue.map(({ id }) => id),
      skipped,
      packsRemoved: (yield* removeExpired).length,
      backlog: yield* consult((knowledge) => candidateCount(knowledge.memory)),
    };
  },
  text: ({ imported, commits, proposed, expired, skipped, packsRemoved, backlog }) =>
    [
      `Imported ${counted(imported, "event")} and ${counted(commits, "commit message")}.`,
      `Proposed ${counted(proposed.length, "candidate")}${skipped === 0 ? "" : `, and passed over ${skipped} older`}.`,
      `Expired ${counted(expired.length, "candidate")} and ${counted(packsRemoved, "pack")}.`,
      ...(backlog === 0 ? [] : [`Awaiting review: ${backlog}. Run: cairn memory review`]),
    ].join("\n"),
  notice: ({ problems }) => problems.map(oneLine).join("\n"),
});
