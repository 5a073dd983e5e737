// Finds, creates and removes a task's worktree, and says whether its branch can be merged.

import { realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { firstFew, oneLine, shellWords } from "../../../projections/kernel/text.js";
import { board, TASK_SETS } from "../../../projections/team/board.js";
import { WorktreeAdded, WorktreeRemoved } from "../../../projections/team/events.js";
import { requireName } from "../../../projections/team/names.js";
import { firstIn } from "../../../projections/team/queue.js";
import type { TaskRecord } from "../../../projections/team/task.js";
import { findRepository } from "../../engine/locate.js";
import { attempt, fail, type Op, type OpGen, op, query, record, setting } from "../../operation/context.js";
import { commitOf } from "../../platform/git.js";
import type { Workspace } from "../../platform/workspace.js";
import { currentTree, markTree } from "../evidence/trees.js";
import * as git from "./git.js";
import { taskSettings } from "./settings.js";

/** Only `ready` is worth merging: completed, committed, the content that the gate saw, and free of conflicts. */
export type MergeState =
  "unfinished" | "uncommitted" | "detached" | "changed" | "conflicts" | "ready" | "merged";

export interface TaskCheckout {
  readonly task: string;
  readonly path: string;
  readonly branch: string | null;
  /** What it is to be merged into. */
  readonly base: string;
  readonly state: MergeState;
  readonly uncommitted: readonly string[];
}

export interface TaskWorktree extends git.Checkout {
  readonly there: Workspace;
}

/** This repository's worktrees by the name that the log knows them by. The main one is first. */
export const listWorktrees = op(function* (here: Workspace): OpGen<Map<string, TaskWorktree>> {
  const listed = findRepository(here.root) ? yield* attempt(() => git.listCheckouts(here.root)) : [];
  const present = listed.filter(({ isMissing }) => !isMissing);
  const sites = present.map((checkout) => ({ ...checkout, there: here.at(checkout.path) }));
  return new Map(sites.map((site) => [site.there.worktree, site]));
});

/** Null if the task has no worktree, or has it on another machine. */
export function findWorktree(here: Workspace, { worktree }: TaskRecord): Op<TaskWorktree | null> {
  return worktree
    ? Effect.map(listWorktrees(here), (sites) => sites.get(worktree.id) ?? null)
    : Effect.succeed(null);
}

/** Gives the worktree that the task has, with whatever an earlier attempt left in it, or else a new one. */
export const provideWorktree = op(function* (
  here: Workspace,
  task: TaskRecord,
  chosenBase: string | undefined,
): OpGen<string> {
  const existing = yield* findWorktree(here, task);
  if (existing !== null) return existing.path;
  if (findRepository(here.root) === null)
    return yield* fail(
      "NOT_FOUND",
      `${here.root} is not in a git repository.`,
      "Run `git init`, and commit.",
    );

  const { worktrees, branchPrefix } = yield* setting(taskSettings);
  const listed = yield* attempt(() => git.listCheckouts(here.root));
  const main = (listed[0] as git.Checkout).path;
  const name = requireName(task.id, "task");
  const branch = branchPrefix + name;
  // Git may list the worktree already, if a process died before recording it, or someone deleted the folder.
  const earlier = listed.slice(1).find((checkout) => checkout.branch === branch);
  const path =
    earlier?.path ?? resolve(main, worktrees ?? resolve(dirname(main), `${basename(main)}.worktrees`), name);
  const [host] = yield* query({ board }, (states) =>
    firstIn(states.board, TASK_SETS.inWorktree(here.worktree), 1),
  );
  const usual = task.worktree?.base ?? host?.worktree?.base ?? here.branch;
  const base = (chosenBase && (yield* attempt(() => git.branchNamed(here.root, chosenBase)))) ?? usual;
  if (earlier?.isMissing !== false) {
    yield* attempt(() =>
      git.addCheckout(here.root, { path, branch, isMissing: !!earlier }, chosenBase ?? usual ?? "HEAD"),
    );
  }
  const there = here.at(realpathSync.native(path));
  const tree = yield* markTree(yield* currentTree(there));
  yield* record(WorktreeAdded, { task: task.id, worktree: there.worktree, tree, branch, base });
  return there.root;
});

export async function inspectWorktree(
  task: TaskRecord,
  { path, branch, there }: TaskWorktree,
): Promise<TaskCheckout> {
  const uncommitted = await git.unsavedPaths(path);
  const recorded = task.worktree?.base ?? null;
  const isKnown = recorded !== null && (await commitOf(path, recorded)) !== null;
  const base = isKnown ? recorded : "main-worktree/HEAD";
  const judge = async (): Promise<MergeState> => {
    if (task.completion === null) return "unfinished";
    if (uncommitted.length > 0) return "uncommitted";
    if (branch === null) return "detached";
    const [into, head] = [await commitOf(path, base), await commitOf(path, "HEAD")];
    const merge = into && head ? await git.tryMerge(path, into, head) : "conflicts";
    if (merge !== "clean") return merge;
    return (await there.tree()).fingerprint === task.completion.fingerprint ? "ready" : "changed";
  };
  return { task: task.id, path, branch, base, state: await judge(), uncommitted };
}

export function checkoutLine({ task, path, branch, base, state, uncommitted }: TaskCheckout): string {
  const statusText: Record<MergeState, string> = {
    unfinished: "is not completed",
    uncommitted: `has uncommitted files: ${firstFew(uncommitted, 5)}`,
    detached: "is on no branch",
    changed: `has changed since the task was completed. To check it again: cairn task reopen ${task} --reason "…"`,
    conflicts: `conflicts with ${base}`,
    ready: `is ready to merge into ${base}: ${shellWords(["git", "merge", branch ?? ""])}`,
    merged: `has nothing that ${base} lacks`,
  };
  return oneLine(`The worktree of ${task}, ${path}, ${statusText[state]}`);
}

export function withCheckout(text: string, checkout: TaskCheckout | null): string {
  return checkout ? `${text}\n${checkoutLine(checkout)}` : text;
}

/** Why the worktree must not be removed. Null if nothing would be lost: its branch always stays. */
export async function reasonToKeep(
  site: TaskWorktree,
  here: Workspace,
  dropsIgnored: boolean,
): Promise<string | null> {
  if (site.isLocked) return "git has it locked";
  if (site.path === here.root) return "this command runs in it";
  const unsaved = await git.unsavedPaths(site.path);
  if (unsaved.length > 0) return `it has uncommitted files: ${firstFew(unsaved, 5)}`;
  if (site.branch === null) return "it is on no branch, so its commits would be lost";
  const ignored = dropsIgnored ? [] : await git.ignoredPaths(site.path);
  return ignored.length > 0
    ? `it has ignored files, which --drop-ignored deletes: ${firstFew(ignored, 5)}`
    : null;
}

export const removeWorktree = op(function* (
  here: Workspace,
  task: TaskRecord,
  site: TaskWorktree,
): OpGen<void> {
  const { worktree } = site.there;
  yield* attempt(() => git.removeCheckout(here.root, site.path));
  yield* record(WorktreeRemoved, { task: task.id, worktree });
});
