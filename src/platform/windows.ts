// How programs are found on Windows, which has no `sh` of its own.

import { existsSync } from "node:fs";
import { delimiter, extname, isAbsolute, join } from "node:path";

export const IS_WINDOWS: boolean = process.platform === "win32";

const ENDINGS = [".com", ".exe", ".bat", ".cmd"];
const QUOTED = /"[^"]*"/g;

/**
 * The program of that name on the path. Windows would look in the working directory first, and would take a
 * project's `git.js` or `npm.js` for the program.
 */
export function findProgram(name: string, path: string): string | undefined {
  if (/[\\/]/.test(name)) return undefined;
  const names = ENDINGS.includes(extname(name).toLowerCase()) ? [name] : ENDINGS.map((end) => name + end);
  return path
    .split(delimiter)
    .map((folder) => folder.replaceAll('"', ""))
    .filter(isAbsolute)
    .flatMap((folder) => names.map((file) => join(folder, file)))
    .find(existsSync);
}

/** Git for Windows brings a POSIX shell, but puts only its `cmd` folder on the path. */
export function findPosixShell(path: string): string | undefined {
  const git = findProgram("git", path);
  const beside = git === undefined ? [] : ["../..", "../../.."].map((up) => join(git, up, "bin/sh.exe"));
  return beside.find(existsSync) ?? findProgram("sh", path);
}

/** Whether cmd reads a line as `sh` does. If not, a check could pass there though a part of it never ran. */
export function isSameInCmd(line: string): boolean {
  const unquoted = line.replace(QUOTED, "");
  // The two group `a || b && c` differently.
  if (unquoted.includes("||") && unquoted.includes("&&")) return false;
  const bare = unquoted.replace(/&&|2>&1/g, " ");
  return !/[$`\\%\r\n]/.test(line) && !/["';&^()*?~#!{}[\]]/.test(bare);
}
