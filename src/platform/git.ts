import { spawn } from "node:child_process";
import { CairnError, messageOf } from "../../projections/kernel/errors.js";

const MAX_OUTPUT_BYTES = 400 * 1024 * 1024;

/** A git hook exports these, and they would point our commands at another repository or index. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

export const LIST_STAGED: readonly string[] = [
  "diff",
  "--cached",
  "--name-only",
  "--no-renames",
  "--no-relative",
  "-z",
];

export interface GitCall {
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Text, or an open file. */
  readonly input?: string | number;
  /** An open file that takes the output. */
  readonly output?: number;
}

/** Rejects with an error whose message is what git said. Text is Latin-1 both ways, so that any file name survives. */
export function runGit(
  args: readonly string[],
  { cwd, env: added, input = "", output }: GitCall,
): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0", ...added };
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, {
      cwd,
      env,
      stdio: [typeof input === "number" ? input : "pipe", output ?? "pipe", "pipe"],
    });
    const said = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream]?.setEncoding("latin1").on("data", (text: string) => {
        if (said[stream].length < MAX_OUTPUT_BYTES) said[stream] += text;
        else child.kill();
      });
    }
    child.on("error", reject);
    child.on("close", (status) =>
      status === 0 && !child.killed
        ? resolve(said.stdout)
        : reject(new Error(said.stderr.trim() || `exit ${status}`)),
    );
    child.stdin?.on("error", () => {}).end(String(input), "latin1");
  });
}

/** Runs a git command in a working tree. */
export function git(root: string, args: readonly string[], input = ""): Promise<string> {
  return runGit(args, { cwd: root, input }).catch((error) => {
    const problem = `git ${args[0]} failed in ${root}: ${messageOf(error).split("\n")[0]}`;
    throw new CairnError("TREE_UNREADABLE", problem, "Check that `git status` works there.", error);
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
