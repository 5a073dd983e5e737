// Finds and reads the documents that a manifest declares. It needs no git.
import { readdirSync, statSync } from "node:fs";
import { join, posix, sep } from "node:path";
import type { Document, Library } from "../../../projections/context/documents.js";
import type { DocumentsSeen } from "../../../projections/context/drift.js";
import type { DeclaredSource, Manifest } from "../../../projections/context/manifest.js";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { isSecretFile, leadsTo, stemOf, within } from "../../../projections/shared/paths.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { MEBIBYTE } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";
import { readDocument } from "./files.js";
import { type HashedManifest, requireManifest } from "./manifest.js";

const PROSE_FILE = /\.(?:md|markdown|mdx|txt|rst|adoc)$/i;
const MAX_DOCUMENTS = 5000;
const MAX_MEBIBYTES = 64;

/** A folder includes only its prose files. A pattern with an extension includes every file that matches. */
export function holds({ path: pattern }: DeclaredSource): (path: string) => boolean {
  const fits = within([pattern]);
  const namesKind = /[*?][^/]*\.\w+$/.test(pattern);
  return (path) =>
    path === pattern || (fits(path) && (namesKind || PROSE_FILE.test(path)) && !isSecretFile(path));
}

/** Enters hidden folders and `node_modules` only if a source names them, and no linked folder, which could loop. */
function filesAt(root: string, path: string, mayEnter: (folder: string) => boolean): string[] {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  return readdirSync(join(root, path), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap((entry) => {
      const inner = posix.join(path, entry.name);
      if (entry.isDirectory()) return mayEnter(inner) ? filesAt(root, inner, mayEnter) : [];
      return entry.isFile() || statSync(join(root, inner), { throwIfNoEntry: false })?.isFile() ? inner : [];
    });
}

function tooMuch(amount: string, limit: string): CairnError {
  const problem = `The manifest declares ${amount}; the limit is ${limit}.`;
  return new CairnError("TOO_LARGE", problem, "Declare narrower sources.");
}

/** If two sources include a document, the longer path owns it, so a folder cannot widen its audience. */
export async function readLibrary(here: Workspace, { sources }: Manifest): Promise<Library> {
  const owners = new Map<string, DeclaredSource>();
  const missing: DeclaredSource[] = [];
  const unreadable: Library["unreadable"][number][] = [];
  const fail = (path: string, source: DeclaredSource, cause: unknown): void => {
    unreadable.push({ path, source, problem: messageOf(cause).replaceAll(here.root + sep, "") });
  };
  for (const source of sources.toSorted(
    (one, other) =>
      stemOf(one.path).length - stemOf(other.path).length || one.path.length - other.path.length,
  )) {
    try {
      const paths = filesAt(here.root, stemOf(source.path), leadsTo(source.path)).filter(holds(source));
      if (paths.length === 0 && source.isRequired) missing.push(source);
      for (const path of paths) owners.set(path, source);
    } catch (cause) {
      fail(source.path, source, cause);
    }
  }
  if (owners.size > MAX_DOCUMENTS) throw tooMuch(`${owners.size} documents`, `${MAX_DOCUMENTS}`);
  let bytes = 0;
  const documents: Document[] = [];
  for (const [path, source] of [...owners].sort(([one], [other]) => (one < other ? -1 : 1))) {
    try {
      const text = (await readDocument(here, path)) ?? "";
      documents.push({ path, source, text });
      bytes += Buffer.byteLength(text);
    } catch (cause) {
      fail(path, source, cause);
    }
    if (bytes > MAX_MEBIBYTES * MEBIBYTE) throw tooMuch("too much text", `${MAX_MEBIBYTES} MiB`);
  }
  return { documents, missing, unreadable };
}

export async function requireLibrary(
  here: Workspace,
): Promise<{ readonly manifest: HashedManifest; readonly library: Library }> {
  const manifest = await requireManifest(here);
  return { manifest, library: await readLibrary(here, manifest) };
}

export function observationOf(
  manifest: HashedManifest,
  { documents, missing, unreadable }: Library,
): DocumentsSeen {
  const files = documents.map(({ path, text }) => ({ path, digest: sha256Hex(text).slice(0, 32) }));
  return { manifest, files, missing: missing.map(({ path }) => path), unreadable };
}
