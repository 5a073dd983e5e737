import { execFile } from "node:child_process";
import { CairnError } from "../../projections/kernel/errors.js";

const MAX_OUTPUT_BYTES = 400 * 1024 * 1024;

/** A git hook exports these, and they would point our commands at another repository or index. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

/** Runs a git command that only reads. Text is Latin-1 both ways, so that any file name survives. */
export function git(root: string, args: readonly string[], input = ""): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0" };
  return new Promise((resolve, reject) => {
    const options = { cwd: root, env, encoding: "latin1", maxBuffer: MAX_OUTPUT_BYTES } as const;
    const child = execFile("git", args, options, (error, output, complaint) => {
      if (error === null) return resolve(output);
      const problem = `git ${args[0]} failed in ${root}: ${complaint.trim().split("\n")[0] || error.message}`;
      reject(new CairnError("TREE_UNREADABLE", problem, "Check that `git status` works there.", error));
    });
    child.stdin?.on("error", () => {}).end(input, "latin1");
  });
}

export function splitOnNul(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

/** The paths that differ from the last commit, or that git does not track yet. */
export async function uncommittedPaths(root: string): Promise<string[]> {
  const entries = splitOnNul(
    await git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]),
  );
  return entries.map((entry) => entry.slice(3));
}
