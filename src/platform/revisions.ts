// Reads commits from git: the base of the work, and their content.

import { join } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import { CONFIG_FILE, repositoryAt } from "../engine/locate.js";
import { type Entries, MODES, pathToText } from "./entries.js";
import { findCommit, git, splitOnNul } from "./git.js";
import type { Arrival } from "./reflog.js";
import { Tree } from "./tree.js";

const DEFAULT_BASES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/**
 * Null only in a repository that has never fetched or pushed. A clone of one branch is refused, or that branch
 * would set its own policy.
 */
export async function defaultBase(root: string): Promise<string | null> {
  for (const name of DEFAULT_BASES) if ((await findCommit(root, name)) !== null) return name;
  const signs = await git(root, ["rev-parse", "--is-shallow-repository", "--remotes"]).catch(() => null);
  if (signs === null || signs === "false\n") return null;
  throw new CairnError(
    "NOT_FOUND",
    "This clone has no base branch, whose cairn.json would be the policy.",
    "Fetch it. Unless it is main or master, name it with --base, or run: git remote set-head origin --auto",
  );
}

/** Null if they share no history. */
export async function mergeBase(root: string, one: string, other: string): Promise<string | null> {
  return (await git(root, ["merge-base", one, other]).catch(() => "")).trim() || null;
}

/** The time of the merge base. Null if `head` is an ancestor of `base`, or they share no history. */
export async function mergeBaseTime(root: string, base: string, head: string): Promise<string | null> {
  const fork = await mergeBase(root, base, head);
  return fork === null || fork === (await findCommit(root, head)) ? null : commitTime(root, fork);
}

export async function commitTime(root: string, commit: string): Promise<string> {
  const seconds = await git(root, ["log", "-1", "--no-show-signature", "--format=%ct", commit]);
  return new Date(Number(seconds) * 1000).toISOString();
}

/** A commit's `cairn.json`, or null if it has none. */
export async function configAt(root: string, commit: string): Promise<string | null> {
  if ((await git(root, ["ls-tree", commit, "--", CONFIG_FILE])) === "") return null;
  return new TextDecoder().decode(await objectContent(root, `${commit}:${CONFIG_FILE}`));
}

export async function objectContent(root: string, object: string): Promise<Buffer> {
  return Buffer.from(await git(root, ["cat-file", "blob", object]), "latin1");
}

/** What a clean checkout of the commit would hold, with the submodules that are checked out here. */
export async function commitTree(root: string, commit: string): Promise<Tree> {
  return Tree.of(await commitEntries(root, commit));
}

async function commitEntries(root: string, commit: string): Promise<Entries> {
  const entries: Entries = new Map();
  for (const record of splitOnNul(await git(root, ["ls-tree", "-r", "-z", "--full-tree", commit]))) {
    const tab = record.indexOf("\t");
    const [mode, , id = ""] = record.slice(0, tab).split(" ");
    const path = record.slice(tab + 1);
    const nested = mode === MODES.submodule ? repositoryAt(join(root, pathToText(path))) : null;
    if (nested === null) entries.set(path, `${mode} ${id}`);
    else
      for (const [inner, entry] of await commitEntries(nested.root, id))
        entries.set(`${path}/${inner}`, entry);
  }
  return entries;
}

/** The entries that these merges and rebases brought in from a remote or the main branch. Null marks a deleted path. */
export async function incomingEntries(
  root: string,
  branch: string,
  arrivals: readonly Arrival[],
): Promise<Map<string, string | null>> {
  const entries = new Map<string, string | null>();
  const shared = [
    "refs/remotes",
    ...["main", "master"].filter((name) => name !== branch).map((name) => `refs/heads/${name}`),
  ];
  for (const { from, theirs } of arrivals) {
    const fork = await mergeBase(root, from, theirs);
    // A side branch that nobody else has may be the work's own.
    if (
      fork === null ||
      (await git(root, ["for-each-ref", "--count=1", "--contains", theirs, ...shared])) === ""
    )
      continue;
    const changes = await git(root, ["diff-tree", "-r", "-z", "--no-renames", fork, theirs]);
    for (const [, mode, id, path = ""] of changes.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g))
      if (mode !== MODES.submodule) entries.set(path, Number(mode) === 0 ? null : `${mode} ${id}`);
  }
  return entries;
}
