// How the user's own files are read and written.

import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import { randomDigits } from "../engine/log/ids.js";
import { MEBIBYTE, readTextAsSaved } from "./text-file.js";

const MAX_MEBIBYTES = 64;

/** Null if there is no such file. */
export function readSettings(path: string): string | null {
  return readTextAsSaved(path, "INVALID_CONFIG", MAX_MEBIBYTES);
}

/** Enough to find a word in. It never refuses, since one agent's broken file must not stand in another's way. */
export function lookAt(path: string): string {
  try {
    const file = fs.statSync(path);
    return file.isFile() && file.size <= MAX_MEBIBYTES * MEBIBYTE ? fs.readFileSync(path, "latin1") : "";
  } catch {
    return "";
  }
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
    fs.rmSync(temporary, { force: true });
  }
}

const MAX_PATH_LENGTH = 4096;

/** Where an absolute path leads once its links are followed, whether or not its end exists yet. */
export function followed(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  return dirname(path) === path || path.length > MAX_PATH_LENGTH
    ? path
    : join(followed(dirname(path)), basename(path));
}

/**
 * What was in a file before, in the few places where removing cannot tell: an empty `"hooks": {}` of the
 * user's looks just like one that Cairn added. It holds only white space.
 */
export type Originals = Record<string, string>;

export function refusal(
  path: string,
  problem: string,
  hint = "Correct it there, then run this again.",
): CairnError {
  return new CairnError("INVALID_CONFIG", `${path} ${problem}. No file was changed.`, hint);
}
