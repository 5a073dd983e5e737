// Reading and writing a document, which must lie in the tree wherever its links lead.
import { existsSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { isInTree, isSecretFile } from "../../../projections/shared/paths.js";
import { existingPart, replace } from "../../platform/files.js";
import { readTextFile } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";

/** The real path, with links resolved. Throws if it leaves the tree or is a file for secrets. */
export function realPathInTree({ root }: Workspace, path: string): string {
  const named = join(root, path);
  const existing = existingPart(named);
  const real = join(realpathSync.native(existing), relative(existing, named));
  const inside = relative(realpathSync.native(root), real).replaceAll(sep, "/");
  if (isInTree(path) && isInTree(inside) && !isSecretFile(inside)) return real;
  const problem = `${path} leads out of the tree, or to a file for secrets.`;
  throw new CairnError("NOT_ALLOWED", problem, "Name a document in the tree.");
}

/** Normalises line ends, since they may differ between clones. Null if there is no such file. */
export async function readDocument(here: Workspace, path: string): Promise<string | null> {
  const place = realPathInTree(here, path);
  return existsSync(place) ? (await readTextFile(place, "INVALID_INPUT")).replace(/\r\n?/g, "\n") : null;
}

export function writeDocument(here: Workspace, path: string, text: string): void {
  const place = realPathInTree(here, path);
  try {
    replace(place, text, false);
  } catch (cause) {
    const problem = `${path} cannot be written: ${messageOf(cause)}.`;
    throw new CairnError("INVALID_INPUT", problem, "Check its permissions.", cause);
  }
}
