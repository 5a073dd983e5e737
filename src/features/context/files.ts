// Reading and writing a document, which must lie in the tree wherever its links lead.
import { existsSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { isInTree, isSecretFile } from "../../../projections/shared/paths.js";
import { existingPart, replace } from "../../platform/files.js";
import { readTextFile } from "../../platform/text-file.js";
import type { Workspace } from "../../platform/workspace.js";

/** Where a path of the tree really is. */
export function realPathInTree({ root }: Workspace, path: string): string {
  const named = join(root, path);
  const existing = existingPart(named);
  const real = join(realpathSync.native(existing), relative(existing, named));
  const inside = relative(realpathSync.native(root), real).replaceAll(sep, "/");
  if (isInTree(path) && isInTree(inside) && !isSecretFile(inside)) return real;
  const problem = `${path} leads out of the tree, or to a file for secrets.`;
  throw new CairnError("NOT_ALLOWED", problem, "Name a document in the tree.");
}

/** With line feeds, since clones may check the same content out with other line ends. Null if there is none. */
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
