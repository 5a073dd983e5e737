import { type Contribution, NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import { board } from "../../../projections/team/board.js";
import { edits } from "../../../projections/team/edits.js";
import { fileClaims, liveClaims } from "../../../projections/team/files.js";
import { mail } from "../../../projections/team/messages.js";
import { clashLines, fileTopics, mailTopics, taskTopics } from "../../../projections/team/topics.js";
import type { Journal } from "../../engine/replay/journal.js";
import { timeAt } from "../../operation/clock.js";
import type { OverviewRequest } from "../overview/contributions.js";

/** Each projection is read only if the log has something for it. */
export async function teamContribution(
  journal: Journal,
  { here, situation, at, hasEvents }: OverviewRequest,
  hasEdits: boolean,
): Promise<Contribution> {
  const now = timeAt(at);
  const viewer = { actor: journal.author.actor, worktree: here.worktree, now };
  const tasks = hasEvents("task.")
    ? await journal.query(
        { board },
        (states) => taskTopics(states.board, viewer, situation.workflow === null),
        at,
      )
    : NOTHING_TO_ADD;
  const unread = hasEvents("message.")
    ? await journal.query({ mail }, (states) => mailTopics(states.mail, viewer), at)
    : [];
  const claims = hasEvents("file.claimed", "task.claimed")
    ? await journal.query({ board, fileClaims }, (states) => liveClaims(states, now), at)
    : [];
  const clashes = hasEdits
    ? await journal.query({ edits }, (states) => clashLines(states.edits, claims, now), at)
    : [];
  return { topics: [...unread, ...fileTopics(claims, clashes), ...tasks.topics], step: tasks.step };
}
