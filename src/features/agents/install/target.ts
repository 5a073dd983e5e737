import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Launcher } from "./launcher.js";
import type { Piece } from "./piece.js";

export interface InstallSite {
  /** The top of the tree. Null for the user's own settings. */
  readonly root: string | null;
  readonly launcher: Launcher;
  /** Null outside a repository. */
  readonly gitHooks: string | null;
}

export interface InstallTarget {
  readonly name: string;
  /** Its folder in a project. */
  readonly folder: string;
  /** The user's own folder, if that is not the same name in the home folder. */
  home?(): string | undefined;
  /** Other files in a project that show it to be in use. */
  readonly signs?: readonly string[];
  /** `own` is its folder in the project, or the user's. */
  pieces(site: InstallSite, own: string): Piece[];
  /** A note on the steps that are left to the user. */
  readonly afterwards?: string;
  /** A further note, for a site where something will not work as it should. */
  caution?(site: InstallSite): string | null;
}

function homeOf(target: InstallTarget): string {
  return target.home?.() || join(homedir(), target.folder);
}

export function piecesOf(target: InstallTarget, site: InstallSite): Piece[] {
  return target.pieces(site, site.root === null ? homeOf(target) : join(site.root, target.folder));
}

/** Git's hooks can stop a push, so they are installed only by name. */
export function isInUse(target: InstallTarget, root: string | null): boolean {
  const inProject =
    root === null ? [] : [target.folder, ...(target.signs ?? [])].map((sign) => join(root, sign));
  return target.name !== "git" && [homeOf(target), ...inProject].some((path) => existsSync(path));
}
