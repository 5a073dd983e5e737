import * as Effect from "effect/Effect";
import { oneLine } from "../../../projections/kernel/text.js";
import { board, TASK_SETS } from "../../../projections/team/board.js";
import { heldByAnother } from "../../../projections/team/leases.js";
import { type BoardTask, firstIn } from "../../../projections/team/queue.js";
import type { TaskRecord } from "../../../projections/team/task.js";
import { taskText } from "../../../projections/team/views.js";
import { attempt, CurrentLedger, fail, type OpGen, op, query, workspace } from "../../operation/context.js";
import { at, flag, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import {
  checkoutLine,
  findWorktree,
  inspectWorktree,
  listWorktrees,
  provideWorktree,
  reasonToKeep,
  removeWorktree,
  type TaskCheckout,
  type TaskWorktree,
  withCheckout,
} from "./checkouts.js";
import { cli, findTask, id } from "./steps.js";

export interface TaskShown extends BoardTask {
  /** Its worktree, if that is on this machine. */
  readonly checkout: TaskCheckout | null;
}

export const base = optionalText("the branch that a new worktree starts from (default: this one)");
export const dropIgnored = flag("remove a worktree even if it holds files that git ignores");

/** The tasks whose worktrees are on this machine. */
export const tasksWithWorktrees = op(function* (here: Workspace): OpGen<[TaskRecord, TaskWorktree][]> {
  const tasks = yield* query({ board }, (states) => firstIn(states.board, TASK_SETS.withWorktree));
  const sites = tasks.length === 0 ? null : yield* listWorktrees(here);
  return tasks.flatMap((task): [TaskRecord, TaskWorktree][] => {
    const site = sites?.get(task.worktree?.id ?? "");
    return site ? [[task, site]] : [];
  });
});

export const show = defineOperation({
  name: "task show",
  description: "Show a task, and whether its branch is ready to merge",
  example: "cairn task show parser",
  mcp: true,
  isReadOnly: true,
  input: { id, at },
  cli,
  *run(input): OpGen<TaskShown> {
    const task = yield* findTask(input.id, input.at);
    const site = input.at === undefined ? yield* findWorktree(yield* workspace, task) : null;
    return { ...task, checkout: site && (yield* attempt(() => inspectWorktree(task, site))) };
  },
  text: (task) => withCheckout(taskText(task), task.checkout),
});

export const worktree = defineOperation({
  name: "task worktree",
  description: "Give a task its own git worktree and branch, and print the path",
  example: "cairn task worktree parser",
  input: {
    id,
    base,
    remove: flag("remove it, unless that would lose something; the branch stays"),
    dropIgnored,
  },
  cli,
  *run(input): OpGen<{ readonly path: string | null }> {
    const here = yield* workspace;
    const task = yield* findTask(input.id);
    const { actor } = (yield* CurrentLedger).journal.author;
    if (task.status === "claimed" && !task.hasLapsed && task.owner !== actor)
      return yield* Effect.fail(heldByAnother(task));
    if (!input.remove) return { path: yield* provideWorktree(here, task, input.base) };
    const site = yield* findWorktree(here, task);
    if (site === null) return { path: null };
    const reason = yield* attempt(() => reasonToKeep(site, here, input.dropIgnored ?? false));
    if (reason !== null) {
      const problem = oneLine(`The worktree ${site.path} stays, since ${reason}.`);
      return yield* fail("NOT_ALLOWED", problem, "See to that, then run this again from elsewhere.");
    }
    yield* removeWorktree(here, task, site);
    return { path: site.path };
  },
  text: ({ path }, { remove }) => {
    if (path === null) return "The task has no worktree here.";
    return remove ? `Removed ${path}. Its branch stays.` : path;
  },
});

export const worktrees = defineOperation({
  name: "task worktrees",
  description: "List the tasks' worktrees, and which are ready to merge",
  example: "cairn task worktrees",
  mcp: true,
  input: {},
  *run(): OpGen<{ readonly worktrees: readonly TaskCheckout[] }> {
    const sited = yield* tasksWithWorktrees(yield* workspace);
    const inspected = Effect.forEach(sited, ([task, site]) => attempt(() => inspectWorktree(task, site)), {
      concurrency: 4,
    });
    return { worktrees: yield* inspected };
  },
  text: (listed) => listed.worktrees.map(checkoutLine).join("\n") || "No task has a worktree here.",
});
