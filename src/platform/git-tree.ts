// Clean files take their ids from git's index, and only the others are hashed. Nothing is written.

import { lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { type Repository, repositoryAt } from "../engine/locate.js";
import { unless } from "../engine/stores/file/disk.js";
import { fileAt, type IsLedger, linkEntry, MODES, modeOf, pathToText } from "./entries.js";
import { git } from "./git.js";
import { Tree } from "./tree.js";

const LIST_FILES = ["ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard"];
/** A record of a file or a link as the index has it, and any other record. Each is found by the NUL before it. */
const STAGED = /\0H (\S+ \S+) 0\t/g;
const UNCERTAIN = /\0(?!H 1[02])[^\0]+/g;
const UNTRACKED = "?";
const SPARSE = "S";

/** The entries that may differ from the index. Null marks a deleted path. */
type Amendments = Map<string, string | null>;

/** The one walk of the tree: a tagged record of each file, with a NUL before it and one at the end. */
export async function listFiles(root: string): Promise<string> {
  return `\0${await git(root, LIST_FILES)}`;
}

export async function gitTree(repository: Repository, listing: string, isLedger: IsLedger): Promise<Tree> {
  const { root } = repository;
  const entries: Amendments = new Map();
  const uncertain = new Map<string, string>();
  // Git does not look at a file that is marked "assume unchanged" or "skip worktree", so we must.
  const setAside = (record: string): string => {
    const tag = record.charAt(1).toUpperCase();
    if (tag !== UNTRACKED) {
      const tab = record.indexOf("\t");
      entries.set(record.slice(tab + 1), record.slice(3, tab - 2));
      uncertain.set(record.slice(tab + 1), tag);
    } else if (!isLedger(record.slice(3))) uncertain.set(record.slice(3).replace(/\/$/, ""), tag);
    return "";
  };
  const staged = listing.replace(UNCERTAIN, setAside).replace(STAGED, "\0$1 ").slice(1);

  const files = new Map<string, string>();
  for (const [path, tag] of uncertain) {
    const stats = statOf(fileAt(root, path));
    if (stats?.isFile()) files.set(path, modeOf(stats));
    else if (stats?.isSymbolicLink())
      entries.set(path, linkEntry(fileAt(root, path), await objectFormat(root)));
    else if (stats?.isDirectory()) await addNested(repository, path, entries);
    else if (tag !== SPARSE) entries.set(path, null);
  }
  if (files.size > 0) await addFiles(root, files, entries);
  return Tree.of(entries, staged);
}

function statOf(file: Buffer): Stats | undefined {
  // A folder on the way may have been replaced by a file, which is ENOTDIR.
  return unless("ENOTDIR", undefined, () => lstatSync(file, { throwIfNoEntry: false }));
}

const objectFormats = new Map<string, string>();

async function objectFormat(root: string): Promise<string> {
  const format = objectFormats.get(root) ?? (await git(root, ["rev-parse", "--show-object-format"])).trim();
  objectFormats.set(root, format);
  return format;
}

/** A submodule's or nested repository's files are part of the content. Another worktree's are not. */
async function addNested(outer: Repository, path: string, entries: Amendments): Promise<void> {
  const nested = repositoryAt(join(outer.root, pathToText(path)));
  const isEmptySubmodule = nested === null && entries.get(path)?.startsWith(MODES.submodule);
  if (!isEmptySubmodule) entries.set(path, null);
  if (nested === null || nested.commonDir === outer.commonDir) return;
  for (const [inner, entry] of (await gitTree(nested, await listFiles(nested.root), () => false)).entries())
    entries.set(`${path}/${inner}`, entry);
}

/** Git does the hashing, so that line endings and filters count as they will once the file is staged. */
async function addFiles(
  root: string,
  files: ReadonlyMap<string, string>,
  entries: Amendments,
): Promise<void> {
  const quoted = [...files.keys()].map(
    (path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`,
  );
  const ids = (await git(root, ["hash-object", "--stdin-paths"], quoted.join(""))).split("\n");
  const stagedMode = (path: string): string => entries.get(path)?.slice(0, 6) ?? MODES.file;
  const hasNewMode = [...files].some(([path, mode]) => mode !== stagedMode(path));
  const trustsModes =
    !hasNewMode ||
    (await git(root, ["config", "--type=bool", "--default=true", "core.fileMode"])) === "true\n";
  for (const [index, [path, mode]] of [...files].entries()) {
    entries.set(path, `${trustsModes ? mode : stagedMode(path)} ${ids[index]}`);
  }
}
