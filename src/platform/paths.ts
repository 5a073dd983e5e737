// Where a path lies, however it is spelled: through a link, in another case, or in one of Windows' other forms.

import { existsSync } from "node:fs";
import { isAbsolute, parse, relative, sep } from "node:path";
import { resolveLinks } from "./files.js";
import { IS_WINDOWS } from "./windows.js";

/** The path from `folder`, with forward slashes. Null if it lies outside. Both are absolute, and no link is followed. */
export function pathWithin(folder: string, path: string): string | null {
  const inside = relative(folder, path);
  return inside.split(sep, 1)[0] === ".." || isAbsolute(inside) ? null : withSlashes(inside) || ".";
}

/**
 * The same, for a folder's real path and a path that may reach it through a link, as `/tmp` does on macOS. Where the
 * disk ignores case, the result is spelled as on the disk.
 */
export function realPathWithin(folder: string, path: string): string | null {
  const typed = pathWithin(folder, path);
  if (typed !== null && process.platform === "linux") return typed;
  const real = pathWithin(folder, resolveLinks(path));
  if (typed === null || real === null) return typed ?? real;
  // Git on macOS composes the names that it reads from the disk.
  const spelled = process.platform === "darwin" ? real.normalize() : real;
  return spelled.normalize().toLowerCase() === typed.normalize().toLowerCase() ? spelled : typed;
}

/** Whether a path starts at the root of a disk. On Windows, `/lib` names no disk. */
export function isFullPath(path: string): boolean {
  return parse(nativePath(path)).root.length > (IS_WINDOWS ? 1 : 0);
}

export function withSlashes(path: string): string {
  return path.replaceAll(sep, "/");
}

/** On Windows, `C:\a` may come as `/c:/a` from an editor, as `/c/a` from Git Bash, or as `\\?\C:\a`. */
export function nativePath(path: string): string {
  if (!IS_WINDOWS) return path;
  const [prefix, drive] = /^(?:[\\/]{2}[?.][\\/]|\/)([a-z])(?::|(?=\/|$))/i.exec(path) ?? [];
  if (prefix === undefined || !existsSync(`${drive}:/`)) return path;
  return `${drive}:${path.slice(prefix.length) || "/"}`;
}
