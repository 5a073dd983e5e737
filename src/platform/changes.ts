// Which files have changed, as git tells it. Paths are Latin-1, from the top of the repository.

import { CairnError, messageOf } from "../../projections/kernel/errors.js";
import { distinct } from "../../projections/kernel/lists.js";
import { MODES } from "./entries.js";
import { commitNamed, findCommit, git, runGit, splitOnNul } from "./git.js";

export interface CommitRange {
  /** Selects the commits made since the current branch forked from this one. */
  readonly base?: string | undefined;
  /** The commits that are on no remote. */
  readonly unpushed?: boolean | undefined;
}

const NAMES = ["-z", "--name-only", "--no-renames", "--no-relative"];

/** The paths that differ from the last commit, or that git does not track yet. */
export async function uncommittedPaths(root: string): Promise<string[]> {
  const entries = splitOnNul(
    await git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]),
  );
  return entries.map((entry) => entry.slice(3));
}

/** What `git status` would list, without a second walk of the tree. With submodules, it has to run `git status`. */
export async function uncommittedIn(
  root: string,
  listing: string,
  staged?: Promise<string[]>,
): Promise<string[]> {
  if (listing.includes(`\0H ${MODES.submodule}`)) return uncommittedPaths(root);
  const pathsBy = (pattern: RegExp): string[] =>
    Array.from(listing.matchAll(pattern), ([, path]) => path as string);
  const tracked = [...(await (staged ?? stagedIn(root))), ...pathsBy(/\0[CM] [^\t]+\t([^\0]+)/g)];
  return distinct([...tracked.sort(), ...pathsBy(/\0\? ([^\0]+)/g)]);
}

export async function stagedIn(root: string): Promise<string[]> {
  return splitOnNul(await git(root, ["diff", "--cached", ...NAMES]));
}

export async function committedPaths(root: string, { base, unpushed }: CommitRange): Promise<string[]> {
  const hasUnpushed = unpushed && (await findCommit(root, "HEAD")) !== null;
  const queries = [
    ...(hasUnpushed ? [["log", ...NAMES, "--format=", "HEAD", "--not", "--remotes", "--"]] : []),
    ...(base === undefined ? [] : [["diff", ...NAMES, `${await commitNamed(root, base)}...HEAD`, "--"]]),
  ];
  return (await Promise.all(queries.map((args) => git(root, args)))).flatMap(splitOnNul);
}

/** Unlike our other calls, this keeps git's variables: `git commit -a` gives its hooks a separate index. */
export async function stagedPaths(cwd: string): Promise<string[]> {
  const listing = await runGit(["diff", "--cached", ...NAMES], { cwd, env: process.env }).catch((cause) => {
    const problem = `The staged files cannot be listed: ${messageOf(cause).split("\n")[0]}`;
    throw new CairnError(
      "TREE_UNREADABLE",
      problem,
      "Run it in a git repository, or name files with --file.",
      cause,
    );
  });
  return splitOnNul(listing);
}
