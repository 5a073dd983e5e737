import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { LIST_STAGED, splitOnNul } from "../../platform/git.js";

/** It keeps git's variables, unlike our other calls: `git commit -a` gives its hooks an index of their own. */
export async function stagedPaths(cwd: string): Promise<string[]> {
  try {
    const { stdout } = await promisify(execFile)("git", LIST_STAGED, { cwd, maxBuffer: 2 ** 28 });
    return splitOnNul(stdout);
  } catch (cause) {
    const problem = `The staged files cannot be listed: ${messageOf(cause).split("\n")[1] || messageOf(cause)}`;
    throw new CairnError(
      "TREE_UNREADABLE",
      problem,
      "Run it in a git repository, or name files with --file.",
      cause,
    );
  }
}
