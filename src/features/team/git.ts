// Adds, inspects and removes git worktrees. It never commits, merges or deletes a branch.

import { existsSync, realpathSync } from "node:fs";
import { CairnError } from "../../../projections/kernel/errors.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { uncommittedPaths } from "../../platform/changes.js";
import { fileAt, pathToText } from "../../platform/entries.js";
import { askGit, commitOf, git, splitOnNul } from "../../platform/git.js";

export interface Checkout {
  readonly path: string;
  /** Null if its HEAD is detached, or it is a bare repository. */
  readonly branch: string | null;
  readonly isLocked: boolean;
  /** Its folder is gone, and git still lists it. */
  readonly isMissing: boolean;
}

/** The main one comes first. */
export async function listCheckouts(root: string): Promise<Checkout[]> {
  const entries = pathToText(await git(root, ["worktree", "list", "--porcelain"])).split("\n\n");
  return entries.flatMap((entry) => {
    const path = /^worktree (.*)$/m.exec(entry)?.[1];
    if (path === undefined) return [];
    const branch = /^branch refs\/heads\/(.*)$/m.exec(entry)?.[1] ?? null;
    const isMissing = !existsSync(path);
    const isLocked = /^locked/m.test(entry);
    return { path: isMissing ? path : realpathSync.native(path), branch, isLocked, isMissing };
  });
}

/** Null for a name that is no branch, such as a tag or a commit. */
export async function branchNamed(root: string, name: string): Promise<string | null> {
  const full = await askGit(root, [
    "rev-parse",
    "--quiet",
    "--verify",
    "--symbolic-full-name",
    "--end-of-options",
    name,
  ]);
  return /^refs\/(?:heads|remotes)\/(.+)$/.exec(pathToText(full ?? ""))?.[1] ?? null;
}

/** A branch that exists is checked out as it is, since it may hold the work of an earlier attempt. */
export async function addCheckout(
  root: string,
  { path, branch, isMissing }: { path: string; branch: string; isMissing: boolean },
  base: string,
): Promise<void> {
  const isNew = (await commitOf(root, `refs/heads/${branch}`)) === null;
  const start = isNew ? await commitOf(root, base) : branch;
  if (start === null) {
    const hint = "Make a first commit, or name a branch with --base.";
    throw new CairnError(
      "NOT_FOUND",
      `A worktree needs a commit to start from, and "${base}" is none.`,
      hint,
    );
  }
  const options = [...(isMissing ? ["--force"] : []), ...(isNew ? ["-b", branch] : [])];
  await git(root, ["worktree", "add", "--quiet", ...options, "--", path, start]);
}

/** What merging `commit` into `base` would do. A squashed branch adds nothing, and so is `merged`. */
export async function tryMerge(
  root: string,
  base: string,
  commit: string,
): Promise<"merged" | "clean" | "conflicts"> {
  const common = await askGit(root, ["merge-base", base, commit]);
  if (common === commit) return "merged";
  if (common === base) return "clean";
  const tree = await askGit(root, ["merge-tree", "--write-tree", "--no-messages", base, commit]);
  if (tree === null) return "conflicts";
  return tree === (await askGit(root, ["rev-parse", `${base}^{tree}`])) ? "merged" : "clean";
}

/** Files whose content may be in no commit. Git does not look at those that are marked unchanged or skipped. */
export async function unsavedPaths(root: string): Promise<string[]> {
  const hidden = splitOnNul(await git(root, ["ls-files", "-z", "-v"]))
    .filter((record) => !record.startsWith("H") && existsSync(fileAt(root, record.slice(2))))
    .map((record) => record.slice(2));
  return distinct([...(await uncommittedPaths(root)), ...hidden]).map(pathToText);
}

export async function ignoredPaths(root: string): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  return splitOnNul(await git(root, args)).map(pathToText);
}

/** Without `--force`, so that git too refuses if something has changed since the last look. */
export async function removeCheckout(root: string, path: string): Promise<void> {
  await git(root, ["-c", "status.showUntrackedFiles=all", "worktree", "remove", "--", path]);
}
