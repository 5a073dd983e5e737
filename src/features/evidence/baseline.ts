// The content that work is compared with, to tell whether its checks were weakened.

import type { TreeMark } from "../../../projections/evidence/events.js";
import type { CheckTerms } from "../../../projections/evidence/weakened.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, op } from "../../operation/context.js";
import { findCommit } from "../../platform/git.js";
import { commitTime, commitTree, defaultBase, mergeBase } from "../../platform/revisions.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import type { Snapshot } from "./sources.js";
import { listedTree } from "./trees.js";

/** What the log holds of the start of a workflow or a task. */
export interface WorkStart {
  readonly tree: TreeMark | null;
  /** When it began. */
  readonly at?: string | undefined;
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
    const commit = (start.commit && (await findCommit(here.root, start.commit))) || (await branchPoint(here));
    return commit === null ? null : { tree: await commitTree(here.root, commit), sources: null, checks };
  });
});

/** The commit at which this branch leaves the main one. */
async function branchPoint({ root }: Workspace): Promise<string | null> {
  return mergeBase(root, (await defaultBase(root).catch(() => null)) ?? "HEAD", "HEAD");
}

/** Empty if there is no branch point. */
export async function branchPointTime(here: Workspace): Promise<string> {
  const fork = here.isRepository ? await branchPoint(here) : null;
  return fork === null ? "" : commitTime(here.root, fork);
}
