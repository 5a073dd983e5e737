// Which files a graph is made from, and whether they have changed. Nothing here needs the compiler.

import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { SCRIPT } from "../../../../projections/graph/paths.js";
import { messageOf } from "../../../../projections/kernel/errors.js";
import { within } from "../../../../projections/shared/paths.js";
import { findRepository } from "../../../engine/locate.js";
import { sha256Hex } from "../../../engine/log/digest.js";
import { errnoOf } from "../../../engine/stores/file/errno.js";
import { pathToText } from "../../../platform/entries.js";
import { git, splitOnNul } from "../../../platform/git.js";
import { plainEntries } from "../../../platform/plain-tree.js";

/** What is scanned: a folder under the root that paths are relative to. */
export interface Scope {
  readonly root: string;
  /** "." for the root itself. */
  readonly folder: string;
  readonly exclude: readonly string[];
}

/** Identifies a file's content. */
export interface Stamp {
  readonly digest: string;
  /** Why it cannot be read. */
  readonly problem: string | null;
}

export interface SourceFile extends Stamp {
  readonly text: string;
}

/** These say how other files are to be read. */
export const MANIFEST = /(?:^|\/)(?:package\.json|[jt]sconfig[\w.-]*\.json|vercel\.json|go\.mod)$/;
/** A sample of a `.env` file. The file itself is never read. */
export const SAMPLE =
  /(?:^|\/)(?:\.?env(?:\.\w+)?[.-](?:example|sample|template|dist)|\.?(?:example|sample)\.env)$/;
const OTHER_SOURCE = /\.(?:prisma|sql|py|go)$/;
const NOT_WRITTEN_HERE =
  /(?:^|\/)(?:node_modules|vendor|third_party|\.(?:git|next|nuxt|yarn|venv|output|svelte-kit)|venv|site-packages)\/|(?:^|\/)(?:dist|build|out|coverage|public|generated)\/(?!(?:.*\/)?route\.js$).*\.[cm]?js$|[.-](?:min|bundle)\.js$|\.d\.[cm]?ts$|\.pnp\.[cm]?js$/;
const MAX_SOURCE_BYTES = 2 * 1024 * 1024;

export function isSource(path: string): boolean {
  return (
    [SCRIPT, OTHER_SOURCE, MANIFEST, SAMPLE].some((kind) => kind.test(path)) && !NOT_WRITTEN_HERE.test(path)
  );
}

/** Paths relative to the root. Files that git ignores are left out, unless it ignores the whole folder. */
export async function listSources({ root, folder, exclude }: Scope): Promise<string[]> {
  const top = join(root, folder);
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const tracked = findRepository(top) === null ? [] : splitOnNul(await git(top, listing));
  const paths = tracked.length > 0 ? new Set(tracked) : (await plainEntries(top, () => false)).keys();
  const isExcluded = within(exclude);
  return [...paths]
    .filter(isSource)
    .map((path) => posix.join(folder, pathToText(path)))
    .filter((path) => !isExcluded(path));
}

/** Null if it is gone, or is a link, which may lead out of the tree. */
export function stampOf(file: string): Stamp | null {
  const unreadable = (problem: string): Stamp => ({ digest: problem, problem });
  try {
    const stats = lstatSync(file);
    if (!stats.isFile()) return null;
    if (stats.size > MAX_SOURCE_BYTES) return unreadable("it is over the limit of 2 MiB");
    return { digest: sha256Hex(readFileSync(file)), problem: null };
  } catch (error) {
    const code = errnoOf(error);
    return code === "ENOENT" || code === "ENOTDIR"
      ? null
      : unreadable(`it cannot be read (${code ?? messageOf(error)})`);
  }
}

export async function readAll<Read>(
  scope: Scope,
  read: (file: string) => Read | null,
): Promise<Map<string, Read>> {
  const sources = new Map<string, Read>();
  for (const path of await listSources(scope)) {
    const source = read(join(scope.root, path));
    if (source !== null) sources.set(path, source);
  }
  return sources;
}

/** Raise it whenever the same sources would give another graph. */
const EXTRACTOR_VERSION = 6;

/** Changes whenever a scan might see something else. */
export function fingerprintOf(sources: ReadonlyMap<string, Stamp>, settings: string): string {
  const listing = [...sources].map(([path, { digest }]) => `${path}\0${digest}`).sort();
  return sha256Hex([EXTRACTOR_VERSION, settings, ...listing].join("\0"));
}
