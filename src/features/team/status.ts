import { type Contribution, NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import { board } from "../../../projections/team/board.js";
import { edits } from "../../../projections/team/edits.js";
import { fileClaims, liveClaims } from "../../../projections/team/files.js";
import { mail } from "../../../projections/team/messages.js";
import { clashLines, fileTopics, mailTopics, taskTopics } from "../../../projections/team/topics.js";
import { timeAt } from "../../operation/clock.js";
import { CurrentLedger, type OpGen, op, query } from "../../operation/context.js";
import type { OverviewRequest } from "../../operation/feature.js";

/** Each projection is read only if the log has something for it. */
export const contribute = op(function* ({
  here,
  focus,
  at,
  hasEvents,
}: OverviewRequest): OpGen<Contribution> {
  const now = timeAt(at);
  const viewer = { actor: (yield* CurrentLedger).journal.author.actor, worktree: here.worktree, now };
  const tasks = hasEvents("task.")
    ? yield* query({ board }, (states) => taskTopics(states.board, viewer, focus.workflow === null), at)
    : NOTHING_TO_ADD;
  const unread = hasEvents("message.")
    ? yield* query({ mail }, (states) => mailTopics(states.mail, viewer), at)
    : [];
  const claims = hasEvents("file.claimed", "task.claimed")
    ? yield* query({ board, fileClaims }, (states) => liveClaims(states, now), at)
    : [];
  const clashes = hasEvents("agent.tool_called")
    ? yield* query({ edits }, (states) => clashLines(states.edits, claims, viewer, focus.handoffAt), at)
    : [];
  return { topics: [...unread, ...fileTopics(claims, clashes), ...tasks.topics], step: tasks.step };
});
