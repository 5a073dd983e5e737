// Finds the working tree and the ledger by looking at files. Asking git would cost a process for every
// command, and would start a second ledger wherever git is missing or distrusts the repository.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import type { LedgerLocation } from "./stores/file/store.js";

export interface Repository {
  readonly root: string;
  /** This worktree's own git folder. */
  readonly gitDir: string;
  /** The git folder that all worktrees share. */
  readonly commonDir: string;
}

export const CONFIG_FILE = "cairn.json";
export const PLAIN_LEDGER = ".cairn";
/** Sticky, and writable by all. */
const SHARED_FOLDER = 0o1002;

function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}

/** The repository whose top is exactly this folder. */
export function repositoryAt(root: string): Repository | null {
  const gitDir = gitDirAt(root);
  if (gitDir === null) return null;
  const pointer = join(gitDir, "commondir");
  const commonDir = existsSync(pointer) ? resolve(gitDir, readFileSync(pointer, "utf8").trim()) : gitDir;
  return { root, gitDir, commonDir };
}

function gitDirAt(root: string): string | null {
  const dotGit = join(root, ".git");
  if (existsSync(join(dotGit, "HEAD"))) return dotGit;
  if (!existsSync(dotGit) || !statSync(dotGit).isFile()) return null;
  const pointer = readFileSync(dotGit, "utf8").replace(/^gitdir:/, "");
  const gitDir = resolve(root, pointer.trim());
  if (existsSync(gitDir)) return gitDir;
  throw new CairnError(
    "LEDGER_UNREACHABLE",
    `${dotGit} points to ${gitDir}, which does not exist.`,
    "Run `git worktree repair`, or make that folder reachable from here.",
  );
}

function isGitDir(folder: string): boolean {
  return ["HEAD", "objects", "refs"].every((name) => existsSync(join(folder, name)));
}

export function findRepository(cwd: string): Repository | null {
  for (const folder of ancestors(cwd)) {
    const repository = repositoryAt(folder);
    if (repository !== null) return repository;
    if (isGitDir(folder) && repositoryAt(dirname(folder))?.gitDir !== folder) {
      return { root: folder, gitDir: folder, commonDir: folder };
    }
  }
  return null;
}

/** The nearest folder that holds one of these names. Shared parents such as /tmp are skipped: anyone can write there. */
function nearestHolding(cwd: string, names: readonly string[]): string | undefined {
  const isOurs = (folder: string): boolean =>
    folder === cwd || (statSync(folder).mode & SHARED_FOLDER) !== SHARED_FOLDER;
  return ancestors(cwd).find(
    (folder) => names.some((name) => existsSync(join(folder, name))) && isOurs(folder),
  );
}

/** Outside git, the top of the project is the nearest folder with a ledger or a config. */
export function findPlainRoot(cwd: string): string {
  return nearestHolding(cwd, [PLAIN_LEDGER, CONFIG_FILE]) ?? cwd;
}

export function locateLedger(cwd: string): LedgerLocation {
  const repository = findRepository(cwd);
  if (repository === null) {
    const plain = join(nearestHolding(cwd, [PLAIN_LEDGER]) ?? findPlainRoot(cwd), PLAIN_LEDGER);
    return { current: plain, home: plain };
  }
  const home = join(repository.commonDir, "cairn");
  const inTree = ancestors(cwd).filter((folder) => folder.length >= repository.root.length);
  const mainTree = basename(repository.commonDir) === ".git" ? [dirname(repository.commonDir)] : [];
  const isHomeUsed = existsSync(home);
  const plain = [...inTree, ...(isHomeUsed ? [] : mainTree)]
    .map((folder) => join(folder, PLAIN_LEDGER))
    .find((folder) => existsSync(join(folder, "heads")));
  // Moving a ledger onto another would lose one of them, so then it stays where it is.
  return plain === undefined ? { current: home, home } : { current: plain, home: isHomeUsed ? plain : home };
}
