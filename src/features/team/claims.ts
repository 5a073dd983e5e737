// Taking a task, keeping it, and giving it back.

import * as Effect from "effect/Effect";
import { oneLine } from "../../../projections/kernel/text.js";
import { board, TASKS } from "../../../projections/team/board.js";
import { fileClaims, liveClaims, overlapsAmong } from "../../../projections/team/files.js";
import { claimNext, claimTask, releaseTask, renewTask } from "../../../projections/team/leases.js";
import { requireName } from "../../../projections/team/names.js";
import { countsOf, readyTasks, type TaskCounts } from "../../../projections/team/queue.js";
import { describeCounts, overlapLine, taskText } from "../../../projections/team/views.js";
import { timeAt } from "../../operation/clock.js";
import {
  attempt,
  CurrentLedger,
  type Op,
  type OpGen,
  op,
  query,
  setting,
  transact,
  workspace,
} from "../../operation/context.js";
import { count, flag, optionalText, seconds, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { withRedactions } from "../../operation/recorded.js";
import { pollUntil } from "../../operation/waiting.js";
import { commitOf } from "../../platform/git.js";
import { provideWorktree } from "./checkouts.js";
import { tryMerge } from "./git.js";
import { taskSettings } from "./settings.js";
import { changedTask, changeTask, changeText, cli, findTask, id, type TaskChanged } from "./steps.js";
import { roles } from "./tasks.js";
import { base } from "./worktrees.js";

export interface TaskClaim extends TaskChanged {
  /** The task's worktree, if one was asked for. */
  readonly path: string | null;
  /** The branches of the tasks that it depends on, whose work that worktree lacks. */
  readonly unmerged: readonly string[];
  readonly warnings: readonly string[];
}

export interface NextTask {
  /** Null if none was ready. */
  readonly task: TaskClaim | null;
  readonly counts: TaskCounts;
}

const lease = seconds("hold it for this many seconds (default: 3600)");
const claiming = { lease, worktree: flag("give it its own git worktree and branch"), base };
export const attemptField = count("the attempt that you claimed, if other processes share your name");

function leaseOf(given: number | undefined): Op<number> {
  if (given !== undefined) return Effect.succeed(given);
  return Effect.map(setting(taskSettings), (settings) => settings.lease);
}

async function unmergedBranches(path: string, branches: readonly string[]): Promise<string[]> {
  const head = (await commitOf(path, "HEAD")) as string;
  const lacked: string[] = [];
  for (const branch of branches) {
    const commit = await commitOf(path, branch);
    // The claim is already recorded, so a failure of git only reports the branch as unmerged.
    const merge = commit && (await tryMerge(path, head, commit).catch(() => "conflicts"));
    if (merge !== null && merge !== "merged") lacked.push(branch);
  }
  return lacked;
}

/** Sets a claimed task up, and says what its holder should know. */
const prepareClaim = op(function* (
  task: TaskChanged,
  options: { readonly worktree?: boolean | undefined; readonly base?: string | undefined },
): OpGen<TaskClaim> {
  const overlaps =
    task.files.length === 0
      ? []
      : yield* query({ board, fileClaims }, (states) => overlapsAmong(liveClaims(states, timeAt())));
  const warnings = overlaps
    .filter(({ one, other }) => [one.task, other.task].includes(task.id))
    .map(overlapLine);
  if (!options.worktree) return { ...task, path: null, unmerged: [], warnings };

  const giveBack = changeTask(task.id, (held, moment) =>
    releaseTask(held, { ...moment, attempt: task.attempt }, "released", null),
  );
  const path = yield* provideWorktree(yield* workspace, task, options.base).pipe(
    Effect.onError(() => Effect.ignore(giveBack)),
  );
  const branches = yield* query({ board }, (states) =>
    task.dependsOn.flatMap((dependency) => TASKS.get(states.board, dependency)?.branch ?? []),
  );
  const unmerged = yield* attempt(() => unmergedBranches(path, branches));
  const { worktree, branch } = yield* findTask(task.id);
  return { ...task, worktree, branch, path, unmerged, warnings };
});

function claimText(claim: TaskClaim): string {
  const { path, unmerged, warnings } = claim;
  const notes = [
    ...(path === null ? [] : [`Work in ${path}`]),
    ...unmerged.map((branch) => `It depends on work that is not merged there yet, in the branch ${branch}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return withRedactions(claim, taskText(claim), ...notes.map(oneLine));
}

export const claim = defineOperation({
  name: "task claim",
  description: "Take a task for the length of a lease. Of all who race for it, one wins",
  example: "cairn task claim parser --lease 600 --worktree",
  mcp: { without: ["worktree", "base"] },
  input: { id, ...claiming },
  cli,
  *run(input): OpGen<TaskClaim> {
    const length = yield* leaseOf(input.lease);
    const claimed = yield* changeTask(input.id, (task, moment) => claimTask(task, moment, length));
    return yield* prepareClaim(claimed, input);
  },
  text: claimText,
});

export const next = defineOperation({
  name: "task next",
  description: "Claim the most urgent task that is ready for you. Exits 1 if there is none",
  example: "cairn task next --role reviewer --wait 1",
  mcp: { without: ["worktree", "base"] },
  input: { roles, wait: seconds("wait this many seconds for one, while any task is open"), ...claiming },
  *run(input): OpGen<NextTask> {
    const length = yield* leaseOf(input.lease);
    const { actor } = (yield* CurrentLedger).journal.author;
    const worker = { actor, roles: (input.roles ?? []).map((role) => requireName(role, "role")) };
    const look = op(function* (): OpGen<{ task: TaskChanged | null; counts: TaskCounts }> {
      const [[offer], counts] = yield* query(
        { board },
        (states) => [readyTasks(states.board, worker, timeAt(), 1), countsOf(states.board)] as const,
      );
      if (offer === undefined) return { task: null, counts };
      const written = yield* transact({ board }, (states, moment) =>
        claimNext(states.board, worker, moment, length),
      );
      const task = written.result === null ? null : yield* changedTask(written.result, written);
      return { task, counts: yield* query({ board }, (states) => countsOf(states.board)) };
    })();
    const { task, counts } = yield* pollUntil(
      look,
      (seen) => seen.task !== null || seen.counts.pending + seen.counts.claimed === 0,
      input.wait ?? 0,
    );
    return { task: task && (yield* prepareClaim(task, input)), counts };
  },
  text: ({ task, counts }) =>
    task ? claimText(task) : `No task is ready for you. The board has ${describeCounts(counts)}.`,
  exitStatus: ({ task }) => (task === null ? 1 : 0),
});

export const renew = defineOperation({
  name: "task renew",
  description: "Extend your lease on a task, from now",
  example: "cairn task renew parser --lease 600",
  mcp: true,
  input: { id, lease, attempt: attemptField },
  cli,
  *run(input): OpGen<TaskChanged> {
    const length = yield* leaseOf(input.lease);
    return yield* changeTask(input.id, (task, moment) => renewTask(task, { ...input, ...moment }, length));
  },
  text: changeText,
});

export const release = defineOperation({
  name: "task release",
  description: "Give a task back, without using up an attempt",
  example: "cairn task release parser",
  mcp: true,
  input: { id, reason: optionalText("why, for the record"), attempt: attemptField },
  cli,
  run: (input): Op<TaskChanged> =>
    changeTask(input.id, (task, moment) =>
      releaseTask(task, { ...input, ...moment }, "released", input.reason ?? null),
    ),
  text: changeText,
});

export const fail = defineOperation({
  name: "task fail",
  description: "End your attempt. The task is offered again until its attempts are used up",
  example: 'cairn task fail parser --reason "The grammar is ambiguous"',
  mcp: true,
  input: { id, reason: text("what went wrong"), attempt: attemptField },
  cli,
  run: (input): Op<TaskChanged> =>
    changeTask(input.id, (task, moment) =>
      releaseTask(task, { ...input, ...moment }, "failed", input.reason),
    ),
  text: changeText,
});
