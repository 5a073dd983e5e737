// Reads from git the base and head of a pull request, and their content.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CairnError } from "../../../projections/kernel/errors.js";
import { CONFIG_FILE, repositoryAt } from "../../engine/locate.js";
import { type Entries, MODES, pathToText } from "../../platform/entries.js";
import { findCommit, git, splitOnNul } from "../../platform/git.js";

interface PullRequest {
  readonly head: string;
  readonly base: string;
  readonly branch: string;
}

const DEFAULT_BASES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/** GitHub Actions checks out a trial merge by default, on which no check has run. Its event names the real head. */
export function pullRequestInCi(): PullRequest | null {
  const path = process.env.GITHUB_EVENT_PATH;
  const request = path ? JSON.parse(readFileSync(path, "utf8")).pull_request : undefined;
  return request ? { head: request.head.sha, base: request.base.sha, branch: request.head.ref } : null;
}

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

/** The time of the merge base. Null if `head` is an ancestor of `base`, or they share no history. */
export async function mergeBaseTime(root: string, base: string, head: string): Promise<string | null> {
  const fork = (await git(root, ["merge-base", base, head]).catch(() => "")).trim();
  if (fork === "" || fork === (await findCommit(root, head))) return null;
  const seconds = await git(root, ["log", "-1", "--no-show-signature", "--format=%ct", fork]);
  return new Date(Number(seconds) * 1000).toISOString();
}

/** A commit's `cairn.json`, or null if it has none. */
export async function configAt(root: string, commit: string): Promise<string | null> {
  if ((await git(root, ["ls-tree", commit, "--", CONFIG_FILE])) === "") return null;
  const content = await git(root, ["cat-file", "blob", `${commit}:${CONFIG_FILE}`]);
  return new TextDecoder().decode(Buffer.from(content, "latin1"));
}

/** The same entries as a clean checkout of the commit would have, with the submodules that are checked out here. */
export async function commitEntries(root: string, commit: string): Promise<Entries> {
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
