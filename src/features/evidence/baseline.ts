// The content that work is compared with, to tell whether its checks were weakened.

import type { TreeMark } from "../../../projections/evidence/events.js";
import type { CheckTerms } from "../../../projections/evidence/weakened.js";
import { CONFIG_FILE } from "../../engine/locate.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, op } from "../../operation/context.js";
import { textToPath } from "../../platform/entries.js";
import { askGit, findCommit, git } from "../../platform/git.js";
import { commitTime, commitTree, defaultBase, mergeBase } from "../../platform/revisions.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import type { Snapshot } from "./sources.js";
import { listedTree } from "./trees.js";

/** What the log holds of the start of a workflow or a task. */
export interface WorkStart {
  readonly tree: TreeMark | null;
  readonly commit?: string | null | undefined;
  readonly sources?: string | null | undefined;
  readonly checks?: readonly CheckTerms[] | null | undefined;
}

export interface Baseline extends Snapshot {
  /** Null if they are to be read from the tree's `cairn.json`. */
  readonly checks: readonly CheckTerms[] | null;
}

/** Where the work began: its own record, else its first commit, else where its branch left the main one. */
export const baselineOf = op(function* (
  here: Workspace,
  start: WorkStart,
  similar: Tree | null,
): OpGen<Baseline | null> {
  const { sources = null, checks = null } = start;
  const recorded = start.tree && (yield* listedTree(start.tree.listing, similar));
  if (recorded !== null) return { tree: recorded, sources, checks };
  if (!here.isRepository) return null;
  return yield* attempt(async () => {
    const main = await mainBranch(here);
    const commit =
      (start.commit && (await findCommit(here.root, start.commit))) ||
      (await mergeBase(here.root, main ?? "HEAD", "HEAD"));
    return commit === null ? null : { tree: await commitTree(here.root, commit), sources: null, checks };
  });
});

function mainBranch({ root }: Workspace): Promise<string | null> {
  return defaultBase(root).catch(() => null);
}

/** Adds what has been merged from the main branch since `commit`, which is not this work's doing. Null if nothing has. */
export async function withUpstream(
  here: Workspace,
  baseline: Baseline,
  commit: string,
): Promise<Baseline | null> {
  const { root } = here;
  const main = await mainBranch(here);
  const name = main && (await askGit(root, ["rev-parse", "--abbrev-ref", main]));
  // On the main branch, or once it has taken this one, its commits include the work's own.
  if (main === null || here.branch === null || name?.replace(/^origin\//, "") === here.branch) return null;
  const [from, to] = [await mergeBase(root, commit, main), await mergeBase(root, "HEAD", main)];
  if (from === null || to === null || from === to || (await isOwn(root, to, here.branch))) return null;
  const [before, after] = [await commitTree(root, from), await commitTree(root, to)];
  const entries = after.entries();
  const merged = after.changesSince(before).map(({ path }) => textToPath(path));
  const tree = baseline.tree.with(new Map(merged.map((path) => [path, entries.get(path) ?? null])));
  return { ...baseline, tree, checks: merged.includes(CONFIG_FILE) ? null : baseline.checks };
}

/** Whether a commit that was made on the branch has reached `commit`. */
async function isOwn(root: string, commit: string, branch: string): Promise<boolean> {
  const first = (await git(root, ["log", "--walk-reflogs", "--format=%H %gs", `refs/heads/${branch}`, "--"]))
    .split("\n")
    .findLast((line) => /^\w+ commit/.test(line))
    ?.split(" ")[0];
  return first !== undefined && (await mergeBase(root, first, commit)) === first;
}

/** The time of the commit at which this branch leaves the main one, or "" if there is none. */
export async function branchPointTime(here: Workspace): Promise<string> {
  const fork = here.isRepository
    ? await mergeBase(here.root, (await mainBranch(here)) ?? "HEAD", "HEAD")
    : null;
  return fork === null ? "" : commitTime(here.root, fork);
}
