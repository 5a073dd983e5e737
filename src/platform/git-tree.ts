// Clean files take their ids from git's index, and only the others are hashed. Nothing is written.

import { existsSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { join } from "node:path";
import { type Repository, repositoryAt } from "../engine/locate.js";
import { fileAt, type IsLedger, linkEntry, MODES, modeOf, pathToText, statOf } from "./entries.js";
import { git, splitOnNul } from "./git.js";
import { MEBIBYTE } from "./text-file.js";
import { Tree } from "./tree.js";

/** Settings that let git skip a look at a file are turned off. */
const NO_SHORTCUTS = ["trustctime=true", "checkStat=default", "fsmonitor=false"].flatMap((setting) => [
  "-c",
  `core.${setting}`,
]);
const LIST_FILES = [
  ...NO_SHORTCUTS,
  "ls-files",
  "-z",
  "-v",
  "--stage",
  "--modified",
  "--others",
  "--exclude-standard",
];
/** A record of a file or a link as the index has it, and any other record. Each is found by the NUL before it. */
const STAGED = /\0H (\S+ \S+) 0\t/g;
const UNCERTAIN = /\0(?!H 1[02])[^\0]+/g;
const UNTRACKED = "?";
const CARRIAGE_RETURN = 13;
const MAX_TEXT_BYTES = 64 * MEBIBYTE;

/** The entries that may differ from the index. Null marks a deleted path. */
type Amendments = Map<string, string | null>;

/** The one walk of the tree: a tagged record of each file, with a NUL before it and one at the end. */
export async function listFiles(root: string): Promise<string> {
  return `\0${await git(root, LIST_FILES)}`;
}

export async function gitTree(repository: Repository, listing: string, isLedger: IsLedger): Promise<Tree> {
  const { root } = repository;
  const entries: Amendments = new Map();
  const uncertain = new Set<string>();
  // Git does not look at a file that is marked "assume unchanged" or "skip worktree", so we must.
  const setAside = (record: string): string => {
    if (record.charAt(1) !== UNTRACKED) {
      const tab = record.indexOf("\t");
      entries.set(record.slice(tab + 1), record.slice(3, tab - 2));
      uncertain.add(record.slice(tab + 1));
    } else if (!isLedger(record.slice(3))) uncertain.add(record.slice(3).replace(/\/$/, ""));
    return "";
  };
  const staged = listing.replace(UNCERTAIN, setAside).replace(STAGED, "\0$1 ").slice(1);

  const files = new Map<string, Stats>();
  for (const path of uncertain) {
    const stats = statOf(fileAt(root, path));
    if (stats?.isFile()) files.set(path, stats);
    else if (stats?.isSymbolicLink())
      entries.set(path, linkEntry(fileAt(root, path), await objectFormat(root)));
    else if (stats?.isDirectory()) await addNested(repository, path, entries);
    // A check cannot see a file that a sparse checkout leaves out, so that is absent too.
    else entries.set(path, null);
  }
  if (files.size > 0) await addFiles(root, files, entries);
  return Tree.of(entries, staged);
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
  const files = mayRunCommands(nested, outer)
    ? await (await import("./plain-tree.js")).plainEntries(nested.root, () => false)
    : (await gitTree(nested, await listFiles(nested.root), () => false)).entries();
  for (const [inner, entry] of files) entries.set(`${path}/${inner}`, entry);
}

/** Whoever can edit the tree can write a nested repository's settings, and git would run the filters that they name. */
function mayRunCommands({ commonDir }: Repository, outer: Repository): boolean {
  if (realpathSync.native(commonDir).startsWith(join(realpathSync.native(outer.gitDir), "modules", "/")))
    return false;
  const config = join(commonDir, "config");
  return existsSync(config) && /\[(?:filter|include|extensions)|promisor/i.test(readFileSync(config, "utf8"));
}

/** Git does the hashing, so that line endings and filters count as they will once the file is staged. */
async function addFiles(root: string, files: ReadonlyMap<string, Stats>, entries: Amendments): Promise<void> {
  const ids = await hashed(root, [...files.keys()]);
  const hasReturn = ([path, { size }]: [string, Stats]): boolean =>
    entries.has(path) && size < MAX_TEXT_BYTES && readFileSync(fileAt(root, path)).includes(CARRIAGE_RETURN);
  const verbatim = [...files].some(hasReturn)
    ? (await stagedWithReturns(root)).filter((path) => files.has(path))
    : [];
  for (const [path, id] of await hashed(root, verbatim, "--no-filters")) ids.set(path, id);

  const stagedMode = (path: string): string => entries.get(path)?.slice(0, 6) ?? MODES.file;
  const hasNewMode = [...files].some(([path, stats]) => modeOf(stats) !== stagedMode(path));
  const trustsModes =
    !hasNewMode ||
    (await git(root, ["config", "--type=bool", "--default=true", "core.fileMode"])) === "true\n";
  for (const [path, stats] of files)
    entries.set(path, `${trustsModes ? modeOf(stats) : stagedMode(path)} ${ids.get(path)}`);
}

async function hashed(
  root: string,
  paths: readonly string[],
  ...flags: readonly string[]
): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const quoted = paths.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`);
  const ids = (await git(root, ["hash-object", ...flags, "--stdin-paths"], quoted.join(""))).split("\n");
  return new Map(paths.map((path, index) => [path, ids[index] as string]));
}

/** Where git only guesses at text, `git add` keeps the CRLF of a file that was staged with it. `hash-object` does not. */
async function stagedWithReturns(root: string): Promise<string[]> {
  const records = splitOnNul(await git(root, [...NO_SHORTCUTS, "ls-files", "-z", "--eol", "--modified"]));
  return records.flatMap(
    (record) => /^i\/(?:crlf|mixed) +\S+ +attr\/(?:text=auto[^\t]*| *)\t(.*)/s.exec(record)?.[1] ?? [],
  );
}
