// Operations that add, change and list tasks.

import * as Schema from "effect/Schema";
import type { Draft } from "../../../projections/kernel/event.js";
import { stemOf } from "../../../projections/shared/paths.js";
import type { Index } from "../../../projections/shared/rows.js";
import { take } from "../../../projections/shared/sorted.js";
import { board } from "../../../projections/team/board.js";
import { Priority } from "../../../projections/team/events.js";
import { requireName } from "../../../projections/team/names.js";
import { ANYONE, addTask, cancelTask, editTask, reopenTask } from "../../../projections/team/planning.js";
import {
  allTasks,
  type BoardTask,
  countsOf,
  readyTasks,
  type TaskCounts,
  taskAt,
} from "../../../projections/team/queue.js";
import { TASK_STATUSES, type TaskRecord } from "../../../projections/team/task.js";
import { describeCounts, taskLine } from "../../../projections/team/views.js";
import { randomDigits } from "../../engine/log/ids.js";
import type { Point } from "../../engine/replay/filter.js";
import { timeAt } from "../../operation/clock.js";
import {
  CurrentLedger,
  type Op,
  type OpGen,
  query,
  setting,
  withJournal,
  workspace,
} from "../../operation/context.js";
import * as fields from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { taskSettings } from "./settings.js";
import { changedTask, changeTask, changeText, cli, id, type TaskChanged } from "./steps.js";

export interface TaskList {
  readonly tasks: readonly BoardTask[];
  readonly hasMore: boolean;
  /** Of the whole board. */
  readonly counts: TaskCounts;
}

const { at, count, optionalText, text } = fields;
const DEFAULT_READY = 20;

const terms = {
  description: optionalText("more about it"),
  dependsOn: fields.list("a task that must be completed first"),
  priority: Schema.optional(Priority.annotate({ description: "0 (the default) to 1000; higher goes first" })),
  role: optionalText("the role of the workers that it is offered to"),
  assignee: optionalText("the only actor that may claim it"),
};

export const add = defineOperation({
  name: "task add",
  description: "Add a task to the shared list",
  example: 'cairn task add "Write the parser" --id parser --priority 5 --check test --file src/parser',
  mcp: true,
  input: {
    title: text("what is to be done"),
    id: optionalText("its id (default: a random one)"),
    ...terms,
    checks: fields.list("a check that it requires"),
    files: fields.list("a file or folder that is claimed along with it"),
    maxAttempts: count("how many attempts may fail before it does (default: 3)"),
  },
  cli: { positional: ["title"] },
  *run(input): OpGen<TaskChanged> {
    const here = yield* workspace;
    const request = {
      ...input,
      id: input.id === undefined ? randomDigits(10).toLowerCase() : requireName(input.id, "task"),
      files: (input.files ?? []).map((path) => stemOf(here.pathInTree(path))),
      maxAttempts: input.maxAttempts ?? (yield* setting(taskSettings)).maxAttempts,
    };
    const decide = (states: { readonly board: Index }): Draft[] => addTask(states.board, request);
    const written = yield* withJournal(async (journal) => {
      const drafts = await journal.query({ board }, decide);
      // A random id cannot conflict, and no task is ever removed, so a plain append is safe and can share a commit.
      return input.id === undefined ? journal.append(drafts) : journal.transact({ board }, decide);
    });
    return yield* changedTask(request.id, written);
  },
  text: changeText,
});

export const edit = defineOperation({
  name: "task edit",
  description: `Change a task. As a role or an assignee, "${ANYONE}" takes the present one away`,
  example: "cairn task edit parser --priority 9 --depends-on lexer",
  mcp: true,
  input: {
    id,
    title: optionalText("what is to be done"),
    ...terms,
    without: fields.list("a task that it no longer depends on"),
  },
  cli,
  run: (input): Op<TaskChanged> => changeTask(input.id, (task, _, rows) => editTask(rows, task, input)),
  text: changeText,
});

