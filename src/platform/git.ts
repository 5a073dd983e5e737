import { CairnError, messageOf } from "../../projections/kernel/errors.js";
import { shellWords } from "../../projections/kernel/text.js";
import { runProcess } from "./process.js";

const MAX_OUTPUT_BYTES = 400 * 1024 * 1024;

/** A git hook exports these, and they would point our commands at another repository or index. */
const UNSET_VARIABLES = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_PREFIX: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
};

export interface GitCall {
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Text, or an open file. */
  readonly input?: string | number;
  /** An open file that takes the output. */
  readonly output?: number;
}

/** Rejects with git's error output. Input and output are Latin-1, so that any file name survives. */
export async function runGit(
  args: readonly string[],
  { env, input = "", ...call }: GitCall,
): Promise<string> {
  const { stdout, failure } = await runProcess(["git", ...args], {
    ...call,
    env: { ...UNSET_VARIABLES, GIT_OPTIONAL_LOCKS: "0", ...env },
    input: typeof input === "string" ? Buffer.from(input, "latin1") : input,
    maxBytes: MAX_OUTPUT_BYTES,
  });
  if (failure !== null) throw new Error(failure);
  return stdout.toString("latin1");
}

/** Runs a git command in a working tree. */
export function git(root: string, args: readonly string[], input = ""): Promise<string> {
  return runGit(args, { cwd: root, input }).catch((error) => {
    const command = args.find((word) => /^[a-z][a-z-]*$/.test(word));
    const problem = `git ${command} failed in ${root}: ${messageOf(error).split("\n")[0]}`;
    const hint = isDistrusted(error)
      ? `Another user owns it. If you trust them, run: git config --global --add safe.directory ${shellWords([root])}`
      : "Check that `git status` works there.";
    throw new CairnError("TREE_UNREADABLE", problem, hint, error);
  });
}

/** Git names the setting in every language. */
function isDistrusted(error: unknown): boolean {
  return messageOf(error).includes("safe.directory");
}

/** To git, a repository that another user owns has no remote and no commit. Call this before reporting that. */
export async function requireTrusted(root: string): Promise<void> {
  await git(root, ["rev-parse", "--git-dir"]).catch((error: Error) => {
    if (isDistrusted(error.cause)) throw error;
  });
}

export function splitOnNul(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

/** Null if git exits with 1 and no error output, which is how it answers no. */
export async function askGit(root: string, args: readonly string[]): Promise<string | null> {
  try {
    return (await git(root, args)).trim();
  } catch (error) {
    if (messageOf((error as Error).cause) === "exit 1") return null;
    throw error;
  }
}

export function commitOf(root: string, name: string): Promise<string | null> {
  return askGit(root, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`]);
}

export function findCommit(root: string, revision: string): Promise<string | null> {
  return commitOf(root, revision).catch(() => null);
}

export async function commitNamed(root: string, revision: string): Promise<string> {
  const id = await findCommit(root, revision);
  if (id !== null) return id;
  await requireTrusted(root);
  const hint = "Check its name, or fetch it. With actions/checkout, set `fetch-depth: 0`.";
  throw new CairnError("NOT_FOUND", `This repository has no branch or commit "${revision}".`, hint);
}
