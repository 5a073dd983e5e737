// Outside git, the files are hashed as git would hash them, so a later `git init` keeps receipts fresh.

import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import ignore, { type Ignore } from "ignore";
import { CairnError } from "../../projections/kernel/errors.js";
import { PLAIN_LEDGER } from "../engine/locate.js";
import { localDisk } from "../engine/stores/file/disk.js";
import { type Entries, fileAt, type IsLedger, linkEntry, modeOf, pathToText } from "./entries.js";

const MAX_FILES = 100_000;
const MAX_BYTES = 2 * 1024 ** 3;
const NEVER_CONTENT = [".git", PLAIN_LEDGER, "node_modules"];

interface IgnoreFile {
  readonly folder: string;
  readonly rules: Ignore;
}

export async function plainEntries(root: string, isLedger: IsLedger): Promise<Entries> {
  // Listing comes first, so that a folder that is too large is refused before anything is hashed.
  const files = new Map<string, Stats>();
  let bytes = 0;
  for (const [path, stats] of walk(root, "", [], isLedger)) {
    files.set(path, stats);
    bytes += stats.size;
    if (files.size > MAX_FILES || bytes > MAX_BYTES) {
      throw new CairnError(
        "TREE_UNREADABLE",
        `${root} holds over 100,000 files or 2 GiB, and is not a git repository.`,
        "Run Cairn in the project's own folder, or list what is not source in a .gitignore.",
      );
    }
  }
  const entries: Entries = new Map();
  const buffer = Buffer.allocUnsafe(256 * 1024);
  for (const [path, stats] of files) {
    const file = fileAt(root, path);
    entries.set(
      path,
      stats.isFile() ? `${modeOf(stats)} ${blobId(file, stats.size, buffer)}` : linkEntry(file, "sha1"),
    );
    if (entries.size % 500 === 0) await setImmediate();
  }
  return entries;
}

function* walk(
  root: string,
  folder: string,
  outer: readonly IgnoreFile[],
  isLedger: IsLedger,
): Generator<[string, Stats]> {
  const names = readdirSync(fileAt(root, folder), "latin1");
  const own = names.includes(".gitignore") ? readFileSync(fileAt(root, `${folder}.gitignore`), "utf8") : null;
  const ignoreFiles =
    own === null
      ? outer
      : [{ folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(own) }, ...outer];
  for (const name of names) {
    const stats = NEVER_CONTENT.includes(name)
      ? undefined
      : lstatSync(fileAt(root, folder + name), { throwIfNoEntry: false });
    const path = folder + name + (stats?.isDirectory() ? "/" : "");
    if (stats === undefined || isLedger(path) || isIgnored(path, ignoreFiles)) continue;
    if (stats.isDirectory()) yield* walk(root, path, ignoreFiles, isLedger);
    else if (stats.isFile() || stats.isSymbolicLink()) yield [path, stats];
  }
}

/** The innermost `.gitignore` with a matching rule decides. */
function isIgnored(path: string, ignoreFiles: readonly IgnoreFile[]): boolean {
  for (const { folder, rules } of ignoreFiles) {
    const { ignored, unignored } = rules.test(pathToText(path.slice(folder.length)));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function blobId(file: Buffer, size: number, buffer: Buffer): string {
  const hash = createHash("sha1").update(`blob ${size}\0`);
  localDisk.withFile(file, "r", (descriptor) => {
    for (let count = readSync(descriptor, buffer); count > 0; count = readSync(descriptor, buffer))
      hash.update(buffer.subarray(0, count));
  });
  return hash.digest("hex");
}