export const assign = defineOperation({
  name: "task assign",
  description: "Reserve a task for one actor",
  example: "cairn task assign parser codex",
  mcp: true,
  input: { id, to: optionalText(`the actor, or "${ANYONE}" (default: you)`) },
  cli: { positional: ["id", "to"] },
  run: (input): Op<TaskChanged> =>
    changeTask(input.id, (task, { actor }, rows) => editTask(rows, task, { assignee: input.to ?? actor })),
  text: changeText,
});

export const cancel = defineOperation({
  name: "task cancel",
  description: "Drop a task. Those that depend on it keep waiting",
  example: 'cairn task cancel parser --reason "A library does it"',
  mcp: true,
  input: { id, reason: text("why, for the record") },
  cli,
  run: (input): Op<TaskChanged> => changeTask(input.id, (task) => cancelTask(task, input.reason)),
  text: changeText,
});

export const reopen = defineOperation({
  name: "task reopen",
  description: "Make a completed, failed or cancelled task pending again, with all its attempts",
  example: 'cairn task reopen parser --reason "It loses comments"',
  mcp: true,
  input: { id, reason: text("why, for the record") },
  cli,
  run: (input): Op<TaskChanged> =>
    changeTask(input.id, (task, moment) => reopenTask(task, input.reason, moment)),
  text: changeText,
});

/** `find` is asked for one more than the limit. */
function listed(
  limit: number,
  point: Point | undefined,
  find: (rows: Index, now: string, most: number) => TaskRecord[],
): Op<TaskList> {
  const ask = ({ board: rows }: { readonly board: Index }): TaskList => {
    const now = timeAt(point);
    const found = find(rows, now, limit + 1);
    const tasks = found.slice(0, limit).map((task) => taskAt(task, now));
    return { tasks, hasMore: found.length > limit, counts: countsOf(rows) };
  };
  return query({ board }, ask, point);
}

const listing = {
  text: ({ tasks }: TaskList): string => tasks.map(taskLine).join("\n"),
  notice: ({ tasks, hasMore, counts }: TaskList): string | null => {
    if (!hasMore && tasks.length > 0) return null;
    const problem = hasMore ? "There are more: raise --limit." : "No task matches.";
    return `${problem} The board has ${describeCounts(counts)}.`;
  },
};

export const list = defineOperation({
  name: "task list",
  description: "List the tasks, the open ones first",
  example: "cairn task list --status pending",
  mcp: true,
  isReadOnly: true,
  input: {
    status: Schema.optional(Schema.Literals(TASK_STATUSES).annotate({ description: "only these" })),
    owner: optionalText("only those that this actor holds or completed"),
    limit: count("at most this many (default: all)"),
    at,
  },
  run: ({ status, owner, limit = Number.POSITIVE_INFINITY, at: point }): Op<TaskList> => {
    const isWanted = (task: TaskRecord): boolean => owner === undefined || task.owner === owner;
    return listed(limit, point, (rows, _, most) =>
      take(allTasks(rows, status ? [status] : TASK_STATUSES), most, isWanted),
    );
  },
  ...listing,
});

export const roles = fields.list("a role that you take on");

export const ready = defineOperation({
  name: "task ready",
  description: "List the tasks that can be claimed now, the most urgent first",
  example: "cairn task ready --role reviewer",
  mcp: true,
  isReadOnly: true,
  input: {
    roles,
    mine: fields.flag("only what `task next` would offer you, as it is with --role"),
    limit: count(`at most this many (default: ${DEFAULT_READY})`),
    at,
  },
  *run(input): OpGen<TaskList> {
    const { actor } = (yield* CurrentLedger).journal.author;
    const named = (input.roles ?? []).map((role) => requireName(role, "role"));
    const worker = input.mine || named.length > 0 ? { actor, roles: named } : null;
    return yield* listed(input.limit ?? DEFAULT_READY, input.at, (rows, now, most) =>
      readyTasks(rows, worker, now, most),
    );
  },
  ...listing,
});
