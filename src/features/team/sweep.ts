import * as Effect from "effect/Effect";
import { minute, oneLine } from "../../../projections/kernel/text.js";
import { board } from "../../../projections/team/board.js";
import { releaseLapsed } from "../../../projections/team/leases.js";
import { lapsedTasks } from "../../../projections/team/queue.js";
import type { TaskRecord } from "../../../projections/team/task.js";
import { timeAt } from "../../operation/clock.js";
import { attempt, fail, type OpGen, op, query, transact, workspace } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { inspectWorktree, reasonToKeep, removeWorktree, type TaskWorktree } from "./checkouts.js";
import { dropIgnored, tasksWithWorktrees } from "./worktrees.js";

export interface Swept {
  readonly isApplied: boolean;
  /** Claims whose leases have passed. */
  readonly claims: readonly { readonly task: string; readonly owner: string; readonly expiresAt: string }[];
  /** The worktrees of closed tasks. One with a reason to keep it stays. */
  readonly worktrees: readonly {
    readonly task: string;
    readonly path: string;
    readonly keptBecause: string | null;
  }[];
}

const sweepClaims = op(function* (isApplied: boolean): OpGen<Swept["claims"]> {
  const seen = yield* query({ board }, (states) => lapsedTasks(states.board, timeAt()));
  const releasing = transact({ board }, (states, moment) => releaseLapsed(states.board, moment));
  const tasks = isApplied && seen.length > 0 ? (yield* releasing).result : seen;
  return tasks.map(({ id, owner, expiresAt }) => ({
    task: id,
    owner: owner as string,
    expiresAt: expiresAt as string,
  }));
});

async function objection(
  task: TaskRecord,
  site: TaskWorktree,
  here: Workspace,
  dropsIgnored: boolean,
): Promise<string | null> {
  const reason = await reasonToKeep(site, here, dropsIgnored);
  if (reason !== null || task.status === "cancelled") return reason;
  return (await inspectWorktree(task, site)).state === "merged" ? null : "its branch is not merged";
}

export const sweep = defineOperation({
  name: "sweep",
  description: "Preview or clear stale work: lapsed claims, and the worktrees of merged or cancelled tasks",
  example: "cairn sweep --apply",
  input: { apply: flag("do it"), dryRun: flag("only preview it, which is the default"), dropIgnored },
  *run(input): OpGen<Swept> {
    if (input.apply && input.dryRun)
      return yield* fail(
        "INVALID_INPUT",
        "A sweep cannot be both applied and a dry run.",
        "Give one of them.",
      );
    const here = yield* workspace;
    const isApplied = input.apply ?? false;
    const claims = yield* sweepClaims(isApplied);
    const worktrees: Swept["worktrees"][number][] = [];
    for (const [task, site] of yield* tasksWithWorktrees(here)) {
      if (task.status !== "completed" && task.status !== "cancelled") continue;
      const keptBecause = yield* attempt(() => objection(task, site, here, input.dropIgnored ?? false)).pipe(
        Effect.tap((reason) =>
          reason === null && isApplied ? removeWorktree(here, task, site) : Effect.void,
        ),
        // One worktree that git objects to must not end the sweep of the others.
        Effect.catchIf(
          ({ code }) => code === "TREE_UNREADABLE",
          ({ message }) => Effect.succeed(message),
        ),
      );
      worktrees.push({ task: task.id, path: site.path, keptBecause });
    }
    return { isApplied, claims, worktrees };
  },
  text: ({ isApplied, claims, worktrees }) => {
    const [release, remove] = isApplied ? ["Released", "Removed"] : ["Would release", "Would remove"];
    const lines = [
      ...claims.map(
        ({ task, owner, expiresAt }) => `${release} ${task}: ${owner}'s lease passed at ${minute(expiresAt)}`,
      ),
      ...worktrees.map(({ path, keptBecause }) =>
        keptBecause === null
          ? `${remove} the worktree ${path}`
          : `Keeping the worktree ${path}: ${keptBecause}`,
      ),
    ];
    return lines.map(oneLine).join("\n") || "Nothing is stale.";
  },
  notice: ({ isApplied, claims, worktrees }) =>
    !isApplied && (claims.length > 0 || worktrees.some(({ keptBecause }) => keptBecause === null))
      ? "This is a preview. To do it: cairn sweep --apply"
      : null,
});
