// How the user's own files are read and written.

import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import { randomDigits } from "../engine/log/ids.js";
import { localDisk } from "../engine/stores/file/disk.js";
import { MEBIBYTE, readTextAsSaved } from "./text-file.js";
import { IS_WINDOWS } from "./windows.js";

const MAX_MEBIBYTES = 64;

/** Null if there is no such file. */
export function readSettings(path: string): string | null {
  return readTextAsSaved(path, "INVALID_CONFIG", MAX_MEBIBYTES);
}

/** A file's text, for searching only. Empty on any failure, so that one agent's broken file cannot block another. */
export function readForSearch(path: string): string {
  try {
    const file = fs.statSync(path);
    return file.isFile() && file.size <= MAX_MEBIBYTES * MEBIBYTE ? fs.readFileSync(path, "latin1") : "";
  } catch {
    return "";
  }
}

/** Windows has no such permission, and git there runs any hook that it finds. */
export function isExecutable({ mode }: fs.Stats): boolean {
  return IS_WINDOWS || (mode & 0o100) !== 0;
}

export function linkTarget(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  const isDangling = fs.statSync(path, { throwIfNoEntry: false }) === undefined;
  return isDangling ? resolve(dirname(path), fs.readlinkSync(path)) : fs.realpathSync(path);
}

export function existingPart(path: string): string {
  return fs.existsSync(path) ? path : existingPart(dirname(path));
}

/** The file appears whole or not at all, and keeps its permissions. */
export function replace(path: string, text: string, isScript: boolean): void {
  const mode = fs.statSync(path, { throwIfNoEntry: false })?.mode;
  const temporary = `${path}.${randomDigits(8)}.tmp`;
  fs.mkdirSync(dirname(path), { recursive: true });
  try {
    fs.writeFileSync(temporary, text, { mode: mode ?? (isScript ? 0o777 : 0o666), flush: true });
    if (mode !== undefined) fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, path);
  } finally {
    localDisk.remove(temporary);
  }
}

const MAX_PATH_LENGTH = 4096;

/** Where an absolute path leads once its links are followed, whether or not its end exists yet. */
export function resolveLinks(path: string): string {
  try {
    if (fs.existsSync(path)) return fs.realpathSync.native(path);
  } catch {
    // It has no real name, as when `/dev/stdin` is a pipe.
  }
  return dirname(path) === path || path.length > MAX_PATH_LENGTH
    ? path
    : join(resolveLinks(dirname(path)), basename(path));
}

/**
 * The white space inside containers that were empty before Cairn edited them. Without this record, a user's
 * empty `"hooks": {}` would look like one that Cairn added, and would be removed with it.
 */
export type Originals = Record<string, string>;

export function refusal(
  path: string,
  problem: string,
  hint = "Correct it there, then run this again.",
): CairnError {
  return new CairnError("INVALID_CONFIG", `${path} ${problem}. No file was changed.`, hint);
}
