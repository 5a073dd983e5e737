import * as Effect from "effect/Effect";
import type { NamedCheck } from "../../../projections/evidence/checks.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import type { Lookup } from "../../../projections/kernel/projection.js";
import { board } from "../../../projections/team/board.js";
import { completeTask } from "../../../projections/team/leases.js";
import { taskNamed } from "../../../projections/team/queue.js";
import { attempt, type OpGen, op, query, transact, workspace } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { evidenceOn } from "../evidence/evidence.js";
import { comparableChecks } from "../evidence/settings.js";
import { currentTree } from "../evidence/trees.js";
import { closingFields, closingRequest } from "../workflow/closing.js";
import {
  findWorktree,
  inspectWorktree,
  listWorktrees,
  type TaskCheckout,
  withCheckout,
} from "./checkouts.js";
import { attemptField } from "./claims.js";
import { changedTask, changeText, cli, findTask, id, type TaskChanged } from "./steps.js";

export interface TaskCompletion extends TaskChanged {
  /** The status of its worktree, if it has one that git could inspect. */
  readonly checkout: TaskCheckout | null;
}

const { workflow: _, ...closing } = closingFields;

/** An uncommitted `cairn.json` is missing from a task's worktree, so the main worktree's checks then apply. */
const checksFor = op(function* (there: Workspace, isOwnWorktree: boolean): OpGen<NamedCheck[]> {
  const named = yield* comparableChecks(there);
  const [main] = named.length === 0 && isOwnWorktree ? (yield* listWorktrees(there)).values() : [];
  return main === undefined ? named : yield* comparableChecks(main.there);
});

export const complete = defineOperation({
  name: "task complete",
  description: "Close your task, if your lease holds and its checks pass on its content",
  example: 'cairn task complete parser --summary "Parses every fixture"',
  mcp: true,
  input: { id, ...closing, summary: optionalText("what was done"), attempt: attemptField },
  cli,
  *run(input): OpGen<TaskCompletion> {
    const here = yield* workspace;
    const found = yield* findTask(input.id);
    const site = yield* findWorktree(here, found);
    const there = site?.there ?? here;
    const named = yield* checksFor(there, site !== null);
    const tree = yield* currentTree(there);
    const { summary = "Done" } = input;
    const baseline = (site && found.worktree?.tree) ?? null;
    // A receipt is tied to content, so one from this worktree also counts in the task's.
    const earned = (states: { readonly receipts: Lookup<readonly Receipt[]> }): Receipt[] =>
      receiptsAt(states.receipts, there.worktree, here.worktree);
    const evidence = yield* evidenceOn(tree, { receipts: yield* query({ receipts }, earned), named }, there);
    const work = { there, tree, evidence, checks: found.checks, start: { tree: baseline }, since: baseline };
    const request = yield* closingRequest(here, { ...input, summary }, work);
    const place = there.root === here.root ? null : there.root;

    const written = yield* transact({ board, receipts }, (states, moment) => {
      const holder = { ...input, ...moment };
      return completeTask(
        taskNamed(states.board, found.id),
        holder,
        { ...evidence, receipts: earned(states) },
        request,
        place,
      );
    });
    const task = yield* changedTask(found.id, written);
    // The task is completed by now, which a failure of git must not hide.
    const inspected = attempt(async () => site && inspectWorktree(task, site));
    return { ...task, checkout: yield* Effect.orElseSucceed(inspected, () => null) };
  },
  text: (task) => withCheckout(changeText(task), task.checkout),
});
