// What the team adds to `status` and to the brief.

import { distinct } from "../kernel/lists.js";
import { counted } from "../kernel/text.js";
import { DAY_MS } from "../kernel/time.js";
import type { Index } from "../shared/rows.js";
import { membersBackwards, take } from "../shared/sorted.js";
import type { Contribution, Topic } from "../shared/topics.js";
import { TASK_SETS, tasksIn } from "./board.js";
import { clashes, latestEdits } from "./edits.js";
import { conflictsWith, coverage, type FileClaim, overlapsAmong } from "./files.js";
import { unreadBy } from "./messages.js";
import { countsOf, firstIn, readyTasks, taskAt } from "./queue.js";
import type { Setback, TaskRecord } from "./task.js";
import { describeCounts, describeEdit, messageLine, overlapLine, taskLine } from "./views.js";

/** Who is looking, from where, and when. */
interface Viewer {
  readonly actor: string;
  readonly worktree: string;
  readonly now: string;
}

const MAX_LINES = 8;

/** A lost claim is shown for a day, or longer while the task is claimed, unless the loser has claimed it since. */
function lostClaims(rows: Index, { actor, now }: Viewer): string[] {
  return take(tasksIn(rows, membersBackwards(rows, TASK_SETS.lostBy(actor))), 3).flatMap((task) => {
    const { at, reason } = task.setbacks.findLast(
      (each) => each.actor === actor && each.outcome === "lost",
    ) as Setback;
    const isRegained = task.owner === actor && reason !== `${actor} claimed it first`;
    const isNews = task.status === "claimed" || Date.parse(now) - Date.parse(at) < DAY_MS;
    return isNews && !isRegained
      ? [`${actor}'s claim on task ${task.id} was lost: ${reason}, in another clone`]
      : [];
  });
}

/** `isFree` is false during a workflow, and then no task is suggested to claim. */
export function taskTopics(rows: Index, viewer: Viewer, isFree: boolean): Contribution {
  const { actor, worktree, now } = viewer;
  const first = (set: string): TaskRecord[] => firstIn(rows, set, MAX_LINES);
  const line = (task: TaskRecord): string => taskLine(taskAt(task, now));
  const local = first(TASK_SETS.inWorktree(worktree)).filter(({ status }) => status === "claimed");
  const own = distinct([...local, ...first(TASK_SETS.ownedBy(actor))]);
  const [next] = isFree ? readyTasks(rows, { actor, roles: [] }, now, 1) : [];
  const counts = countsOf(rows);
  const others = [
    ...readyTasks(rows, null, now, 3),
    ...first(TASK_SETS.withStatus("failed")),
    ...first(TASK_SETS.leases),
  ];
  const lines = distinct(others)
    .filter((task) => !own.includes(task))
    .map(line);
  const finished = first(TASK_SETS.withWorktree).filter(({ status }) => status === "completed");
  const topics: Topic[] = [
    { title: "Lost claims", lines: lostClaims(rows, viewer), weight: "essential" },
    { title: "Your tasks", lines: own.slice(0, 3).map(line), weight: "essential" },
    {
      title: "Tasks",
      lines: counts.pending + counts.claimed + counts.failed > 0 ? [describeCounts(counts), ...lines] : [],
      weight: "important",
    },
    {
      title: "Branches of completed tasks (see `cairn task worktrees`)",
      lines: finished.map(({ id, title, branch }) => `${branch}, for ${id}: ${title}`),
      weight: "important",
    },
  ];
  const held = own.map((task) => taskAt(task, now)).find(({ hasLapsed }) => !hasLapsed);
  const step = held
    ? {
        sentence: `When task ${held.id} is done, complete it`,
        command: `cairn task complete ${held.id} --summary "…"`,
      }
    : next && { sentence: `Claim task ${next.id}`, command: `cairn task claim ${next.id}` };
  return { topics, step: step ? { ...step, isBlocking: false } : null };
}

export function mailTopics(rows: Index, { actor }: Viewer): Topic[] {
  const { messages: own } = unreadBy(rows, { actor, limit: MAX_LINES, mentions: true });
  const { messages: all, hasMore } = unreadBy(rows, { actor, limit: 100 });
  const rest = all.filter((message) => !own.includes(message)).length;
  const count =
    rest === 0 ? [] : [`${hasMore ? "Over " : ""}${counted(rest, own.length ? "other" : "message")}`];
  const lines = [...own.map(messageLine), ...count];
  return [{ title: "Unread messages (see `cairn message read`)", lines, weight: "important" }];
}

export function clashLines(
  rows: Index,
  claims: readonly FileClaim[],
  { worktree, now }: Viewer,
  handedOffAt: string,
): string[] {
  const covering = coverage(claims);
  const ofClaimedFiles = latestEdits(rows, now).flatMap((edit) =>
    covering(edit.path)
      .filter((claim) => conflictsWith(claim, edit))
      .map(({ actor }) => `${edit.path} is claimed by ${actor}, and was changed by ${describeEdit(edit)}`),
  );
  // What was edited here before a handoff has been handed over.
  const isLive = (edit: { readonly worktree: string; readonly at: string }): boolean =>
    edit.worktree !== worktree || edit.at > handedOffAt;
  const shared = clashes(rows, now)
    .map((edits) => edits.filter(isLive))
    .filter(({ length }) => length > 1)
    .map((edits) => `${edits[0]?.path} was changed by ${edits.map(describeEdit).join(" and ")}`);
  return [...ofClaimedFiles, ...shared];
}

export function fileTopics(claims: readonly FileClaim[], edited: readonly string[]): Topic[] {
  const lines = distinct([...overlapsAmong(claims).map(overlapLine), ...edited]).slice(0, 4 * MAX_LINES);
  return [{ title: "Warning, files that two agents touch", lines, weight: "important" }];
}
